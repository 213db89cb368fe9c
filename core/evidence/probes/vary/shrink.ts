import type { Dialect } from './dialects';
import { isFraction, isWord, numberLiteral, numberValue, piecesOf, stringLiteral, stringValue } from './literals';
import { expressionOf, sitesOf, type Program, type Site } from './statements';
import { removing, replacing, type Edit } from './steps';
import { argumentListOf, argumentsOf, isLiteral, isVariable, operandText, valueOf, type Term } from './terms';

const MOST_ITEMS = 12;

function shorterStrings(value: string): string[] {
  const pieces = piecesOf(value);
  const lines = value.split('\n');
  const cuts = pieces.slice(0, 4 * MOST_ITEMS).flatMap((piece, index) => {
    // A word goes with one of the marks beside it, so that what is left has the same shape.
    if (!isWord(piece) || pieces.length < 3) return [];
    return [pieces.toSpliced(index, 2), pieces.toSpliced(Math.max(0, index - 1), 2)].map((rest) => rest.join(''));
  });
  const half = pieces.length >> 1;
  const halves = pieces.length > 8 ? [pieces.slice(0, half).join(''), pieces.slice(half).join('')] : [];
  const fewerLines =
    lines.length > 1 ? lines.slice(0, MOST_ITEMS).map((_, index) => lines.toSpliced(index, 1).join('\n')) : [];
  return [...halves, ...fewerLines, ...cuts];
}

function fewerItems(site: Site, least: number): Edit[] {
  const { length } = site.term.parts;
  const halves = length > 3 ? [removing(site, 0, length >> 1), removing(site, length >> 1, length)] : [];
  return length > least
    ? [...halves, ...site.term.parts.slice(0, MOST_ITEMS).map((_, index) => removing(site, index))]
    : [];
}

function simpler(site: Site, dialect: Dialect): Edit[] {
  const { at, term } = site;
  const to = (texts: readonly string[]): Edit[] => texts.map((text) => replacing(site, text));
  const inPlace = (inner: Term): string =>
    /^(operation|unary|member)$/.test(term.parent?.kind ?? '') ? operandText(inner) : inner.text;
  switch (term.kind) {
    case 'string':
      return to(shorterStrings(stringValue(term.text)).map((value) => stringLiteral(value, term.text)));
    case 'number': {
      const value = numberValue(term.text);
      if (value === undefined || term.text.length < 4) return [];
      const rounder = [Math.sign(value), Math.trunc(value), Number(value.toFixed(1)), Number(value.toFixed(3))];
      return to(rounder.map((one) => numberLiteral(one, isFraction(term.text))));
    }
    case 'list':
    case 'map':
      return fewerItems(site, term.kind === 'list' ? 1 : 0);
    case 'operation':
    case 'unary':
      return to(term.parts.filter((part) => term.parent ?? !isLiteral(part)).map(inPlace));
    case 'call': {
      const [list, passed] = [argumentListOf(term), argumentsOf(term)];
      const optional = passed.flatMap(({ kind }, index) =>
        list && !dialect.isTyped && (kind === 'entry' || (index > 0 && index === passed.length - 1))
          ? removing({ at, term: list }, index)
          : [],
      );
      const receiver = term.parts[0]?.kind === 'member' ? term.parts[0].parts.slice(0, 1) : [];
      const inner = [...passed.map(valueOf), ...receiver].filter(
        ({ kind }) => /^(call|operation)$/.test(kind) || (kind === 'name' && term.parent && receiver.length === 0),
      );
      return [...optional, ...to(inner.map(inPlace))];
    }
    default:
      return [];
  }
}

/** Ways to make a script simpler, each as the edits that it takes. What they leave unused is still to be sliced away. */
export function simplifications(program: Program, dialect: Dialect): Edit[][] {
  const { all } = program;
  const sites = sitesOf(program);
  const dropping = (at: number): Edit => ({ at, start: 0, end: all[at]?.text.length ?? 0, text: '' });
  const usesOf = (name: string, after: number): Site[] =>
    sites.filter(({ at, term }) => at > after && term.text === name && isVariable(term));

  const earlier = all.slice(0, -1);
  const idle = earlier.flatMap(({ binds, isOpen }, at) =>
    isOpen || [...binds].every((name) => usesOf(name, at).length === 0) ? at : [],
  );
  const effects = idle.filter((at) => !all[at]?.isImport);
  const inlined = earlier.flatMap((statement, at) => {
    const [[name], value] = [statement.binds, expressionOf(statement)];
    if (name === undefined || !value || statement.isImport) return [];
    const uses = usesOf(name, at);
    const isRebound = all
      .slice(at + 1)
      .some(({ binds }) => binds.has(name) || [...statement.uses].some((used) => binds.has(used)));
    if (
      isRebound ||
      uses.length === 0 ||
      (uses.length > 1 && !isLiteral(value)) ||
      uses.some(({ term }) => term.type.startsWith('shorthand'))
    )
      return [];
    const textAt = ({ parent }: Term): string =>
      /^(operation|unary|member|index|call)$/.test(parent?.kind ?? '') ? operandText(value) : value.text;
    return [[dropping(at), ...uses.map((use) => replacing(use, textAt(use.term)))]];
  });
  return [
    [],
    effects.map(dropping),
    ...idle.map((at) => [dropping(at)]),
    ...inlined,
    ...sites.flatMap((site) => simpler(site, dialect)).map((edit) => [edit]),
  ];
}
