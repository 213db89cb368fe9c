import { expect, test } from 'vitest';
import type { Author, Turn } from '../../core/authors/author';
import { Project } from '../../core/authors/built-in/project';
import { generateCandidates } from '../../core/authors/generate';
import { NO_FOCUS } from '../../core/locate/focus';
import { provenanceOf } from '../../core/patch/provenance';
import { SyntaxReader } from '../../core/repo/syntax';
import { scratch } from '../support/fixtures';
import { NOWHERE, solverIn } from '../support/generator';

test('authors of different kinds take turns, and what they write is stored with its provenance', async () => {
  const repo = scratch().init({ 'a.txt': 'old\n' });
  const { jury, workspace } = await solverIn(repo);
  const turns: (Turn & { model: string })[] = [];
  const author = (model: string, line?: string): Author => ({
    write: async (_, turn) => {
      turns.push({ model, ...turn });
      const usage = { inputTokens: 1, outputTokens: 2 };
      const facts = {
        attempt: turn.attempt,
        model,
        usage,
        traceId: `trace-${turn.attempt}`,
        ending: 'finished' as const,
      };
      if (!line) return { facts: { ...facts, problem: 'It changed nothing.' } };
      const diff = `--- a/a.txt\n+++ b/a.txt\n@@ -1 +1 @@\n-old\n+${line} ${turn.round}\n`;
      return { facts, fix: { diff, diagnosis: 'It was old.', files: ['a.txt'] } };
    },
  });
  const project = new Project(workspace.repository!, repo.git('rev-parse', 'HEAD').trim(), new SyntaxReader());
  const { candidates, failures, usage } = await generateCandidates(
    [author('agent:busy', 'new'), author('agent:idle')],
    { issue: 'It is old.', project, localization: NOWHERE, focus: NO_FOCUS, mode: 'tools', wantsTest: false },
    { count: 3, seed: 7, jobs: 1 },
  );

  expect(turns).toEqual([
    { model: 'agent:busy', attempt: 1, round: 0, seed: 7 },
    { model: 'agent:idle', attempt: 2, round: 0, seed: 8 },
    { model: 'agent:busy', attempt: 3, round: 1, seed: 9 },
  ]);
  expect(failures).toMatchObject([{ model: 'agent:idle', problem: 'It changed nothing.' }]);
  expect(usage).toEqual({ inputTokens: 3, outputTokens: 6 });
  expect(provenanceOf(candidates[1].patch)).toEqual({
    model: 'agent:busy',
    traceId: 'trace-3',
    diagnosis: 'It was old.',
  });
  await jury.apply([candidates[1].id]);
  expect(repo.read('a.txt')).toBe('new 1\n');
});
