// Sends one language server 1,000 requests on real issues, never the same patches twice, and prints its memory.
// Meanwhile it asks for nothing every 20 ms, and the wait for each refusal shows how long the server was blocked.
import { execFile, execFileSync, spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { Command } from 'commander';
import { createProtocolConnection } from 'vscode-languageserver-protocol/node';
import { readLabelledData } from '../../lab/data/labelled-data';
import * as protocol from '../../server/protocol';
import { CLI, Folder } from '../support/folder';

const { data, repos, repo, requests, cli } = new Command('tsx test/benchmarks/server-memory.ts')
  .requiredOption('--data <path>', 'labelled groups')
  .requiredOption('--repos <dir>', 'repositories as <dir>/owner/name')
  .option('--repo <name>', 'the repository whose issues are used', 'django/django')
  .option('--requests <n>', 'how many to send', Number, 1000)
  .option('--cli <file>', "another build's dist/cli.js", CLI)
  .parse()
  .opts();

const GROUP = 4;

async function main(scratch: Folder) {
  const issues = (await readLabelledData(data)).filter((issue) => issue.repo === repo && issue.candidates.length > 40);
  const folder = scratch.path('tree');
  execFileSync('git', ['clone', '-q', '--shared', `${repos}/${repo}`, folder]);
  const env = { ...process.env, ...protocol.SERVER_ENVIRONMENT, PATCHJURY_CACHE: scratch.path('cache') };
  const child = spawn(process.execPath, [cli, 'lsp', '--stdio'], { env, stdio: ['pipe', 'pipe', 'inherit'] });
  const server = createProtocolConnection(child.stdout, child.stdin);
  server.listen();
  await server.sendRequest('initialize', { processId: null, rootUri: null, capabilities: {} });

  const waits: [ms: number, method: string][] = [];
  let [sent, current] = [0, ''];
  const pinging = (async () => {
    while (sent < requests) {
      const [start, method] = [performance.now(), current];
      await server.sendRequest('nothing').catch(() => undefined);
      waits.push([performance.now() - start, method]);
      await sleep(20);
    }
  })();
  async function ask<R>(method: string, params = {}): Promise<R> {
    current = method;
    const answer = await server.sendRequest<R>(method, { folder, ...params });
    if (++sent % 100 === 0) {
      const kilobytes = Number((await promisify(execFile)('ps', ['-o', 'rss=', '-p', String(child.pid)])).stdout);
      console.log(`${sent} requests: ${Math.round(kilobytes / 1024)} MB`);
    }
    return answer;
  }
  for (let round = 0; sent < requests; round++) {
    const { issue, base_commit, candidates } = issues[round % issues.length];
    const start = (GROUP * Math.floor(round / issues.length)) % (candidates.length - GROUP);
    const add = candidates.slice(start, start + GROUP).map(({ id, patch }) => ({ id, text: patch }));
    await promisify(execFile)('git', ['checkout', '-q', '--detach', base_commit!], { cwd: folder });
    await ask(protocol.EditCaseRequest.method, { reset: true, issue, add });
    const [best] = (await ask<protocol.CaseView>(protocol.RankRequest.method)).ranking!.candidates;
    await ask(protocol.LocateRequest.method);
    await ask(protocol.CompareRequest.method);
    await ask(protocol.ContentRequest.method, { id: best.id });
    if (best.status !== 'ranked') continue;
    await ask(protocol.ApplyRequest.method, { id: best.id });
    await ask(protocol.UndoRequest.method);
  }
  await pinging;
  waits.sort(([first], [second]) => second - first);
  const longest = waits.slice(0, 8).map(([ms, method]) => `${ms.toFixed(0)} ms in ${method}`);
  console.log(
    `${waits.filter(([ms]) => ms > 100).length} of ${waits.length} waits were over 100 ms: ${longest.join(', ')}`,
  );
  server.dispose();
  child.kill();
}

const scratch = Folder.temporary();
void main(scratch).finally(() => scratch.remove());
