import { realpath } from 'node:fs/promises';
import { URI } from 'vscode-uri';
import { InputError, locatorRun, type Control, type Localization, type OpenCase, type Workspace } from '../../core';
import type { LocateParams, LocationsView, MarkParams, UnsavedParams } from '../protocol';
import { FolderPaths } from './folder-paths';
import { excludedPlaces, placeTree } from './places';
import type { Session } from './session';

export interface Subject {
  workspace: Workspace;
  openCase: OpenCase;
  control: Control;
}

const NOTHING: Localization = { files: [], classes: [], locations: [], confident: [], notes: [] };

/** Locates the issue of a case in the working tree. The last answer is kept, so that a pin needs no new search. */
export class Locating {
  private readonly last = new Map<string, { issue: string; found: Localization }>();

  constructor(private readonly session: () => Session) {}

  async locate(subject: Subject, params: LocateParams): Promise<LocationsView> {
    const { workspace, openCase, control } = subject;
    const { issue, issueFile } = await openCase.question();
    const { patchjury, options } = this.session();
    const request = { issue, issueFile, unsaved: await unsavedTexts(params, workspace), encoder: options.encoder };
    const model = params.locator && (await patchjury.models.open(params.locator, control));
    const found = model
      ? await patchjury.locateWithAgent(params.folder, request, model, control)
      : await patchjury.locator.locate(params.folder, request, control);
    control.signal?.throwIfAborted();
    if (found.agent) await openCase.addRun(locatorRun(found.agent));
    this.keep(workspace, issue, found);
    return this.view(subject, params.folder);
  }

  keep(workspace: Workspace, issue: string, found: Localization): void {
    this.last.set(workspace.folder, { issue, found });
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
      agent: found?.agent,
    };
  }
}

/** By path from the top of the repository. Documents from elsewhere are left out. */
export async function unsavedTexts(
  { folder, unsaved = [] }: UnsavedParams,
  workspace: Workspace,
): Promise<Map<string, string>> {
  const paths = await pathsOf(folder, workspace);
  const texts = new Map<string, string>();
  for (const { uri, text } of unsaved) {
    const path = paths.pathOf(uri);
    if (path) texts.set(path, text);
  }
  return texts;
}

/** Outside a repository the top is the folder as the editor names it, which may be through a link. */
async function pathsOf(folder: string, workspace: Workspace): Promise<FolderPaths> {
  return FolderPaths.of(folder, await realpath(workspace.folder));
}
