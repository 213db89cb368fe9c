import { listOf } from '../support/text';
import { confidentSet } from './confident';
import { examineFiles, type FileEvidence } from './evidence/files';
import { examineFunctions, type FunctionEvidence } from './evidence/functions';
import { heldKeys } from './evidence/keys';
import type { Survey } from './evidence/survey';
import { featuresOf, FILE_LAYOUT, FUNCTION_LAYOUT, type RankerLevel } from './features';
import { handicapOf } from './handicap';
import type { CodeIndex } from './index/code-index';
import type { Localization, RankedLocation } from './localization';
import { fileReasons, functionReasons, nameOf } from './reasons';
import { joined, reweighed } from './reweigh';

const SHOWN = { files: 20, locations: 20, classes: 10 };
const FILES_PARSED = 10;

/** Gives log-odds for rows of features. */
export type Scorer = (level: RankerLevel, features: Float32Array) => Promise<Float32Array>;

interface Unit {
  file: FileEvidence;
  unit: FunctionEvidence;
  probability: number;
  /** The reasons of its `Addition`. */
  further: string[];
}

const byProbability = (first: { probability: number }, second: { probability: number }): number =>
  second.probability - first.probability;

export function fileFeatures(candidates: readonly FileEvidence[], all = candidates): Float32Array {
  const rivals = all.filter(({ isCode }) => isCode);
  const signalsOf = (list: readonly FileEvidence[]): FileEvidence['signals'][] => list.map(({ signals }) => signals);
  return featuresOf(FILE_LAYOUT, signalsOf(candidates), signalsOf(rivals.length > 0 ? rivals : all));
}

export function functionFeatures(units: readonly FunctionEvidence[]): Float32Array {
  return featuresOf(
    FUNCTION_LAYOUT,
    units.map(({ signals }) => signals),
  );
}

/** A function is as likely as its file, times its own chance within that file. */
export async function rankLocations(survey: Survey, index: CodeIndex, score: Scorer): Promise<Localization> {
  const { evidence, context } = await examineFiles(survey);
  const code = evidence.filter(({ isCode }) => isCode);
  const rest = evidence.filter(({ isCode }) => !isCode);
  // The model looks at the whole list, so the files that it was not trained on must not sway the others.
  const codeOdds = await score('files', fileFeatures(code));
  const restOdds = (await score('files', fileFeatures([...rest, ...code]))).subarray(0, rest.length);
  const odds = [...codeOdds, ...restOdds];
  const all = [...code, ...rest];
  const keys = heldKeys(
    survey.query.keys,
    code.map(({ reading }) => reading.bytes),
  );
  const added = all.map(({ trace }, at) => joined(keys[at], trace));
  const chances = reweighed(
    all.map((file, at) => (odds[at] ?? 0) - handicapOf(file, code, survey)),
    added,
  );
  const files = all
    .map((file, at) => {
      const reasons = fileReasons(file, survey, added[at]?.reasons ?? []);
      return { file, probability: chances[at] ?? 0, reasons };
    })
    .filter(({ reasons }) => reasons.length > 0)
    .sort(byProbability);

  const units: Unit[] = [];
  const unparsed: string[] = [];
  for (const [rank, entry] of files.entries()) {
    const functions = units.filter(({ unit }) => unit.symbol.function_name).sort(byProbability);
    // No function is likelier than its file, so a file below the last one shown has nothing to add.
    const lastShown = functions[SHOWN.locations - 1]?.probability;
    if (lastShown !== undefined && (rank >= FILES_PARSED || entry.probability < lastShown)) break;
    const { file } = entry;
    const symbols = await index.symbols(file.file, file.reading.bytes);
    if (!symbols) unparsed.push(file.file.facts.path);
    const found = examineFunctions(file, symbols ?? [], context);
    const held = heldKeys(
      survey.query.keys,
      found.map(({ span }) => file.reading.bytes.subarray(...span)),
    );
    const { path } = file.file.facts;
    const own = found.map(({ symbol }, at) =>
      joined(held[at], symbol.function_name ? survey.traces.of(path, symbol) : undefined),
    );
    const within = reweighed([...(await score('functions', functionFeatures(found)))], own);
    for (const [at, unit] of found.entries())
      units.push({ file, unit, probability: entry.probability * (within[at] ?? 0), further: own[at]?.reasons ?? [] });
  }
  units.sort(byProbability);

  const shown = ({ file, unit, probability, further }: Unit): RankedLocation => ({
    file: file.file.facts.path,
    ...unit.symbol,
    probability,
    reasons: functionReasons(unit, file.reading, survey, further),
  });
  const ranked = {
    files: files.slice(0, SHOWN.files).map(({ file, ...shownOf }) => ({ file: file.file.facts.path, ...shownOf })),
    classes: classesOf(units, new Map(files.map(({ file, probability }) => [file, probability])), shown),
    locations: distinct(units.filter(({ unit }) => unit.symbol.function_name))
      .slice(0, SHOWN.locations)
      .map(shown),
  };
  const notes = unparsed.length > 0 ? [`The functions of ${listOf(unparsed)} are missing, as parsing failed.`] : [];
  return { ...ranked, confident: confidentSet(ranked), notes: [...survey.view.notes, ...notes] };
}

/** Overloads, and a property's getter and setter, have one name. */
function distinct(units: readonly Unit[]): Unit[] {
  const seen = new Set<string>();
  return units.filter(({ file, unit }) => seen.size < seen.add(`${file.index} ${nameOf(unit.symbol)}`).size);
}

/** A class is changed if any of its members is. `units` are best first. */
function classesOf(
  units: readonly Unit[],
  files: ReadonlyMap<FileEvidence, number>,
  shown: (unit: Unit) => RankedLocation,
): RankedLocation[] {
  const classes = new Map<string, { best: Unit; own?: Unit; probability: number }>();
  for (const member of units) {
    const { class_name: owner, function_name: name } = member.unit.symbol;
    if (owner === undefined) continue;
    const key = `${member.file.index} ${owner}`;
    const entry = classes.get(key) ?? { best: member, probability: 0 };
    entry.probability += member.probability * (1 - entry.probability / (files.get(member.file) ?? 1));
    if (name === undefined) entry.own ??= member;
    classes.set(key, entry);
  }
  return [...classes.values()]
    .sort(byProbability)
    .slice(0, SHOWN.classes)
    .map(({ best, own = best, probability }) => {
      const { file, class_name, line, end_line, reasons } = shown(own);
      const holds = best.unit.symbol.function_name ? [`holds \`${best.unit.symbol.function_name}\``] : [];
      return { file, class_name, line, end_line, probability, reasons: [...holds, ...reasons] };
    });
}
