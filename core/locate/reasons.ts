import { excerpt, listOf } from '../support/text';
import type { FileEvidence } from './evidence/files';
import type { FunctionEvidence } from './evidence/functions';
import type { PlacedFrame } from './evidence/mentions';
import type { Quotation, Reading } from './evidence/reading';
import type { Survey } from './evidence/survey';
import { KIND } from './index/terms';
import type { CodeSymbol } from './symbols';

const MOST_REASONS = 3;

type Reason = string | false | undefined;

/** Empty if nothing points to the file. `further` lead. */
export function fileReasons(
  { index, signals, mention, quotation, reading, leads }: FileEvidence,
  survey: Survey,
  further: readonly string[],
): string[] {
  const { query, weights, matches } = survey;
  const pathOf = (other: number | undefined): string => survey.files[other ?? -1]?.facts.path ?? '';
  const defined = matches.placesIn(index).filter((place) => weights.names[place] && (matches.holders[place] ?? 0) < 4);
  const names = wordsFor(defined, survey, weights.names).map((name) => `\`${name}\``);
  const [frame] = (mention?.frames ?? []).toSorted((first, second) => first.depth - second.depth);
  const commit = survey.precedents.witnesses.get(index);
  const pathWords = query.terms.filter(({ term, kind }) => kind === KIND.word && hasTerm(survey, index, term));
  return strongest(
    [
      ...further,
      signals.pathNamed > 0.4 && 'is named in the issue',
      frame && frame.certainty > 0.3 && frameReason(frame),
      quotationReason(quotation),
      names.length > 0 && `defines ${listOf(names.slice(0, 3))}`,
      signals.moduleNamed > 0.4 && `is the module of \`${excerpt(mention?.written ?? '')}\``,
      signals.cited > 0.3 && 'was changed by a commit that the issue refers to',
      signals.stemInTitle > 0.5 && `has ${quotedList(pathWords.map((term) => query.wordOf(term)))} in its path`,
      commit &&
        signals.mostSimilar > 0.5 &&
        `was changed by a similar commit, ${commit.id.slice(0, 8)} "${commit.subject}"`,
      sharedWords(reading, [0, Infinity], survey),
      signals.called > 0.4 && leads.caller !== undefined && `defines a name used in ${pathOf(leads.caller)}`,
      leads.test !== undefined && `goes with the matching test ${pathOf(leads.test)}`,
      Math.max(signals.changedWith, signals.changedWithBest) > 0.15 && `often changes with ${pathOf(leads.partner)}`,
      signals.isBase > 0.3 && `defines what a class of ${pathOf(leads.base)} builds on`,
      signals.implementsAlike > 0.3 && `defines the same names as ${pathOf(leads.alike)}`,
      signals.passesOn > 0.5 && `passes on the names of ${pathOf(leads.exporter)}`,
      leads.importer !== undefined && `is imported by ${pathOf(leads.importer)}`,
    ],
    signals.pathWords > 0 && 'has words of the issue in its path',
  );
}

export function functionReasons(
  unit: FunctionEvidence,
  reading: Reading,
  survey: Survey,
  further: readonly string[],
): string[] {
  const { signals, frame, quotation, caller, symbol } = unit;
  const isNamed = (symbol.function_name ? signals.named : signals.classNamed) >= 1;
  return strongest(
    [
      ...further,
      frame && frameReason(frame),
      quotationReason(quotation),
      isNamed && 'is named in the issue',
      symbol.function_name &&
        signals.classNamed >= 1 &&
        `belongs to \`${symbol.class_name ?? ''}\`, which the issue names`,
      sharedWords(reading, unit.span, survey),
      caller && `is called by \`${nameOf(caller)}\``,
    ],
    'is in a likely file',
  );
}

export function nameOf({ class_name: owner, function_name: name }: Partial<CodeSymbol>): string {
  return [owner, name].filter(Boolean).join('.');
}

function strongest(reasons: readonly Reason[], otherwise: Reason): string[] {
  const given = reasons.flatMap((reason) => (reason ? [reason] : []));
  return given.length > 0 || !otherwise ? given.slice(0, MOST_REASONS) : [otherwise];
}

function frameReason({ number, line }: PlacedFrame): string {
  return number === undefined ? `the issue points at line ${line ?? 1}` : `frame ${number} of the traceback`;
}

function quotationReason({ worth, isRaised, text }: Quotation): Reason {
  if (isRaised && worth >= 1) return `raises the quoted message "${excerpt(text)}"`;
  return worth >= 3 && `holds the quoted text "${excerpt(text)}"`;
}

function hasTerm({ files }: Survey, index: number, term: number): boolean {
  return files[index]?.facts.document.subarray(1).some((entry) => entry >> 5 === term >> 5) ?? false;
}

function sharedWords({ places, offsets }: Reading, [start, end]: [number, number], survey: Survey): Reason {
  const inside = places.filter((_, at) => (offsets[at] ?? 0) >= start && (offsets[at] ?? 0) < end);
  const words = wordsFor(inside, survey, survey.weights.all);
  return words.length > 0 && `shares ${quotedList(words)} with the issue`;
}

/** The issue's own words for some terms, the most telling first. A part of a name already given is left out. */
function wordsFor(places: readonly number[], { query, matches }: Survey, weights: Float32Array): string[] {
  const worth = (place: number): number => (weights[place] ?? 0) * (matches.rarities[place] ?? 0);
  const best = [...new Set(places)].filter(worth).sort((first, second) => worth(second) - worth(first));
  const words = [
    ...new Set(
      best.slice(0, 8).flatMap((place) => query.terms.slice(place, place + 1).map((term) => query.wordOf(term))),
    ),
  ];
  return words.filter(
    (word) =>
      word && !words.some((other) => other.length > word.length && other.toLowerCase().includes(word.toLowerCase())),
  );
}

function quotedList(words: readonly string[]): string {
  return listOf(words.slice(0, 3).map((word) => `"${word}"`));
}
