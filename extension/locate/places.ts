import { posix } from 'node:path';
import * as vscode from 'vscode';
import { SymbolsRequest, type CodeSymbol, type LocationsView, type Place } from '../../server/protocol';
import type { CaseModel } from '../case/case-model';

type Names = Pick<Place, 'class_name' | 'function_name'>;

const parsed = new WeakMap<vscode.TextDocument, { version: number; symbols: CodeSymbol[] }>();

/** The classes and functions of a document as it now stands, outer before inner. */
export async function symbolsIn(model: CaseModel, document: vscode.TextDocument): Promise<CodeSymbol[]> {
  const { version, uri } = document;
  const known = parsed.get(document);
  if (known?.version === version) return known.symbols;
  const symbols = await model.ask(SymbolsRequest, { path: uri.path, text: document.getText() });
  parsed.set(document, { version, symbols });
  return symbols;
}

/** A place is found by its name, since its lines move. Of overloads, the nearest to where it was is taken. */
export function symbolOf(place: Place, symbols: readonly CodeSymbol[]): CodeSymbol | undefined {
  const distance = ({ line }: CodeSymbol): number => Math.abs(line - (place.line ?? 0));
  return symbols.filter((symbol) => hasSameNames(symbol, place)).sort((a, b) => distance(a) - distance(b))[0];
}

function hasSameNames(first: Names, second: Names): boolean {
  return symbolName(first) === symbolName(second) && !first.function_name === !second.function_name;
}

/** Such as `Cart.total`. Empty for a file. */
export function symbolName({ class_name, function_name }: Names): string {
  return [class_name, function_name].filter(Boolean).join('.');
}

export function shortName({ file, class_name, function_name }: Place): string {
  return function_name ?? class_name ?? posix.basename(file);
}

export function iconName({ class_name, function_name }: Names): string {
  return function_name ? 'symbol-method' : class_name ? 'symbol-class' : 'file';
}

export function chanceOf({ probability }: Place): string | undefined {
  if (probability === undefined) return undefined;
  return probability < 0.01 ? '<1%' : `${Math.min(99, Math.round(probability * 100))}%`;
}

/** All that a tooltip says. It is plain text. */
export function explanationOf(place: Place): string {
  const chance = chanceOf(place);
  return [
    [place.file, symbolName(place)].filter(Boolean).join(': '),
    place.mark === 'pinned' && 'Pinned by you',
    place.mark === 'excluded' ? 'Excluded by you' : chance ? `${chance} that the fix changes it` : 'Not ranked',
    place.isConfident && 'In the confident set',
    ...place.reasons.map((reason) => `• ${reason}`),
  ]
    .filter(Boolean)
    .join('\n');
}

export function allPlaces(view: LocationsView | undefined): Place[] {
  const withChildren = (place: Place): Place[] => [place, ...place.children.flatMap(withChildren)];
  return view ? [...view.places, ...view.excluded].flatMap(withChildren) : [];
}

export function placesIn(view: LocationsView | undefined, uri: vscode.Uri): Place[] {
  return allPlaces(view).filter((place) => vscode.Uri.parse(place.uri).fsPath === uri.fsPath);
}
