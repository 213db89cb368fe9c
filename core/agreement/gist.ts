import type { Patch } from '../patch/model';
import { listOf, readable } from '../support/text';
import { deedsOf, type Deed } from './deeds';
import type { SourceEdit } from './source-edit';

const LONGEST = 90;
const LONGEST_OF_TWO = 120;
const ROOM_FOR_CODE = 56;
const LEAST_ROOM = 20;
const VERBS = { add: 'adds', delete: 'deletes', modify: 'changes', rename: 'renames', copy: 'copies' };

// Each edit of a group is looked at once for itself, and once for each rival.
const known = new WeakMap<SourceEdit, Deed[]>();

function deedsIn(edit: SourceEdit): Deed[] {
  const deeds = known.get(edit) ?? deedsOf(edit).sort((a, b) => b.weight - a.weight);
  known.set(edit, deeds);
  return deeds;
}

export type KeyLines = ReadonlyMap<SourceEdit, { key: Deed; line: string }>;

/** The weightiest deed of each edit of a group, which is the same for all who ask. */
export function keyLinesOf(edits: readonly SourceEdit[]): KeyLines {
  const group = edits.filter(({ touchesSource }) => touchesSource);
  return new Map(
    [...new Set(group)].flatMap((edit) => {
      const key = keyDeed(edit, group);
      return key ? [[edit, { key, line: lineOf([key]) }] as const] : [];
    }),
  );
}

/** One line on what a candidate does: its weightiest deed, and another if a rival that differs would read the same. */
export function gistOf(
  patch: Patch,
  edit: SourceEdit,
  rivals: readonly SourceEdit[],
  lines = keyLinesOf([edit, ...rivals]),
): string {
  const own = lines.get(edit);
  if (!own) return filesGist(patch, edit);
  const { key, line } = own;
  const twins = rivals.filter((rival) => lines.get(rival)?.line === line);
  if (twins.length === 0) return line;
  const theirLines = twins.map((twin) => new Set(deedsIn(twin).map(identityOf)));
  const sharers = (deed: Deed): number => theirLines.filter((lines) => lines.has(identityOf(deed))).length;
  const [further] = deedsIn(edit)
    .filter((deed) => deed !== key && deed.weight >= 1 && sharers(deed) < twins.length)
    .sort((a, b) => sharers(a) - sharers(b));
  return further ? lineOf([key, further]) : line;
}

const identities = new WeakMap<Deed, string>();

function identityOf(deed: Deed): string {
  const identity = identities.get(deed) ?? [deed.path, deed.scope, deed.words(Infinity)].join('\0');
  identities.set(deed, identity);
  return identity;
}

/** Where most candidates work, the fault probably is. */
function keyDeed(edit: SourceEdit, group: readonly SourceEdit[]): Deed | undefined {
  const share = ({ path, scope }: Deed): number =>
    group.filter((one) => deedsIn(one).some((deed) => deed.path === path && deed.scope === scope)).length /
    group.length;
  return deedsIn(edit)
    .slice(0, 8)
    .map((deed) => ({ deed, worth: deed.weight * (1 + share(deed)) }))
    .sort((a, b) => b.worth - a.worth)[0]?.deed;
}

function lineOf(deeds: readonly Deed[]): string {
  const places = deeds.map(({ path, scope }) => scope ?? readable(path.slice(path.lastIndexOf('/') + 1)));
  for (let room = ROOM_FOR_CODE; ; room -= 2) {
    const line = deeds
      .map(({ words }, at) =>
        places[at] === places[at - 1] ? words(room) : `in \`${places[at] ?? ''}\`, ${words(room)}`,
      )
      .join('; ');
    if (line.length <= (deeds.length > 1 ? LONGEST_OF_TWO : LONGEST) || room <= LEAST_ROOM) return line;
  }
}

function filesGist({ files }: Patch, { touchesSource }: SourceEdit): string {
  const [first] = files;
  if (!first) return 'changes nothing';
  const verb = files.every(({ kind }) => kind === first.kind) ? VERBS[first.kind] : 'changes';
  const paths = new Set(files.map(({ oldPath, path }) => (verb === 'renames' || verb === 'copies' ? oldPath : path)));
  const names = listOf(
    [...paths].map((path) => `\`${readable(path.slice(path.lastIndexOf('/') + 1))}\``),
    2,
  );
  const isOnlyText = files.every(({ kind, hunks }) => hunks.length > 0 && (kind === 'add' || kind === 'modify'));
  return `${verb} ${names}${isOnlyText && !touchesSource ? ', but no source code' : ''}`;
}
