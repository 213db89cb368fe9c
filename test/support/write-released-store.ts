// Writes the fixture with a release's own build: tsx test/support/write-released-store.ts RELEASE/dist/cli.js
import './environment';
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, statSync, writeFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { createProtocolConnection } from 'vscode-languageserver-protocol/node';
import { Folder } from './folder';
import { approving } from './judging';
import { FIXTURE, ISSUE, placeholdersOf, shopRepository, total } from './released-store';
import { withScriptedServer, type Json, type ScriptedServer, type SeenRequest } from './scripted-server';

const [cli] = process.argv.slice(2);
const repo = shopRepository(Folder.temporary());
const TEST = 'node --test --test-reporter=tap';

function model(request: SeenRequest) {
  if (request.tools.length === 0) return approving('Math.max')(request);
  const edit = { path: 'total.js', old_str: 'sum - voucher', new_str: 'Math.max(0, sum - voucher)' };
  return { calls: Object.entries({ edit, submit: { diagnosis: 'The total was not clamped.' } }) };
}

async function useEditor({ spec }: ScriptedServer) {
  const child = spawn(process.execPath, [cli, 'lsp', '--stdio']);
  const connection = createProtocolConnection(child.stdout, child.stdin);
  connection.listen();
  const folder = repo.root;
  const ask = (name: string, more: object) => connection.sendRequest<Json>(`patchjury/${name}`, { folder, ...more });
  await connection.sendRequest('initialize', { processId: null, rootUri: null, capabilities: {} });
  await ask('editCase', { issue: 'An earlier issue', add: [{ id: 'wrong', location: 'wrong' }] });
  await ask('rank', {});
  const pasted = { id: 'pasted', text: repo.diff({ 'total.js': total('return Math.abs(sum - voucher);') }).toString() };
  await ask('editCase', {
    reset: true,
    issue: ISSUE,
    add: [...['right', 'wrong'].map((id) => ({ id, location: id })), pasted],
  });
  const { ranking } = await ask('judge', { judge: { kind: 'reason', model: spec, samples: 1 }, trial: { test: TEST } });
  const { fingerprint } = ranking.candidates[0].findings.find(({ rule }: Json) => rule === 'debug-output');
  await connection.sendRequest('workspace/executeCommand', {
    command: 'patchjury.server.dismiss',
    arguments: [{ folder, fingerprint }],
  });
  await ask('decide', { verdict: { kind: 'reject', ids: ['pasted'] } });
  await connection.sendRequest('shutdown');
  await connection.sendNotification('exit');
  await once(child, 'exit');
}

async function useCommandLine({ flags }: ScriptedServer) {
  const run = (...args: string[]) => {
    const running = promisify(execFile)(process.execPath, [cli, ...args], { cwd: repo.root });
    running.child.stdin?.on('error', () => undefined).end(ISSUE);
    return running;
  };
  await run('solve', '--issue', '-', '--count', '1', ...flags);
  const judging = ['--judge', 'reason', '--judge-samples', '1', ...flags];
  await run('rank', '--issue', '-', '--test', TEST, ...judging, 'gen-1', 'right', 'wrong');
  await run('reject', 'wrong');
  await run('apply', 'gen-1');
}

void withScriptedServer(model, async (server) => {
  await useEditor(server);
  await useCommandLine(server);
  const blank = (text: string) =>
    placeholdersOf(repo).reduce((sum, [mark, value]) => sum.replaceAll(value, mark), text);
  const stored = readdirSync(repo.path('.git/patchjury'), { recursive: true, encoding: 'utf8' })
    .map((name) => `.git/patchjury/${name}`)
    .filter((path) => statSync(repo.path(path)).isFile() && !path.includes('/locks/'));
  const files = ['total.js', ...stored.sort()].map((path) => [blank(path), blank(repo.read(path))]);
  writeFileSync(FIXTURE, `${JSON.stringify(Object.fromEntries(files), null, 2)}\n`);
}).finally(() => repo.remove());
