import * as vscode from 'vscode';
import type { Place } from '../../server/protocol';
import type { CaseModel } from '../case/case-model';
import type { LocationsModel } from './locations-model';
import { chanceOf, explanationOf, placesIn, symbolName, symbolOf, symbolsIn } from './places';
import { forPicker } from '../ui/plain-text';

// Less likely functions are in the tree only, so that they do not crowd the code.
const LEAST_PROBABILITY = 0.1;
const LONGEST_REASON = 70;
const PAUSE_MS = 300;
// A lens drops an ordinary space after an icon.
const HEADINGS = {
  none: '$(target)\u00A0Suspected',
  pinned: '$(pinned)\u00A0Pinned',
  excluded: '$(eye-closed)\u00A0Excluded',
};

/** Lenses and ruler marks on suspected functions. Both are placed by name in the text as it now stands. */
export function createLocationMarks(model: CaseModel, locations: LocationsModel): vscode.Disposable {
  const ruler = vscode.window.createTextEditorDecorationType({
    overviewRulerColor: new vscode.ThemeColor('patchjury.suspectedLocation'),
    overviewRulerLane: vscode.OverviewRulerLane.Center,
    rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
  });

  async function marksIn(document: vscode.TextDocument): Promise<{ place: Place; range: vscode.Range }[]> {
    const places = document.uri.scheme === 'file' ? placesIn(locations.view, document.uri).filter(isMarked) : [];
    const symbols = places.length ? await symbolsIn(model, document).catch(() => []) : [];
    return places.flatMap((place) => {
      const symbol = symbolOf(place, symbols);
      return symbol ? { place, range: new vscode.Range(symbol.line - 1, 0, symbol.end_line - 1, 0) } : [];
    });
  }

  async function decorate(editor: vscode.TextEditor): Promise<void> {
    const [{ version }, { view }] = [editor.document, locations];
    const marks = await marksIn(editor.document);
    if (editor.document.version !== version || locations.view !== view) return;
    const suspects = marks.filter(({ place }) => place.mark !== 'excluded');
    editor.setDecorations(ruler, suspects);
  }

  const decorateAll = (): void => vscode.window.visibleTextEditors.forEach((editor) => void decorate(editor));
  let timer: NodeJS.Timeout | undefined;
  return vscode.Disposable.from(
    ruler,
    { dispose: () => clearTimeout(timer) },
    locations.onDidChange(decorateAll),
    vscode.window.onDidChangeVisibleTextEditors(decorateAll),
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      if (placesIn(locations.view, document.uri).length === 0) return;
      clearTimeout(timer);
      timer = setTimeout(decorateAll, PAUSE_MS);
    }),
    vscode.languages.registerCodeLensProvider(
      { scheme: 'file' },
      {
        onDidChangeCodeLenses: locations.onDidChange,
        provideCodeLenses: async (document) =>
          (await marksIn(document)).flatMap(({ place, range: { start } }) =>
            commandsOf(place).map((command) => new vscode.CodeLens(new vscode.Range(start, start), command)),
          ),
      },
    ),
  );
}

function isMarked(place: Place): boolean {
  const isLikely = !!place.function_name && (place.probability ?? 0) >= LEAST_PROBABILITY;
  return symbolName(place) !== '' && (isLikely || place.isConfident || place.mark !== 'none');
}

function commandsOf(place: Place): vscode.Command[] {
  const action = (title: string, name: string): vscode.Command => ({
    title,
    command: `patchjury.${name}`,
    arguments: [{ place }],
  });
  const [reason = ''] = place.reasons;
  const facts = [
    HEADINGS[place.mark],
    chanceOf(place),
    forPicker(reason.length > LONGEST_REASON ? `${reason.slice(0, LONGEST_REASON)}…` : reason),
  ];
  const title = facts.filter(Boolean).join(' · ');
  const summary = { title, tooltip: explanationOf(place), command: 'patchjury.locations.focus' };
  if (place.mark === 'excluded') return [summary, action('Include again', 'include')];
  return [
    summary,
    place.mark === 'pinned' ? action('Unpin', 'unpin') : action('Pin', 'pin'),
    action('Exclude', 'exclude'),
  ];
}
