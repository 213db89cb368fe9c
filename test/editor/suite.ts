// Runs inside the extension host of a real VS Code, against the installed .vsix.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import Mocha from 'mocha';
import * as vscode from 'vscode';
import type { CaseView } from '../../server/protocol';
import { CART, VERSIONS } from '../support/cart';

const root = vscode.workspace.workspaceFolders![0].uri;
const file = (name: string) => vscode.Uri.joinPath(root, name);
const read = async (name: string) => Buffer.from(await vscode.workspace.fs.readFile(file(name))).toString();
const command = <T = CaseView>(name: string, ...args: unknown[]) =>
  vscode.commands.executeCommand<T>(`patchjury.${name}`, ...args);
const doctor = () => command<{ report: string; processId: number }>('doctor');

async function eventually<T>(probe: () => T | PromiseLike<T>) {
  for (let attempt = 0; attempt < 200; attempt++) {
    const value = await probe();
    if (value) return value;
    await sleep(100);
  }
  throw new Error(`Never became true: ${probe}`);
}

const STEPS: Record<string, () => Promise<void>> = {
  async 'is installed from the package, and inactive until it is used'() {
    const extension = vscode.extensions.getExtension('patchjury.patchjury')!;
    assert.match(extension.extensionPath, /extensions[\\/]patchjury\.patchjury-/);
    assert.equal(extension.isActive, false);
    await extension.activate();
    const registered = await vscode.commands.getCommands();
    for (const { command } of extension.packageJSON.contributes.commands)
      assert.ok(registered.includes(command), command);
  },

  async 'takes the issue from a selection or a file'() {
    const editor = await vscode.window.showTextDocument(file('../issue.md'));
    editor.selection = new vscode.Selection(0, 2, 0, 24);
    assert.equal((await command('setIssueFromSelection')).issue, 'Cart.total is negative');
    assert.equal((await command('setIssueFromFile', file('../issue.md'))).issue, await read('../issue.md'));
  },

  async 'ranks candidates from the Explorer, worktrees and the clipboard'() {
    const selected = ['stray', 'broken', 'clamp'].map((name) => file(`../${name}.patch`));
    await command('addFiles', selected[0], selected);
    await command('addWorktrees');
    await vscode.env.clipboard.writeText(`Try this:\n\n\`\`\`diff\n${await read('../clamp.patch')}\`\`\`\n`);
    const ids = (await command('addFromClipboard')).ranking!.candidates.map(({ id }) => id.replace(/ \w+$/, ''));
    assert.deepEqual(ids.slice(0, 3).sort(), ['../agent', '../clamp.patch', 'clipboard']);
    assert.deepEqual(ids.slice(3), ['../stray.patch', '../broken.patch']);
  },

  async 'opens a candidate in the multi-file diff'() {
    await command('openDiff', '../agent');
    await eventually(() => vscode.window.tabGroups.activeTabGroup.activeTab?.label.startsWith('../agent'));
    const texts = () =>
      vscode.workspace.textDocuments
        .filter(({ uri }) => uri.scheme === 'patchjury')
        .map((document) => document.getText());
    await eventually(() => texts().includes(CART) && texts().includes(VERSIONS.swapped));
    assert.equal(await read('cart.py'), CART);
  },

  async 'applies, and the open editor follows'() {
    const { document } = await vscode.window.showTextDocument(file('cart.py'));
    await command('apply', '../clamp.patch');
    assert.equal(await read('cart.py'), VERSIONS.clamp);
    await eventually(() => document.getText() === VERSIONS.clamp);
  },

  async 'restarts a killed server, which can still undo'() {
    const { processId, report } = await doctor();
    assert.match(report, /ONNX Runtime [\d.]+, native/);
    process.kill(processId, 'SIGKILL');
    assert.notEqual((await eventually(doctor)).processId, processId);
    await command('undo');
    assert.equal(await read('cart.py'), CART);
  },

  async 'moves to WebAssembly when the server keeps dying'() {
    process.kill((await doctor()).processId, 'SIGKILL');
    assert.match((await eventually(doctor)).report, /WebAssembly/);
    assert.equal((await command('remove', '../broken.patch')).ranking!.candidates.length, 4);
  },
};

export function run() {
  const mocha = new Mocha({ timeout: 60_000, bail: true });
  for (const [title, step] of Object.entries(STEPS)) mocha.suite.addTest(new Mocha.Test(title, step));
  const lines: string[] = [];
  return new Promise<void>((resolve, reject) => {
    mocha
      .run(async (failures) => {
        // The extension host's console is out of reach under code-server.
        await vscode.workspace.fs.writeFile(file('../suite.log'), Buffer.from(lines.join('\n')));
        if (failures) reject(new Error('The editor suite failed.'));
        else resolve();
      })
      .on('pass', ({ title }) => lines.push(`ok      ${title}`))
      .on('fail', ({ title }, error) => lines.push(`FAILED  ${title}\n${error.stack}`));
  });
}
