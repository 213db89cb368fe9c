// Runs inside the extension host of a real VS Code, against the installed .vsix.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import Mocha from 'mocha';
import * as vscode from 'vscode';
import { candidateUri, type CaseView, type LocationsView } from '../../server/protocol';
import { CART, VERSIONS } from '../support/cart';
import { CLUTTERED, DEBUG_AT, DEBUG_LINE, withDebugLine } from './versions';

const root = vscode.workspace.workspaceFolders![0].uri;
const file = (name: string) => vscode.Uri.joinPath(root, name);
const read = async (name: string) => Buffer.from(await vscode.workspace.fs.readFile(file(name))).toString();
const command = <T = CaseView>(name: string, ...args: unknown[]) =>
  vscode.commands.executeCommand<T>(`patchjury.${name}`, ...args);
const doctor = () => command<{ report: string; processId: number }>('doctor');

async function eventually<T>(probe: () => T | PromiseLike<T>): Promise<NonNullable<T>> {
  for (let attempt = 0; attempt < 400; attempt++) {
    const value = await probe();
    if (value) return value;
    await sleep(100);
  }
  throw new Error(`Never became true: ${probe}`);
}

const CLUTTERED_ID = '../cluttered.patch';
const cluttered = vscode.Uri.parse(candidateUri({ id: CLUTTERED_ID, side: 'after', path: 'cart.py' }));
const debugLine = new vscode.Range(DEBUG_AT - 1, 8, DEBUG_AT - 1, 8);
const debugFinding = (uri: vscode.Uri) =>
  vscode.languages.getDiagnostics(uri).find(({ source, code }) => source === 'Patchjury' && code === 'debug-output');

async function quickFix(uri: vscode.Uri, title: string) {
  const { command } = await eventually(async () =>
    (
      await vscode.commands.executeCommand<vscode.CodeAction[]>('vscode.executeCodeActionProvider', uri, debugLine)
    ).find((action) => action.title.startsWith(title)),
  );
  await vscode.commands.executeCommand(command!.command, ...command!.arguments!);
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

  async 'keeps the lens on a suspected function, and jumps to it, as lines move'() {
    const place = (await command<LocationsView>('locate')).places[0].children[0].children[0];
    assert.deepEqual([place.file, place.class_name, place.function_name], ['cart.py', 'Cart', 'total']);
    const editor = await vscode.window.showTextDocument(file('cart.py'));
    await editor.edit((edit) => edit.insert(new vscode.Position(0, 0), 'def first():\n    pass\n'));
    const lenses = await vscode.commands.executeCommand<vscode.CodeLens[]>(
      'vscode.executeCodeLensProvider',
      file('cart.py'),
    );
    await command('openPlace', { place });
    const { line } = vscode.window.activeTextEditor!.selection.active;
    assert.match(editor.document.lineAt(line).text, /def total/);
    assert.ok(lenses.some(({ command, range }) => command?.title.includes('Suspected') && range.start.line === line));
    await vscode.commands.executeCommand('workbench.action.revertAndCloseActiveEditor');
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

  async "shows findings on a candidate's lines, with a hover and lenses"() {
    await command('addCandidates', [CLUTTERED_ID]);
    await command('openDiff', CLUTTERED_ID, 'cart.py', DEBUG_AT);
    await eventually(() => debugFinding(cluttered)?.range.start.isEqual(debugLine.start));
    const hovers = await vscode.commands.executeCommand<vscode.Hover[]>(
      'vscode.executeHoverProvider',
      cluttered,
      debugLine.start,
    );
    assert.ok((hovers[0].contents[0] as vscode.MarkdownString).value.includes(DEBUG_LINE.trim()));
    const lenses = await vscode.commands.executeCommand<vscode.CodeLens[]>('vscode.executeCodeLensProvider', cluttered);
    assert.ok(
      lenses.some(({ command, range }) => command?.title === 'Drop this line' && range.start.line === DEBUG_AT - 1),
    );
  },

  async 'fixes, edits and reverts a candidate, and its open document follows'() {
    const [source, document] = [await read(CLUTTERED_ID), await vscode.workspace.openTextDocument(cluttered)];
    await quickFix(cluttered, 'Drop all clutter');
    await eventually(() => document.getText() === VERSIONS.swapped && !debugFinding(cluttered));

    const edit = new vscode.WorkspaceEdit();
    edit.insert(cluttered, new vscode.Position(DEBUG_AT - 1, 0), '        breakpoint()\n');
    assert.ok(await vscode.workspace.applyEdit(edit));
    await eventually(() => document.isDirty);
    assert.ok(await document.save());
    assert.deepEqual((await command('rank')).revised[0].steps, ['Dropped all clutter', 'Edited cart.py']);
    await eventually(() => debugFinding(cluttered));

    await command('revertEdits', CLUTTERED_ID);
    await eventually(() => document.getText() === withDebugLine(VERSIONS.swapped));
    assert.equal(await read(CLUTTERED_ID), source);
  },

  async 'dismisses a finding until it is restored'() {
    await quickFix(cluttered, 'Dismiss');
    await command('rank');
    await eventually(() => !debugFinding(cluttered));
    await command('restoreDismissed');
    await eventually(() => debugFinding(cluttered));
    await command('remove', CLUTTERED_ID);
    await eventually(() => !debugFinding(cluttered));
  },

  async 'reviews my changes as I type, and as files appear on disk'() {
    const editor = await vscode.window.showTextDocument(file('cart.py'));
    assert.equal(await command('reviewChanges'), 0);
    await editor.edit((edit) => edit.insert(new vscode.Position(DEBUG_AT - 1, 0), DEBUG_LINE));
    await eventually(() => debugFinding(file('cart.py')));
    await quickFix(file('cart.py'), 'Drop this line');
    assert.equal(editor.document.getText(), VERSIONS.clamp);
    await editor.document.save();
    await eventually(() => !debugFinding(file('cart.py')));

    const script = file('reproduce_issue.py');
    writeFileSync(script.fsPath, CLUTTERED['reproduce_issue.py']);
    await eventually(() => vscode.languages.getDiagnostics(script).length);
  },

  async 'restarts a killed server, which goes on reviewing'() {
    const script = file('reproduce_issue.py');
    process.kill((await doctor()).processId, 'SIGKILL');
    await eventually(() => vscode.languages.getDiagnostics(script).length === 0);
    await eventually(() => vscode.languages.getDiagnostics(script).length);
    await command('stopReviewing');
    await eventually(() => vscode.languages.getDiagnostics(script).length === 0);
  },

  async 'can still undo after the restart'() {
    assert.match((await doctor()).report, /ONNX Runtime [\d.]+, native/);
    await command('undo');
    assert.equal(await read('cart.py'), CART);
  },

  async 'checks the project file against its schema'() {
    const config = file('.patchjury.json');
    writeFileSync(config.fsPath, JSON.stringify({ rules: { 'debug-output': 'loud' } }));
    await vscode.window.showTextDocument(config);
    await eventually(() =>
      vscode.languages.getDiagnostics(config).some(({ message }) => message.includes('"warning"')),
    );
    await vscode.commands.executeCommand('workbench.action.closeAllEditors');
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
