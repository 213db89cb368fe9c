import { topOf } from './evidence/matches';
import { Reader } from './evidence/reading';
import type { Survey } from './evidence/survey';
import type { CodeIndex } from './index/code-index';
import type { Localization, RankedLocation } from './localization';

const FILES = 10;
const LOCATIONS = 30;
const REASONS = ['BM25'];

/** Plain BM25 over the files of code, and over the functions of the best. `probability` is the share of the best score. */
export async function rankByBm25(survey: Survey, index: CodeIndex): Promise<Localization> {
  const { weights, matches, view } = survey;
  const scores = matches.bm25(weights.plain);
  const top = topOf(scores, FILES, survey.isCode).flatMap((at) => {
    const file = view.files[at];
    return file ? [{ file, score: scores[at] ?? 0 }] : [];
  });
  const reader = new Reader(survey.query, { ...weights, all: weights.plain }, matches.rarities);
  const readings = (await view.read(top.map(({ file }) => file))).map((content, at) =>
    reader.read(top[at]?.file.id ?? '', content),
  );
  const found: RankedLocation[] = [];
  for (const [at, { file }] of top.entries()) {
    const reading = readings[at];
    if (!reading) continue;
    for (const symbol of (await index.symbols(file, reading.bytes)) ?? []) {
      const probability = reader.score(reading, ...reading.spanOf(symbol.line, symbol.end_line)).all;
      found.push({ file: file.facts.path, ...symbol, probability, reasons: REASONS });
    }
  }
  const best = (list: RankedLocation[]): RankedLocation[] =>
    list
      .sort((first, second) => second.probability - first.probability)
      .slice(0, LOCATIONS)
      .map((location) => ({ ...location, probability: location.probability / (list[0]?.probability ?? 1) || 0 }));
  const files = top.map(({ file, score }) => ({
    file: file.facts.path,
    probability: score / (top[0]?.score ?? 1),
    reasons: REASONS,
  }));
  const locations = best(found.filter(({ function_name: name }) => name));
  const { file, class_name, function_name } = {
    ...(locations.find((location) => location.file === files[0]?.file) ?? files[0]),
  } as Partial<RankedLocation>;
  const confident = file === undefined ? [] : [{ file, class_name, function_name }];
  return {
    files,
    classes: best(found.filter(({ function_name: name }) => !name)),
    locations,
    confident,
    notes: view.notes,
  };
}
