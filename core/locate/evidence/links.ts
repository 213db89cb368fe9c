import type { Document } from '../index/document';
import { KIND, LOW_BITS, scanTerms, wordTermsOf } from '../index/terms';
import type { IndexedFile } from '../index/snapshot';
import { Matches } from './matches';
import type { PathFinder } from './mentions';
import type { Passage } from './passages';

const IMPORT =
  /^[ \t]*(?:from ([\w.]+) import|import (?:static )?([\w.]+)|(?:pub )?(?:use|using) ([\w:.\\]+)|(?:#\s*include|require(?:_relative)?) ["'<]([^"'>\n]+)|(?:import )?(?:\w+ )?"([\w.-]+\/[\w./-]+)"$)|(?:\bfrom |\brequire\()['"]([^'"\n]+)['"]/gm;
const MOST_IMPORTS = 200;
const PASSAGES_FOLLOWED = 3;

/** A file that matches the issue well, and from which the search goes one step on. */
export interface Seed {
  index: number;
  weight: number;
  bytes: Buffer;
  passages: readonly Passage[];
}

/** Scores for all files, and for each the seed that gave it most. */
export class Lead {
  readonly scores: Float32Array;
  readonly from = new Map<number, { seed: number; amount: number }>();

  constructor(fileCount: number) {
    this.scores = new Float32Array(fileCount);
  }

  add(file: number, seed: number, amount: number): void {
    if (file === seed || amount <= 0) return;
    this.scores[file] = (this.scores[file] ?? 0) + amount;
    if (amount > (this.from.get(file)?.amount ?? 0)) this.from.set(file, { seed, amount });
  }

  addAll(scores: Float32Array, { index, weight }: Seed): void {
    for (let file = 0; file < scores.length; file++) {
      const score = scores[file] ?? 0;
      if (score > 0) this.add(file, index, weight * Math.log1p(score));
    }
  }
}

/** Goes by the end of the imported path, which serves for every language. */
export function importedBy(seeds: readonly Seed[], files: readonly IndexedFile[], finder: PathFinder): Lead {
  const lead = new Lead(files.length);
  for (const { index, weight, bytes } of seeds) {
    const targets = importsIn(bytes, files[index], finder);
    for (const target of targets) lead.add(target, index, weight / Math.sqrt(targets.size));
  }
  return lead;
}

const knownImports = new WeakMap<PathFinder, WeakMap<Document, { path: string; targets: Set<number> }>>();

/** The files that a file imports. */
export function importsIn(bytes: Buffer, file: IndexedFile | undefined, finder: PathFinder): ReadonlySet<number> {
  const targets = new Set<number>();
  if (!file) return targets;
  const known = knownImports.get(finder) ?? new WeakMap<Document, { path: string; targets: Set<number> }>();
  const { path: own } = file.facts;
  const kept = known.get(file.document);
  if (kept?.path === own) return kept.targets;
  knownImports.set(finder, known.set(file.document, { path: own, targets }));

  const folder = own.toLowerCase().split('/').slice(0, -1);
  for (const match of [...bytes.toString('latin1').matchAll(IMPORT)].slice(0, MOST_IMPORTS)) {
    const written = match.slice(1).find(Boolean) ?? '';
    const steps = written
      .toLowerCase()
      .replace(/\.(h\w*|[cm]?[jt]sx?|rb)$/, '')
      .split(/[./:\\]+/)
      .filter(Boolean);
    const isSibling = /^\.[\w/]/.test(written);
    // The last step may be a name within the module.
    const [found = []] = [steps, steps.slice(0, -1)]
      .map((path) => finder.find(isSibling ? [...folder, ...path] : path, ({ kind }) => kind === 'code')[0])
      .filter(({ length }) => length > 0);
    if (found.length <= 2) for (const target of found) targets.add(target);
  }
  return targets;
}

/** The names that a seed's best passages use. */
export function namesUsedBy({ bytes, passages }: Seed): Set<number> {
  const names = new Set<number>();
  for (const { start, end } of passages.slice(0, PASSAGES_FOLLOWED))
    scanTerms(bytes.subarray(start, end), 'full', (term) => (term & LOW_BITS) === KIND.name && names.add(term));
  return names;
}

/** Looks through the code alone. */
export function matchesInCode(terms: readonly number[], files: readonly IndexedFile[]): Matches {
  const none = new Int32Array(1);
  return new Matches(
    terms,
    files.map(({ facts, document }) => (facts.kind === 'code' ? document : none)),
  );
}

/** The files that define what the seeds' best passages use. */
export function calledBy(groups: readonly (readonly Seed[])[], files: readonly IndexedFile[]): Lead[] {
  const used = new Map(groups.flat().map((seed) => [seed, namesUsedBy(seed)]));
  const names = [...new Set([...used.values()].flatMap((set) => [...set]))];
  const matches = matchesInCode(names, files);
  return groups.map((seeds) => {
    const lead = new Lead(files.length);
    for (const seed of seeds) {
      const own = new Set(matches.placesIn(seed.index));
      const weights = Float32Array.from(names, (name, place) => Number(used.get(seed)?.has(name) && !own.has(place)));
      lead.addAll(matches.shared(weights), seed);
    }
    return lead;
  });
}

/** `test_cart.py` and `cart/tests.py` point at `cart.py`. */
export function namedLike(tests: readonly Seed[], files: readonly IndexedFile[], candidates: readonly number[]): Lead {
  const lead = new Lead(files.length);
  const wordsAtEnd = (index: number, steps: number): readonly number[] =>
    wordTermsOf(
      files[index]?.facts.path
        .replace(/\.\w+$/, '')
        .split('/')
        .slice(-steps)
        .join(' ') ?? '',
    );
  for (const file of candidates) {
    const own = wordsAtEnd(file, files[file]?.facts.isFolderEntry ? 2 : 1);
    const withFolders = wordsAtEnd(file, 3);
    for (const { index, weight } of tests) {
      const theirs = wordsAtEnd(index, 3);
      const shareOf = (words: readonly number[]): number =>
        words.filter((word) => theirs.includes(word)).length / (words.length || 1);
      lead.add(file, index, weight * (shareOf(own) ** 2 + shareOf(withFolders) / 2));
    }
  }
  return lead;
}
