import { posix } from 'node:path';
import * as vscode from 'vscode';
import { LocationsRequest, type LocationsView, type MarkParams, type Place } from '../../server/protocol';
import type { CaseModel } from '../case/case-model';
import { setIssue } from '../case/issue-commands';
import type { LocationsModel } from './locations-model';
import { allPlaces, iconName, symbolName, symbolOf, symbolsIn } from './places';
import { forNotification, forPicker } from '../ui/plain-text';

type Target = MarkParams['place'];
type Command = (model: CaseModel, target?: unknown) => Promise<unknown>;

export function locationCommands(locations: LocationsModel): Record<string, Command> {
  const marking =
    (mark: MarkParams['mark'], choose: (model: CaseModel, given: unknown) => Target | Promise<Target>): Command =>
    async (model, given): Promise<LocationsView | undefined> => {
      const place = placeOf(given) ?? (await choose(model, given));
      if (!place) return undefined;
      const { uri, class_name, function_name } = place;
      return locations.mark({ place: { uri, class_name, function_name }, mark });
    };
  return {
    locate: async (model) => {
      if (!(await model.refresh()).issue.trim()) return setIssue(model);
      await vscode.commands.executeCommand('patchjury.locations.focus', { preserveFocus: true });
      return locations.locate();
    },
    openPlace,
    pin: marking('pinned', (model) => pickAtCursor(model, 'Pin')),
    exclude: marking('excluded', (model) => pickAtCursor(model, 'Exclude')),
    pinFile: marking('pinned', (_, given) => fileOf(given)),
    excludeFile: marking('excluded', (_, given) => fileOf(given)),
    unpin: marking('none', (model) => pickMarked(model, 'pinned')),
    include: marking('none', (model) => pickMarked(model, 'excluded')),
    clearFocus: () => locations.mark({ mark: 'none' }),
  };
}

/** Rows and lenses pass their place. */
function placeOf(given: unknown): Place | undefined {
  return (given as { place?: Place } | undefined)?.place;
}

function fileOf(given: unknown): Target {
  return given instanceof vscode.Uri ? { uri: given.toString() } : undefined;
}

async function openPlace(model: CaseModel, given: unknown): Promise<void> {
  const place = placeOf(given);
  if (!place) return;
  const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(place.uri));
  const name = symbolName(place);
  const symbol = name ? symbolOf(place, await symbolsIn(model, document)) : undefined;
  const editor = await vscode.window.showTextDocument(document, { preview: true });
  if (symbol) {
    const { lineNumber, firstNonWhitespaceCharacterIndex } = document.lineAt(symbol.line - 1);
    const start = new vscode.Position(lineNumber, firstNonWhitespaceCharacterIndex);
    editor.selection = new vscode.Selection(start, start);
    editor.revealRange(editor.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
  } else if (name) void vscode.window.showWarningMessage(forNotification(`${name} is no longer in ${place.file}.`));
}

/** Offers the function, the class and the file that the cursor is in. */
async function pickAtCursor(model: CaseModel, title: string): Promise<Target> {
  const editor = vscode.window.activeTextEditor;
  if (editor?.document.uri.scheme !== 'file') throw new Error('Put the cursor in a file of the workspace first.');
  const { uri } = editor.document;
  const cursor = editor.selection.active.line + 1;
  const around = (await symbolsIn(model, editor.document)).filter(
    ({ line, end_line }) => line <= cursor && cursor <= end_line,
  );
  const items = [...around.reverse(), {}].map((names) => ({
    label: `$(${iconName(names)}) ${forPicker(symbolName(names) || posix.basename(uri.path))}`,
    place: { ...names, uri: uri.toString() },
  }));
  return (items.length === 1 ? items[0] : await vscode.window.showQuickPick(items, { title }))?.place;
}

async function pickMarked(model: CaseModel, mark: Place['mark']): Promise<Target> {
  const items = allPlaces(await model.ask(LocationsRequest, {}))
    .filter((place) => place.mark === mark)
    .map((place) => ({
      label: forPicker(symbolName(place) || place.file),
      description: symbolName(place) && forPicker(place.file),
      place,
    }));
  if (items.length === 0) throw new Error(`Nothing is ${mark}.`);
  return (await vscode.window.showQuickPick(items, { title: mark === 'pinned' ? 'Unpin' : 'Include again' }))?.place;
}
