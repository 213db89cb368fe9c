import { expect, it } from 'vitest';
import { experiencesIn } from '../../core/solve/experiences';
import { append, decisionStore } from '../../core/feedback/log';
import { numberedText, sourceEditText } from '../../core/evidence/judges/patch-text';
import { traceRows } from '../../lab/episodes/trace-rows';
import { asData } from '../../core/llm/template';
import { TRACES } from '../../core/llm/trace';
import { readPatch } from '../../core/patch/read';
import { Store } from '../../core/store/store';
import { cartRepository, ISSUE } from '../support/cart';
import { scratch } from '../support/fixtures';

const added = (path: string, line: string, mode = '100644') =>
  `diff --git a/${path} b/${path}\nnew file mode ${mode}\n--- /dev/null\n+++ b/${path}\n@@ -0,0 +1 @@\n+${line}\n`;
// Only the name of its file tells that most of these are secret.
const SETUP = [
  added('.envrc', 'DOOR=CANARY-1'),
  added('deploy/prod.env', 'DB_PASS=CANARY-2'),
  added('.netrc', 'machine shop account CANARY-3'),
  added('.npmrc', '# CANARY-4 _authToken=x'),
  added('node_modules', '/home/CANARY-5/shop/node_modules', '120000'),
].join('');

function project() {
  const outer = scratch();
  const repo = cartRepository(outer);
  const patch = SETUP + outer.read('clamp.patch');
  return { outer, repo, patch, store: new Store(repo.path('.git')) };
}

it('exports no setup that a stored decision holds, and shows none to the distiller', async () => {
  const { outer, repo, patch, store } = project();
  const put = (text: string) => decisionStore(store).putBlob(Buffer.from(text));
  const candidate = async (id: string, text: string) => ({
    ...{ id, hash: id, status: 'ranked' as const, rank: 1, probability: 0.5, verifierProbability: 0.5 },
    ...{ findings: [], added: 1, removed: 1, edit: { patch: await put(text) } },
  });
  const candidates = [await candidate('worktree', patch), await candidate('rival', outer.read('stray.patch'))];
  const models = { verifier: 'any', featureVersion: 2 };
  const shown = { time: new Date().toISOString(), issue: await put(ISSUE), round: 'one', candidates, models };
  await append(store, { kind: 'choose', via: 'command-line', subjects: ['worktree'], shown });

  const exports = ['dpo', 'kto', 'groups'].map((format) => repo.run(['export', '--format', format]).stdout);
  for (const text of [...exports, JSON.stringify((await experiencesIn(store)).experiences)]) {
    expect(text).toContain('max(subtotal');
    expect(text).not.toMatch(/CANARY|node_modules/);
  }
});

it('exports no plain text of a file that a filter encrypts', () => {
  const { outer, repo } = project();
  repo.git('config', 'filter.shift.clean', 'tr A-Y B-Z');
  repo.git('config', 'filter.shift.smudge', 'tr B-Z A-Y');
  repo.commit({ '.gitattributes': 'door.cfg filter=shift\n', 'door.cfg': 'CANARY\n' });
  const plain = '--- a/door.cfg\n+++ b/door.cfg\n@@ -1 +1,2 @@\n CANARY\n+CANARY TOO\n';
  outer.write({ 'both.patch': outer.read('clamp.patch') + plain, 'issue.md': ISSUE });
  repo.json('rank', ['--issue', '../issue.md', '../both.patch', '../stray.patch']);
  repo.run(['choose', '../both.patch']);
  const { stdout } = repo.run(['export', '--format', 'dpo']);
  expect(stdout).toContain('max(subtotal');
  expect(stdout).not.toContain('CANARY');
});

it('exports no setup that a stored trace holds', async () => {
  const { repo, patch, store } = project();
  const shown = [patch, numberedText(readPatch(patch)), sourceEditText(readPatch(SETUP))];
  const calls = [{ path: '.envrc' }, { text: 'DOOR' }].map((input, id) => ({ id: String(id), name: 'view', input }));
  await store.write(TRACES, 'old', {
    ...{ id: 'old', agent: 'grader', model: 'a:b', started: '', milliseconds: 1, sampling: {}, tools: [] },
    ...{ usage: { inputTokens: 1, outputTokens: 1 }, ending: 'finished', result: { patch } },
    messages: [
      { role: 'user', text: `${shown.map((text) => asData('patch', text)).join('\n')}\nGrade them.` },
      { role: 'assistant', text: '', calls },
      { role: 'tool', callId: '0', name: 'view', text: '1 DOOR=CANARY-1' },
      { role: 'tool', callId: '1', name: 'view', text: '.envrc:1: DOOR=CANARY-1\ncart.py:1: DOOR = 1' },
      { role: 'assistant', text: 'It gives away CANARY-2 too.', calls: [] },
    ],
  });
  const printed = [['--format', 'json'], ['old']].map((args) => repo.run(['traces', ...args]).stdout);
  for (const text of [...printed, JSON.stringify(await traceRows(repo.root, 'grader', {}))]) {
    expect(text).toMatch(/max\(subtotal[^]*max\(subtotal[^]*Grade them[^]*DOOR = 1[^]*gives away/);
    expect(text).not.toContain('CANARY');
  }
});
