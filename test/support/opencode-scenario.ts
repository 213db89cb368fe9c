// Runs inside a network namespace of its own, where the only server is the stand-in for a model. It prints what happened.
import { delimiter, dirname } from 'node:path';
import { CART, ISSUE } from './cart';
import { Folder } from './folder';
import { runCli, withScriptedServer, type Reply, type SeenRequest } from './scripted-server';

function reply({ messages, tools }: SeenRequest): Reply {
  const text = JSON.stringify(messages);
  const turn = messages.filter(({ role }) => role === 'assistant').length;
  const edit = (newString: string): Reply => ({
    calls: [['edit', { filePath: 'cart.py', oldString: 'return subtotal - self.voucher', newString }]],
  });
  if (tools.length === 0) return { text: 'A title' };
  if (turn === 0) return { calls: [['read', { filePath: 'cart.py' }]] };
  if (text.includes('boxed')) return { text: `Patch 1: it clamps. Tools: ${tools.join()}\n\\boxed{1}` };
  return turn === 1
    ? edit('return max(subtotal - self.voucher, 0)')
    : { text: `It had no floor. Tools: ${tools.join()}` };
}

async function main(): Promise<void> {
  const outer = Folder.temporary().write({ 'issue.md': ISSUE });
  const repo = outer.folder('repo').init({ 'cart.py': CART });
  const before = JSON.stringify(repo.snapshot());
  await withScriptedServer(reply, async ({ endpoint }) => {
    const provider = {
      npm: '@ai-sdk/openai-compatible',
      options: { baseURL: endpoint },
      models: { m: { tool_call: true } },
    };
    const off = ['AUTOUPDATE', 'MODELS_FETCH', 'PROJECT_CONFIG', 'LSP_DOWNLOAD', 'SHARE', 'DEFAULT_PLUGINS'];
    const env = {
      PATH: [dirname(process.env.OPENCODE ?? ''), process.env.PATH].join(delimiter),
      HOME: outer.folder('home').root,
      ...Object.fromEntries(
        ['CONFIG', 'DATA', 'CACHE', 'STATE'].map((name) => [`XDG_${name}_HOME`, outer.path(`home/${name}`)]),
      ),
      ...Object.fromEntries(off.map((name) => [`OPENCODE_DISABLE_${name}`, '1'])),
      OPENCODE_PURE: '1',
      OPENCODE_CONFIG_CONTENT: JSON.stringify({ provider: { own: provider }, model: 'own/m' }),
    };
    const models = ['--model', 'agent:opencode', '--model', 'acp:opencode acp', '--concurrency', '1'];
    const args = ['solve', '--issue', '../issue.md', '-n', '2', ...models, '--judge', 'reason', '--format', 'json'];
    const solved = await runCli(repo, args, { env });
    const again = [
      'rank',
      'gen-1',
      '--issue',
      '../issue.md',
      '--judge',
      'reason',
      '--model',
      'acp:opencode acp',
      '--format',
      'json',
    ];
    const judged = await runCli(repo, again, { env });
    console.log(JSON.stringify({ solved, judged, isUntouched: JSON.stringify(repo.snapshot()) === before }));
  }).finally(() => outer.remove());
}

void main();
