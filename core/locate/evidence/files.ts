import type { IndexedFile } from '../index/snapshot';
import type { FileSignals } from '../features';
import type { Addition } from '../reweigh';
import { detailOf } from './detail';
import { calledBy, importedBy, importsIn, namedLike, namesUsedBy, type Lead, type Seed } from './links';
import { topOf } from './matches';
import type { Mention } from './mentions';
import { ownSignals } from './naming';
import { namedPassages, passagesOf, type Passage } from './passages';
import { Reader, type Quotation, type Reading } from './reading';
import { relativesOf } from './relatives';
import type { Survey } from './survey';

const READ = { byIndex: 32, byLinks: 8, byKin: 14, byRunning: 12, tests: 4, others: 3, seeds: 4 };

export interface FileEvidence {
  index: number;
  file: IndexedFile;
  isCode: boolean;
  signals: FileSignals;
  reading: Reading;
  quotation: Quotation;
  mention?: Mention;
  /** What running the example says of it. */
  trace: Addition;
  /** The files through which this one was reached. */
  leads: { caller?: number; importer?: number; test?: number; partner?: number } & Partial<
    Record<'base' | 'alike' | 'exporter', number>
  >;
}

/** What the functions of every file are judged by. */
export interface Context {
  survey: Survey;
  reader: Reader;
  /** The names that the best passages of the best files use, and those of the best tests. */
  uses: Record<'code' | 'tests', { index: number; weight: number; names: ReadonlySet<number> }[]>;
}

interface Read {
  reading: Reading;
  passages: Passage[];
}

/** Reads the most promising files closely, and those that they and the matching tests lead to. */
export async function examineFiles(survey: Survey): Promise<{ evidence: FileEvidence[]; context: Context }> {
  const { files, rough, scores, isCode, query, past, traces } = survey;
  const reader = new Reader(query, survey.weights, survey.matches.rarities);
  const readAll = async (indexes: readonly number[]): Promise<Map<number, Read>> => {
    const chosen = indexes.flatMap((index) => files[index] ?? []);
    const readings = (await survey.view.read(chosen)).map((content, at) => reader.read(chosen[at]?.id ?? '', content));
    const read = new Map<number, Read>();
    for (const [at, reading] of readings.entries()) {
      const [index, file] = [indexes[at], chosen[at]];
      if (index !== undefined && file) read.set(index, { reading, passages: passagesOf(reader, reading, file) });
    }
    return read;
  };
  const isTest = (index: number): boolean => !isCode(index) && files[index]?.facts.kind === 'test';
  const testScores = scores.all.map((score, index) => score + (scores.title[index] ?? 0) + (scores.pairs[index] ?? 0));
  const code = topOf(rough, READ.byIndex, isCode);
  const tests = topOf(testScores, READ.tests, isTest);
  const others = topOf(rough, READ.others, (index) => !isCode(index) && !isTest(index));
  const read = await readAll([...code, ...tests, ...others]);

  const seedsOf = (indexes: readonly number[], by: Float32Array): Seed[] =>
    indexes.slice(0, READ.seeds).flatMap((index) => {
      const { reading, passages = [] } = read.get(index) ?? {};
      const weight = ((by[index] ?? 0) / (by[indexes[0] ?? 0] ?? 1)) ** 3;
      return reading ? [{ index, weight, bytes: reading.bytes, passages }] : [];
    });
  const [codeSeeds, testSeeds] = [seedsOf(code, rough), seedsOf(tests, testScores)];
  const [called, calledInTests] = calledBy([codeSeeds, testSeeds], files) as [Lead, Lead];
  const imported = importedBy(codeSeeds, files, survey.finder);
  const importedInTests = importedBy(testSeeds, files, survey.finder);
  const weightsOf = (seeds: Seed[]): Map<number, number> => new Map(seeds.map(({ index, weight }) => [index, weight]));
  const [changedWith, partners] = past.changedWith(weightsOf(codeSeeds));
  const [changedWithTests, testPartners] = past.changedWith(weightsOf(testSeeds));
  const reach = rough.map((score, index) => {
    const at = (values: Float32Array): number => values[index] ?? 0;
    const links =
      at(called.scores) / 2 + at(calledInTests.scores) / 3 + at(imported.scores) + at(importedInTests.scores);
    return score + links + 2 * (at(changedWith) + at(changedWithTests));
  });
  const isUnread = (index: number): boolean => isCode(index) && !read.has(index);
  const reached = topOf(reach, READ.byLinks, isUnread);
  for (const [index, entry] of await readAll(reached)) read.set(index, entry);

  const close = closenessOf(read, survey, reader);
  const best = seedsOf(topOf(close, READ.seeds, isCode), close);
  const kin = relativesOf(best, survey);
  const [changedWithBest, bestPartners] = past.changedWith(weightsOf(best));
  const followsBest = past.following(weightsOf(best));
  const [changedWithDocs] = past.changedWith(weightsOf(seedsOf(others, rough)));
  const importedByBest = importedBy(best, files, survey.finder);
  const ties = [
    ...Object.values(kin).map(({ scores: own }: Lead) => own),
    ...[changedWithBest, changedWithBest, followsBest, scores.cited, importedByBest.scores],
  ];
  const mostAssociated = scores.associated[topOf(scores.associated, 1, isCode)[0] ?? -1] ?? 1;
  const kinship = reach.map(
    (score, index) =>
      score +
      (scores.associated[index] ?? 0) / mostAssociated +
      2 * ties.reduce((sum, own) => sum + (own[index] ?? 0), 0),
  );
  for (const [index, entry] of await readAll(topOf(kinship, READ.byKin, isUnread))) read.set(index, entry);
  const executed = reach.map((score, index) => score * traces.of(files[index]?.facts.path ?? '').weight);
  for (const [index, entry] of await readAll(topOf(executed, READ.byRunning, isUnread))) read.set(index, entry);
  const testedByName = namedLike(testSeeds, files, [...read.keys()]);
  const folderOf = (index: number): string => files[index]?.facts.folder ?? '';

  const evidence = [...read].flatMap(([index, { reading, passages }]): FileEvidence[] => {
    const file = files[index];
    if (!file) return [];
    const at = (values: Float32Array): number => values[index] ?? 0;
    const imports = importsIn(reading.bytes, file, survey.finder);
    const ofBest = (holds: (seed: number) => boolean): number =>
      best.reduce((sum, seed) => sum + (seed.index !== index && holds(seed.index) ? seed.weight : 0), 0);
    const top = (channel: 'all' | 'title' | 'code' | 'pairs' | 'names' | 'quoted'): number =>
      passages.reduce((most, passage) => Math.max(most, passage[channel]), 0);
    const quotation = reader.quotation(reading, 0, reading.bytes.length);
    const mention = survey.mentions.get(index);
    const indexed = Object.entries(scores).map(([name, values]) => [name, at(values)]);
    const found = {
      rough: at(rough),
      passage: top('all'),
      topPassages: passages.slice(0, 4).reduce((sum, { all }) => sum + all, 0),
      passageTitle: top('title'),
      passageCode: top('code'),
      passagePairs: top('pairs'),
      passageUses: top('names'),
      passageQuoted: top('quoted'),
      quotation: quotation.worth,
      raisesQuotation: quotation.isRaised ? quotation.worth : 0,
      called: at(called.scores),
      imported: at(imported.scores),
      calledInTests: at(calledInTests.scores),
      importedInTests: at(importedInTests.scores),
      testedByName: at(testedByName.scores),
      changedWith: at(changedWith),
      changedWithTests: at(changedWithTests),
      mostSimilar: at(survey.precedents.mostSimilar),
      similarForChurn: at(scores.similar) / Math.sqrt(1 + at(past.churn)),
      neighbours: code.reduce(
        (sum, other, rank) => sum + Number(other !== index && folderOf(other) === folderOf(index)) / (1 + rank),
        0,
      ),
      definitions: Math.log1p(passages.length),
      hasHistory: Number(survey.view.commits.length > 1),
      close: at(close),
      implementsAlike: at(kin.alike.scores),
      usesBest: at(kin.users.scores),
      isBase: at(kin.bases.scores),
      isTwin: at(kin.twins.scores),
      passesOn: at(kin.exporters.scores),
      importsBest: ofBest((seed) => imports.has(seed)),
      importedByBest: at(importedByBest.scores),
      sharesFolder: ofBest((seed) => folderOf(seed) === folderOf(index)),
      changedWithBest: at(changedWithBest),
      followsBest: at(followsBest),
      changedWithDocs: at(changedWithDocs),
    };
    const fromIndex = Object.fromEntries(indexed) as Record<keyof typeof scores, number>;
    const signals: FileSignals = Object.assign(
      found,
      fromIndex,
      namedPassages(passages, query),
      Object.assign(ownSignals(file, mention, survey, index), detailOf(index, reading, passages, survey)),
    );
    const test = (importedInTests.from.get(index) ?? calledInTests.from.get(index))?.seed ?? testPartners.get(index);
    const leads = {
      caller: called.from.get(index)?.seed,
      importer: imported.from.get(index)?.seed,
      partner: partners.get(index) ?? bestPartners.get(index),
      base: kin.bases.from.get(index)?.seed,
      alike: kin.alike.from.get(index)?.seed,
      exporter: kin.exporters.from.get(index)?.seed,
      test,
    };
    const trace = traces.of(file.facts.path);
    return [{ index, file, isCode: isCode(index), signals, reading, quotation, mention, trace, leads }];
  });
  const usesOf = (seeds: Seed[]): Context['uses']['code'] =>
    seeds.map((seed) => ({ index: seed.index, weight: seed.weight, names: namesUsedBy(seed) }));
  return { evidence, context: { survey, reader, uses: { code: usesOf(best), tests: usesOf(testSeeds) } } };
}

/** The rough order, mended by what reading the files showed. */
function closenessOf(read: ReadonlyMap<number, Read>, { rough, scores, isCode }: Survey, reader: Reader): Float32Array {
  const code = [...read].filter(([index]) => isCode(index));
  const close = new Float32Array(rough.length);
  const add = (weight: number, valueOf: (index: number, own: Read) => number, least = 1e-6): void => {
    const values = code.map(([index, own]) => valueOf(index, own));
    const most = Math.max(least, ...values);
    code.forEach(([index], at) => (close[index] = (close[index] ?? 0) + (weight * (values[at] ?? 0)) / most));
  };
  add(1, (index) => rough[index] ?? 0);
  add(0.35, (_, { passages }) => passages[0]?.all ?? 0);
  add(0.15, (index) => scores.associated[index] ?? 0);
  add(0.15, (_, { reading }) => reader.quotation(reading, 0, reading.bytes.length).worth, 6);
  return close;
}
