import { KIND, termOfName } from '../index/terms';
import { Lead, matchesInCode, type Seed } from './links';
import type { Survey } from './survey';

const PASSAGES_FOLLOWED = 4;
const LINEAGE =
  /^[ \t]*(?:(?:export|default|public|abstract|final|static) )*(?:(?:class|interface|struct) (\w+)(?:<[^>\n]*>)? ?(?:\(|: |extends |implements )([^{)\n]{1,200})|impl(?:<[^>\n]*>)? (\w+)(?:<[^>\n]*>)? for (\w+))/gm;
const PASSES_ON = /(^|\/)((__init__|index|mod|lib|prelude)\.\w+)$/;

/** The files that a fix to the best files tends to take along, or that hold the cause behind them. */
export interface Relatives {
  /** Other implementations of the same interface: they define the names that the best passages define. */
  alike: Lead;
  /** They use those names. */
  users: Lead;
  /** They define what the best files' classes extend or implement. */
  bases: Lead;
  /** Of the same name, as a header and its source are. */
  twins: Lead;
  /** The entry of a package above a best file, which names that file. */
  exporters: Lead;
}

export function relativesOf(seeds: readonly Seed[], { files, query, finder }: Survey): Relatives {
  const sought = seeds.map((seed) => {
    const names = seed.passages.slice(0, PASSAGES_FOLLOWED).filter(({ name }) => name.length > 3);
    const byRank = (kind: number): [number, number][] =>
      names.map(({ name }, rank) => [termOfName(name, kind), 1 / (1 + rank)]);
    const bases = [...seed.bytes.toString('latin1').matchAll(LINEAGE)].flatMap(([, heir, list, trait, type]) =>
      ((list ?? trait)?.match(/\b[A-Z]\w+/g) ?? []).map((name): [number, number] => [
        termOfName(name),
        query.identifiers.has(heir ?? type ?? '') ? 1 : 0.1,
      ]),
    );
    const alike = new Map(byRank(KIND.name));
    return { seed, alike, users: new Map(byRank(KIND.compound)), bases: new Map(bases.sort((a, b) => a[1] - b[1])) };
  });
  const terms = [
    ...new Set(sought.flatMap(({ alike, users, bases }) => [...alike.keys(), ...users.keys(), ...bases.keys()])),
  ];
  const matches = matchesInCode(terms, files);
  const leadBy = (way: 'alike' | 'users' | 'bases'): Lead => {
    const lead = new Lead(files.length);
    for (const one of sought)
      lead.addAll(matches.shared(Float32Array.from(terms, (term) => one[way].get(term) ?? 0)), one.seed);
    return lead;
  };

  const [twins, exporters] = [new Lead(files.length), new Lead(files.length)];
  for (const { index, weight } of seeds) {
    const { segments = [], stem = '', path = '' } = files[index]?.facts ?? {};
    const [namesakes] = finder.find([stem], (other) => other.kind === 'code' && other.path !== path);
    for (const twin of namesakes) twins.add(twin, index, weight / namesakes.length);
    const word = termOfName(stem, /[-_]/.test(stem) ? KIND.compound : KIND.word) >> 5;
    const above = [segments.slice(0, -1), segments.slice(0, -2)].flatMap((folder) => [folder, [...folder, 'lib']]);
    for (const entry of above.flatMap((steps) => finder.find(steps, (other) => PASSES_ON.test(other.path))[0])) {
      if (files[entry]?.document.some((held) => held >> 5 === word)) exporters.add(entry, index, weight);
    }
  }
  return { alike: leadBy('alike'), users: leadBy('users'), bases: leadBy('bases'), twins, exporters };
}
