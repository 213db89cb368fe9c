import type { FunctionSignals } from '../features';
import { termOfName, wordTermsOf } from '../index/terms';
import type { CodeSymbol } from '../symbols';
import type { Context, FileEvidence } from './files';
import { tiesOf } from './function-ties';
import { topOf } from './matches';
import type { PlacedFrame } from './mentions';
import { coverageOf } from './passages';
import type { Quotation } from './reading';

const MOST_UNITS = 120;
const SEEDS = 4;
const CONSTRUCTOR = /^(__init__|__new__|constructor|initialize|__construct|new|New\w*)$/;

/** A function, or what a class holds before its first method. */
export interface FunctionEvidence {
  symbol: CodeSymbol;
  signals: FunctionSignals;
  quotation: Quotation;
  frame?: PlacedFrame;
  /** The matching function that calls this one. */
  caller?: CodeSymbol;
  /** In bytes. */
  span: [start: number, end: number];
}

export function examineFunctions(
  file: FileEvidence,
  symbols: readonly CodeSymbol[],
  context: Context,
): FunctionEvidence[] {
  const { reader } = context;
  const { query } = reader;
  const { reading, mention } = file;
  const namesakes = tally(symbols.map(({ function_name: name }) => name));
  const classSizes = tally(symbols.map(({ class_name: name }) => name));
  const strengthOf = (name: string | undefined, where: 'anywhere' | 'title' | 'prose'): number => {
    const term = name === undefined ? undefined : query.termFor(termOfName(name));
    if (!term || (where === 'title' && !term.title) || (where === 'prose' && term.title + term.prose === 0)) return 0;
    return (term.isCodeName ? 1 : 0.4) * (query.identifiers.has(name ?? '') ? 1 : 0.5);
  };

  const all = symbols.map((symbol, index) => {
    const { function_name: name, class_name: owner, line } = symbol;
    const lastLine = name ? symbol.end_line : Math.min(symbol.end_line, (symbols[index + 1]?.line ?? Infinity) - 1);
    const span = reading.spanOf(line, lastLine);
    const score = reader.score(reading, ...span);
    const holdsLine = ({ line: at = 0 }: PlacedFrame): boolean => line <= at && at <= lastLine;
    // The reporter's version is seldom the base, so a frame's name is trusted over its line.
    const frames = (mention?.frames ?? []).filter((frame) => {
      const holders = frame.functionName === undefined ? 0 : (namesakes.get(frame.functionName) ?? 0);
      return holders > 0 ? frame.functionName === name : holdsLine(frame);
    });
    const fit = (frame: PlacedFrame): number => frame.certainty / (holdsLine(frame) ? 1 : (namesakes.get(name) ?? 1));
    const [frame] = frames.sort((first, second) => fit(second) - fit(first) || first.depth - second.depth);
    const named = strengthOf(name, 'anywhere');
    const rough =
      score.all + score.title + 20 * (named + Number(frame !== undefined)) + 5 * strengthOf(owner, 'anywhere');
    return {
      symbol,
      span,
      score,
      frame,
      fit: frame ? fit(frame) : 0,
      named,
      lastLine,
      rough: rough + 1e-6 * (span[1] - span[0] + 1),
    };
  });
  const units = topOf(
    all.map(({ rough }) => rough),
    MOST_UNITS,
  ).flatMap((index) => all[index] ?? []);

  const seeds = units
    .filter(({ symbol }) => symbol.function_name)
    .slice(0, SEEDS)
    .map((seed) => {
      const uses = reading.namesIn(...seed.span);
      return { ...seed, uses, weight: (seed.rough / (units[0]?.rough ?? 1)) ** 2 };
    });
  const classBest = new Map<string | undefined, number>();
  for (const { symbol, score } of units) {
    classBest.set(symbol.class_name, Math.max(score.all, classBest.get(symbol.class_name) ?? 0));
  }

  const ties = tiesOf(units, file, context);
  return units.map(({ symbol, span, score, frame, fit, named, lastLine, rough }, at) => {
    const { function_name: name, class_name: owner } = symbol;
    const [nameWords, ownerWords] = [wordTermsOf(name ?? ''), wordTermsOf(owner ?? '')];
    const others = seeds.filter((seed) => seed.symbol !== symbol);
    const nameTerm = termOfName(name ?? '');
    const callers = name ? others.filter((seed) => seed.symbol.function_name !== name && seed.uses.has(nameTerm)) : [];
    const body = reading.bytes.subarray(...span);
    const callees = others.filter(
      ({ symbol: { function_name: other } }) => other !== name && body.includes(`${other ?? ''}(`),
    );
    const weightOf = (list: typeof seeds): number => list.reduce((sum, { weight }) => sum + weight, 0);
    const quotation = reader.quotation(reading, ...span);
    const own = {
      // A spread would make V8 build this large object the slow way.
      all: score.all,
      title: score.title,
      code: score.code,
      pairs: score.pairs,
      names: score.names,
      quoted: score.quoted,
      rough,
      quotation: quotation.worth,
      raisesQuotation: quotation.isRaised ? quotation.worth : 0,
      firstLines: reader.score(reading, span[0], Math.min(span[1], span[0] + 300)).all,
      classBest: owner ? (classBest.get(owner) ?? 0) : score.all,
      lines: lastLine - symbol.line + 1,
      named,
      namedAlone: named / (namesakes.get(name) ?? 1),
      namedInTitle: strengthOf(name, 'title'),
      namedInProse: strengthOf(name, 'prose'),
      namedAsMember: Number(query.members.has(`${owner ?? file.file.facts.stem}.${name ?? ''}`.toLowerCase())),
      classNamed: strengthOf(owner, 'anywhere'),
      classInTitle: strengthOf(owner, 'title'),
      classInProse: strengthOf(owner, 'prose'),
      nameWords: coverageOf(nameWords, query),
      nameInTitle: coverageOf(nameWords, query, true),
      classWords: coverageOf(ownerWords, query),
      classWordsInTitle: coverageOf(ownerWords, query, true),
      inTrace: frame?.number ? fit : 0,
      innermost: frame?.number ? fit / (1 + frame.depth) : 0,
      lineNamed: frame && !frame.number ? fit : 0,
      called: weightOf(callers),
      calls: weightOf(callees),
      nextToMatch: weightOf(others.filter((seed) => Math.max(seed.span[0] - span[1], span[0] - seed.span[1]) < 200)),
      isClass: Number(!name),
      isMethod: Number(owner !== undefined),
      isConstructor: Number(CONSTRUCTOR.test(name ?? '') || name === owner),
      isPrivate: Number(/^[_#](?!.*__$)/.test(name ?? '')),
      isTest: Number(/^test/i.test(name ?? '')),
      namesakes: Math.log(namesakes.get(name) ?? 1) * Number(name !== undefined),
      classSize: owner ? Math.log(classSizes.get(owner) ?? 1) : 0,
      fileSize: Math.log(symbols.length),
      issueLength: file.signals.issueLength,
      issueAsksForFeature: file.signals.issueAsksForFeature,
    };
    const signals: FunctionSignals = Object.assign(own, ties[at]);
    return { symbol, signals, quotation, frame, caller: callers[0]?.symbol, span };
  });
}

function tally(names: readonly (string | undefined)[]): Map<string | undefined, number> {
  const counts = new Map<string | undefined, number>();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  return counts;
}
