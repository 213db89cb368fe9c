import { realpath } from 'node:fs/promises';
import { URI } from 'vscode-uri';
import { InputError, type Control, type Localization, type OpenCase, type Workspace } from '../../core';
import type { LocateParams, LocationsView, MarkParams } from '../protocol';
import { FolderPaths } from './folder-paths';
import { excludedPlaces, placeTree } from './places';
import type { Session } from './session';

interface Subject {
  workspace: Workspace;
  openCase: OpenCase;
  control: Control;
}

const NOTHING: Localization = { files: [], classes: [], locations: [], confident: [], notes: [] };

/** Locates the issue of a case in the working tree. The last answer is kept, so that a pin needs no new search. */
export class Locating {
  private readonly last = new Map<string, { issue: string; found: Localization }>();

  constructor(private readonly session: () => Session) {}

  async locate(subject: Subject, { folder, unsaved = [] }: LocateParams): Promise<LocationsView> {
    const { workspace, openCase, control } = subject;
    const paths = await pathsOf(folder, workspace);
    const { issue, issueFile } = await openCase.question();
    const texts = new Map<string, string>();
    for (const { uri, text } of unsaved) {
      const path = paths.pathOf(uri);
      if (path) texts.set(path, text);
    }
    const { patchjury, options } = this.session();
    const request = { issue, issueFile, unsaved: texts, encoder: options.encoder };
    const found = await patchjury.locator.locate(folder, request, control);
    control.signal?.throwIfAborted();
    this.last.set(workspace.folder, { issue, found });
    return this.view(subject, folder);
  }

  async mark(subject: Subject, { folder, place, mark }: MarkParams): Promise<LocationsView> {
    const { workspace, openCase } = subject;
    if (!['pinned', 'excluded', 'none'].includes(mark) || (!place && mark !== 'none'))
      throw new InputError('The request needs a place, and the mark pinned, excluded or none.');
    if (!place) await openCase.refocus('clear');
    else {
      const file = (await pathsOf(folder, workspace)).pathOf(place.uri);
      if (!file)
        throw new InputError(`${URI.parse(place.uri).fsPath} is not in ${workspace.folder}, where this case is.`);
      await openCase.refocus({ location: { ...place, file }, mark });
    }
    return this.view(subject, folder);
  }

  async view({ workspace, openCase }: Subject, folder: string): Promise<LocationsView> {
    const paths = await pathsOf(folder, workspace);
    const uriOf = (file: string): string => paths.uriOf(file);
    const { issue, focus } = await openCase.question();
    const last = this.last.get(workspace.folder);
    const found = last?.issue === issue ? last.found : undefined;
    return {
      outcome: !found ? 'not-located' : found.files.length ? 'found' : 'no-match',
      places: placeTree(found ?? NOTHING, focus, uriOf),
      excluded: excludedPlaces(focus, uriOf),
      notes: found?.notes ?? [],
    };
  }
}

/** Outside a repository the top is the folder as the editor names it, which may be through a link. */
async function pathsOf(folder: string, workspace: Workspace): Promise<FolderPaths> {
  return FolderPaths.of(folder, await realpath(workspace.folder));
}
