import { expect, test } from 'vitest';
import { startServer } from '../editor/lsp-client';
import { byId, parseLines, scratch } from '../support/fixtures';
import { ISSUE, total, withReleasedStore } from '../support/released-store';
import type { Json } from '../support/scripted-server';

test("the editor opens the release's cases, with their tests, judgement and dismissal", async () => {
  const folder = withReleasedStore(scratch()).root;
  const server = await startServer({ reviewChanges: false }, folder);
  const ask = (name: string, more = {}) => server.sendRequest<Json>(`patchjury/${name}`, { folder, ...more });

  const view = await ask('case');
  expect(view).toMatchObject({
    issue: ISSUE,
    candidateIds: ['right', 'wrong', 'pasted'],
    runs: [{ role: 'judge', model: 'openai:scripted' }],
    lastApplied: { candidate: 'gen-1', paths: ['total.js'] },
    ranking: {
      trial: { crossExamination: [{ test: 'is never negative', author: 'right' }] },
      judge: { ran: true, model: 'openai:scripted' },
    },
  });
  expect(view.ranking.candidates[0].id).toBe('right');
  expect(byId(view.ranking)).toMatchObject({
    right: { trial: { outcome: 'passed' }, judgement: { votes: { correct: 3, of: 3 } }, findings: [], dismissed: 1 },
    wrong: { trial: { outcome: 'failed', broken: ['subtracts'] }, judgement: { votes: { correct: 0, of: 3 } } },
  });
  expect(JSON.stringify(await ask('content', { id: 'pasted' }))).toContain('Math.abs(sum - voucher)');
  expect(await ask('judgement')).toContain('I compared them.');
  expect(await ask('trace', { id: view.runs[0].traces[0] })).toContain('I compared them.');
  expect(byId((await ask('rank')).ranking).right).toMatchObject({ findings: [], dismissed: 1 });

  const earlier = await ask('earlierCases');
  expect(earlier).toMatchObject([{ title: 'An earlier issue', candidateIds: ['wrong'] }]);
  expect((await ask('reopenCase', { id: earlier[0].id })).ranking.candidates).toMatchObject([{ id: 'wrong' }]);
});

test("the command line goes on from the release's ranking, decisions, traces and apply", () => {
  const repo = withReleasedStore(scratch());
  const decisions = () => JSON.parse(repo.run(['feedback', 'list', '--format', 'json']).stdout).decisions;
  const stored = [
    { kind: 'apply', via: 'command-line', subjects: ['gen-1'] },
    { kind: 'reject', via: 'command-line', subjects: ['wrong'] },
    { kind: 'reject', via: 'editor', subjects: ['pasted'] },
    { kind: 'dismiss', via: 'editor', subjects: ['right'] },
  ];
  expect(decisions()).toMatchObject(stored);
  expect(parseLines(repo.run(['export', '--format', 'dpo']).stdout)).toContainEqual(
    expect.objectContaining({
      chosen: expect.stringContaining('Math.max(0, sum - voucher)'),
      rejected: expect.stringContaining('+  return sum;'),
    }),
  );
  const traces = repo.run(['traces', '--format', 'json']).stdout;
  expect(parseLines(traces)).toHaveLength(5);
  expect(traces).toContain('The total was not clamped.');

  expect(repo.json('undo', [])).toMatchObject({ candidate: 'gen-1', taken: [{ candidate: 'gen-1', whole: true }] });
  expect(repo.read('total.js')).toBe(total('return sum - voucher;'));

  // What a new decision shows can only have come from the stored ranking.
  repo.json('choose', ['right']);
  const [chosen, ...before] = decisions();
  expect(before.slice(-stored.length)).toMatchObject(stored);
  expect(chosen).toMatchObject({ kind: 'choose', subjects: ['right'] });
  expect(byId(chosen.shown)).toMatchObject({
    right: { tests: { outcome: 'passed' }, votes: { correct: 1, of: 1 } },
    'gen-1': { tests: { outcome: 'passed' }, votes: { correct: 0, of: 1 } },
    wrong: { tests: { outcome: 'failed', broken: 1 } },
  });
  expect(repo.json('apply', ['gen-1']).files).toEqual([{ path: 'total.js', change: 'modify' }]);
});
