import { posix } from 'node:path';
import * as vscode from 'vscode';
import type { LocationsView, Place } from '../../server/protocol';
import type { CaseModel } from '../case/case-model';
import { LOCATIONS_VIEW_ID, type LocationsModel } from './locations-model';
import { agentRow } from '../solve/model-rows';
import { inEditorWords } from '../solve/model-words';
import { chanceOf, explanationOf, iconName, shortName, symbolName } from './places';
import { icon, Row } from '../ui/row';

const { Collapsed, Expanded, None } = vscode.TreeItemCollapsibleState;

export function createLocationsView(model: CaseModel, locations: LocationsModel): vscode.Disposable {
  const tree = vscode.window.createTreeView<Row>(LOCATIONS_VIEW_ID, {
    treeDataProvider: {
      onDidChangeTreeData: (listener) => locations.onDidChange(() => void listener(undefined)),
      getTreeItem: (row) => row,
      getChildren: async (parent) => {
        if (parent || !model.folder) return parent?.children ?? [];
        // This view may be shown first. The case's own view reports a failure to read it.
        await model.view().catch(() => undefined);
        tree.description = model.folderLabel;
        tree.message = messageFor(locations);
        return [...(locations.view ? rowsOf(locations.view) : []), ...retryRows(locations)];
      },
    },
  });
  return tree;
}

function messageFor({ view, failure, isLocating }: LocationsModel): string | undefined {
  if (failure !== undefined) return `The issue could not be located. ${failure}`;
  if (view?.outcome === 'no-match') return view.notes[0] ?? 'Nothing here matches the issue.';
  if (view?.outcome !== 'found') return isLocating ? 'Locating…' : undefined;
  return view.places.length ? undefined : 'All that the issue matches is excluded.';
}

function retryRows({ failure, isAnswered, isLocating, hasIssue }: LocationsModel): Row[] {
  if ((isAnswered && failure === undefined) || isLocating || !hasIssue) return [];
  const command = { command: 'patchjury.locate', title: 'Locate' };
  const description = failure === undefined ? 'the last search did not finish' : undefined;
  return [new Row('Locate the issue', icon('search'), { command, description })];
}

function rowsOf({ outcome, places, excluded, notes, agent }: LocationsView): Row[] {
  const group = new Row('Excluded', icon('eye-closed'), {
    id: 'excluded',
    description: String(excluded.length),
    children: excluded.map(excludedRow),
    collapsibleState: Expanded,
  });
  return [
    ...places.map((place, index) => placeRow(place, index === 0)),
    ...(excluded.length ? [group] : []),
    ...(agent ? [agentRow(agent)] : []),
    // Why nothing matches is the view's message.
    ...notes.slice(outcome === 'no-match' ? 1 : 0).map((note) => new Row(inEditorWords(note), icon('info'))),
  ];
}

function standsOut(place: Place): boolean {
  return place.isConfident || place.mark === 'pinned' || place.children.some(standsOut);
}

function placeRow(place: Place, isFirst = false): Row {
  const isFile = symbolName(place) === '';
  const folder = posix.dirname(place.file);
  const isOpen = !isFile || isFirst || standsOut(place);
  const facts = [
    chanceOf(place),
    place.mark === 'pinned' && 'pinned',
    place.isConfident && 'confident',
    isFile && folder !== '.' && `${folder}/`,
    place.reasons[0],
  ];
  const plain = isFile ? vscode.ThemeIcon.File : icon(iconName(place));
  const marked = place.mark === 'pinned' ? icon('pinned', 'charts.blue') : icon('target', 'charts.orange');
  return new Row(shortName(place), place.mark === 'pinned' || place.isConfident ? marked : plain, {
    ...fieldsOf(place),
    // A row keeps the state that the user gave it for as long as its id stays.
    id: JSON.stringify([place.uri, place.class_name, place.function_name, isOpen]),
    description: facts.filter(Boolean).join(' · '),
    resourceUri: isFile ? vscode.Uri.parse(place.uri) : undefined,
    children: place.children.map((child) => placeRow(child)),
    collapsibleState: place.children.length === 0 ? None : isOpen ? Expanded : Collapsed,
  });
}

function excludedRow(place: Place): Row {
  const name = symbolName(place);
  return new Row(name || place.file, icon(iconName(place), 'disabledForeground'), {
    ...fieldsOf(place),
    description: name && place.file,
  });
}

function fieldsOf(place: Place): Partial<Row> {
  return {
    place,
    tooltip: explanationOf(place),
    contextValue: `place-${place.mark}`,
    command: { command: 'patchjury.openPlace', title: 'Open', arguments: [{ place }] },
  };
}
