import { ThemeColor, ThemeIcon, TreeItem, TreeItemCollapsibleState, type Command } from 'vscode';
import type { Place } from '../../server/protocol';

/** A row of a Patchjury view. Commands started from a row's menu receive it. */
export class Row extends TreeItem {
  children: Row[] = [];
  /** Several where candidates are identical. */
  candidateIds: string[] = [];
  /** On the row of a candidate's file. */
  path?: string;
  /** On the row of a finding. */
  fingerprint?: string;
  /** On a row of the Locations view. */
  place?: Place;

  constructor(label: string, icon: ThemeIcon, fields: Partial<Row> = {}) {
    super(label);
    // A string tooltip is plain text, and gives the whole of a label that the view cuts short.
    Object.assign(this, { iconPath: icon, tooltip: label }, fields);
    if (this.children.length > 0) this.collapsibleState ||= TreeItemCollapsibleState.Collapsed;
  }
}

export function icon(name: string, colour?: string): ThemeIcon {
  return new ThemeIcon(name, colour === undefined ? undefined : new ThemeColor(colour));
}

/** Opens a candidate, one of its files, or a line in that. */
export function opening(id: string, ...place: [path?: string, line?: number]): Command {
  return { command: 'patchjury.openDiff', title: 'Open Diff', arguments: [id, ...place] };
}
