import type { IndexedFile } from '../index/snapshot';
import type { FileSignals } from '../features';
import type { Addition } from '../reweigh';
import { calledBy, importedBy, namedLike, type Lead, type Seed } from './links';
import { topOf } from './matches';
import type { Mention } from './mentions';
import { ownSignals } from './naming';
import { namedPassages, passagesOf, type Passage } from './passages';
import { Reader, type Quotation, type Reading } from './reading';
import type { Survey } from './survey';

const READ = { byIndex: 32, byLinks: 8, byRunning: 12, tests: 4, others: 3, seeds: 4 };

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
  leads: { caller?: number; importer?: number; test?: number; partner?: number };
}

interface Read {
  reading: Reading;
  passages: Passage[];
}

/** Reads the most promising files closely, and those that they and the matching tests lead to. */
export async function examineFiles(survey: Survey): Promise<{ evidence: FileEvidence[]; reader: Reader }> {
  const { files, rough, scores, isCode, query, past, traces } = survey;
  const reader = new Reader(query, survey.weights, survey.matches.rarities);
  const readAll = async (indexes: readonly number[]): Promise<Map<number, Read>> => {
    const chosen = indexes.flatMap((index) => files[index] ?? []);
    const readings = (await survey.view.read(chosen)).map((content) => reader.read(content));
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
  const executed = reach.map((score, index) => score * traces.of(files[index]?.facts.path ?? '').weight);
  for (const [index, entry] of await readAll(topOf(executed, READ.byRunning, isUnread))) read.set(index, entry);
  const testedByName = namedLike(testSeeds, files, [...read.keys()]);
  const folderOf = (index: number): string => files[index]?.facts.path.replace(/[^/]*$/, '') ?? '';

  const evidence = [...read].flatMap(([index, { reading, passages }]): FileEvidence[] => {
    const file = files[index];
    if (!file) return [];
    const at = (values: Float32Array): number => values[index] ?? 0;
    const best = (channel: 'all' | 'title' | 'code' | 'pairs' | 'names' | 'quoted'): number =>
      passages.reduce((most, passage) => Math.max(most, passage[channel]), 0);
    const quotation = reader.quotation(reading, 0, reading.bytes.length);
    const mention = survey.mentions.get(index);
    const indexed = Object.entries(scores).map(([name, values]) => [name, at(values)]);
    const found = {
      rough: at(rough),
      passage: best('all'),
      topPassages: passages.slice(0, 4).reduce((sum, { all }) => sum + all, 0),
      passageTitle: best('title'),
      passageCode: best('code'),
      passagePairs: best('pairs'),
      passageUses: best('names'),
      passageQuoted: best('quoted'),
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
    };
    const fromIndex = Object.fromEntries(indexed) as Record<keyof typeof scores, number>;
    const signals: FileSignals = Object.assign(
      found,
      fromIndex,
      namedPassages(passages, query),
      ownSignals(file, mention, survey, index),
    );
    const test = (importedInTests.from.get(index) ?? calledInTests.from.get(index))?.seed ?? testPartners.get(index);
    const leads = {
      caller: called.from.get(index)?.seed,
      importer: imported.from.get(index)?.seed,
      partner: partners.get(index),
      test,
    };
    const trace = traces.of(file.facts.path);
    return [{ index, file, isCode: isCode(index), signals, reading, quotation, mention, trace, leads }];
  });
  return { evidence, reader };
}
