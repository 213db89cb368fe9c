// Sends one language server 1,000 requests on real issues, never the same patches twice, and prints its memory.
import { execFileSync, spawn } from 'node:child_process';
import { Command } from 'commander';
import { createProtocolConnection } from 'vscode-languageserver-protocol/node';
import { readLabelledData } from '../../lab/data/labelled-data';
import * as protocol from '../../server/protocol';
import { CLI, Folder } from '../support/folder';

const { data, repos, repo, requests } = new Command('tsx test/benchmarks/server-memory.ts')
  .requiredOption('--data <path>', 'labelled groups')
  .requiredOption('--repos <dir>', 'repositories as <dir>/owner/name')
  .option('--repo <name>', 'the repository whose issues are used', 'pytest-dev/pytest')
  .option('--requests <n>', 'how many to send', Number, 1000)
  .parse()
  .opts();

const GROUP = 4;

async function main(scratch: Folder) {
  const issues = (await readLabelledData(data)).filter((issue) => issue.repo === repo && issue.candidates.length > 40);
  const folder = scratch.path('tree');
  execFileSync('git', ['clone', '-q', '--shared', `${repos}/${repo}`, folder]);
  const env = { ...process.env, PATCHJURY_CACHE: scratch.path('cache') };
  const child = spawn(process.execPath, [CLI, 'lsp', '--stdio'], { env, stdio: ['pipe', 'pipe', 'inherit'] });
  const server = createProtocolConnection(child.stdout, child.stdin);
  server.listen();
  await server.sendRequest('initialize', { processId: null, rootUri: null, capabilities: {} });

  let sent = 0;
  async function ask<R>(method: string, params = {}): Promise<R> {
    const answer = await server.sendRequest<R>(method, { folder, ...params });
    if (++sent % 100 === 0) {
      const kilobytes = Number(execFileSync('ps', ['-o', 'rss=', '-p', String(child.pid)]));
      console.log(`${sent} requests: ${Math.round(kilobytes / 1024)} MB`);
    }
    return answer;
  }
  for (let round = 0; sent < requests; round++) {
    const { issue, base_commit, candidates } = issues[round % issues.length];
    const start = (GROUP * Math.floor(round / issues.length)) % (candidates.length - GROUP);
    const add = candidates.slice(start, start + GROUP).map(({ id, patch }) => ({ id, text: patch }));
    new Folder(folder).git('checkout', '-q', '--detach', base_commit!);
    await ask(protocol.EditCaseRequest.method, { reset: true, issue, add });
    const [best] = (await ask<protocol.CaseView>(protocol.RankRequest.method)).ranking!.candidates;
    await ask(protocol.LocateRequest.method);
    await ask(protocol.CompareRequest.method);
    await ask(protocol.ContentRequest.method, { id: best.id });
    if (best.status !== 'ranked') continue;
    await ask(protocol.ApplyRequest.method, { id: best.id });
    await ask(protocol.UndoRequest.method);
  }
  server.dispose();
  child.kill();
}

const scratch = Folder.temporary();
void main(scratch).finally(() => scratch.remove());
