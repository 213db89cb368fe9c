import type { Chosen } from '../apply/applier';
import type { Choice } from '../apply/selection';
import type { Source } from '../sources/source';
import { InputError } from '../support/errors';
import { listOf } from '../support/text';
import type { Workspace } from './workspace';

/** A file is `PATH` or `CANDIDATE:PATH`. With neither files nor hunks, the candidates are taken whole. */
export type Parts = Omit<Choice, 'candidate'> & { base?: string };

/** Gives each file and hunk to the candidate that it belongs to. */
export async function chosenBy(
  workspace: Workspace,
  sources: readonly Source[],
  { base, files = [], hunks = [] }: Parts,
): Promise<Chosen[]> {
  const all: Chosen[] = [];
  const candidates = sources.map(({ id }) => id);
  for (const source of sources) all.push(await workspace.toChosen(source, base));
  if (files.length + hunks.length === 0) return all;

  const offers = await Promise.all(
    all.map(async (chosen) => {
      const choice: Required<Omit<Choice, 'candidate'>> = { files: [], hunks: [] };
      return { ...(await workspace.piecesOf(chosen)), chosen, choice };
    }),
  );
  for (const id of hunks) {
    const owners = offers.filter((offer) => offer.files.some((file) => file.hunks.some((hunk) => hunk.id === id)));
    if (owners.length === 0)
      throw new InputError(`There is no hunk ${id} in ${listOf(candidates)}. "patchjury hunks" lists them.`);
    for (const { choice } of owners) choice.hunks.push(id);
  }
  for (const given of files) {
    const owners = offers.flatMap((offer) => {
      const name = (given.startsWith(`${offer.candidate}:`) ? given.slice(offer.candidate.length + 1) : given).replace(
        /^\.\//,
        '',
      );
      return offer.files.some(({ path, oldPath }) => name === path || name === oldPath) ? [{ ...offer, name }] : [];
    });
    const [owner] = owners;
    if (!owner)
      throw new InputError(
        `${given} is not changed by ${listOf(candidates)}. Give its path from the top of the repository.`,
      );
    if (owners.length > 1) {
      const names = listOf(owners.map(({ candidate }) => candidate));
      throw new InputError(`${given} is changed by ${names}. Say whose, as in --file ${owner.candidate}:${given}.`);
    }
    owner.choice.files.push(owner.name);
  }
  return offers.map(({ chosen, choice }) => ({ ...chosen, ...choice }));
}
