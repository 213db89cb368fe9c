import { URI } from 'vscode-uri';
import { InputError, placeTree, type Jury, type Localization } from '../../core';
import type { LocateParams, LocationsView, MarkParams, UnsavedParams } from '../protocol';
import { FolderPaths } from './folder-paths';
import type { Context } from './requests';
import type { Session } from './session';

/** Locates the issue of a case in the working tree. The last answer is kept, so that a pin needs no new search. */
export class Locating {
  private readonly last = new Map<string, { issue: string; found: Localization }>();

  constructor(private readonly session: () => Session) {}

  async locate({ jury, control }: Context, params: LocateParams): Promise<LocationsView> {
    const { root, issue } = await jury.viewCase();
    const [unsaved, agent] = [await unsavedTexts(params, jury), params.locator && { model: params.locator }];
    const { encoder } = this.session().options;
    this.keep(root, issue, await jury.locate({ ofCase: true, unsaved, encoder, agent }, control));
    return this.view(jury, params.folder);
  }

  keep(root: string, issue: string, found: Localization): void {
    this.last.set(root, { issue, found });
  }

  async mark(jury: Jury, { folder, place, mark }: MarkParams): Promise<LocationsView> {
    if (!['pinned', 'excluded', 'none'].includes(mark) || (!place && mark !== 'none'))
      throw new InputError('The request needs a place, and the mark pinned, excluded or none.');
    if (!place) await jury.editCase({ focus: 'clear' });
    else {
      const { root } = await jury.describe();
      const file = (await FolderPaths.of(folder, root)).pathOf(place.uri);
      if (!file) throw new InputError(`${URI.parse(place.uri).fsPath} is not in ${root}, where this case is.`);
      await jury.editCase({ focus: { location: { ...place, file }, mark } });
    }
    return this.view(jury, folder);
  }

  async view(jury: Jury, folder: string): Promise<LocationsView> {
    const { root, issue, focus } = await jury.viewCase();
    const paths = await FolderPaths.of(folder, root);
    const last = this.last.get(root);
    const found = last?.issue === issue ? last.found : undefined;
    return {
      outcome: !found ? 'not-located' : found.files.length ? 'found' : 'no-match',
      ...placeTree(focus, (file) => paths.uriOf(file), found),
      notes: found?.notes ?? [],
      agent: found?.agent,
    };
  }
}

/** By path from the top of the repository. Documents from elsewhere are left out. */
export async function unsavedTexts({ folder, unsaved = [] }: UnsavedParams, jury: Jury): Promise<Map<string, string>> {
  const paths = await FolderPaths.of(folder, (await jury.describe()).root);
  const texts = new Map<string, string>();
  for (const { uri, text } of unsaved) {
    const path = paths.pathOf(uri);
    if (path) texts.set(path, text);
  }
  return texts;
}
