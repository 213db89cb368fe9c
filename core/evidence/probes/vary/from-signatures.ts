import type { Script } from '../script';
import type { Callable } from './callables';
import type { Dialect } from './dialects';
import type { Library } from './library';
import { filled } from './literals';
import type { Naming } from './naming';
import { samplesOf } from './samples';
import type { Offer } from './steps';
import { likelyType, shapesOf } from './types';
import { usesOf } from './vary-sides';

const MOST_CALLS = 40;
const CALLS_OF_A_FUNCTION = 5;

interface Call {
  needs: string[];
  /** Variables that it reads. */
  before: string[];
  text: string;
}

/** The texts and numbers that an issue mentions. */
function literalsIn(issue: string): { strings: string[]; numbers: string[] } {
  const prose = issue.replace(/```[^]*?```/g, '');
  const quoted = [...prose.matchAll(/(?<!\w)(["'`])([^\s"'`\\(]{1,40})\1(?!\w)/g)];
  return {
    // A word in backticks is a name in the code, and no value.
    strings: [
      ...new Set(
        quoted.flatMap(([, quote, text = '']) => (quote === '`' && /^[a-z_][\w.]*$/i.test(text) ? [] : `"${text}"`)),
      ),
    ],
    numbers: [...new Set(prose.match(/(?<![\w.,#-])-?(0|[1-9]\d{0,8})(\.\d+)?(?!\w|[.,]\d)/g))],
  };
}

function callsOf(callable: Callable, callee: Pick<Call, 'needs' | 'text'>, issue: string, dialect: Dialect): Call[] {
  const { strings, numbers } = literalsIn(issue);
  const required = callable.parameters.filter(
    ({ optional, rest }, index) => !optional || (index === 0 && rest !== 'named'),
  );
  // JavaScript does not say which may be left out, and none is better than a guess.
  const unknown =
    dialect.name === 'javascript' ? required.findIndex((slot, index) => index > 0 && !likelyType(slot)) : -1;
  const slots = unknown === -1 ? required : required.slice(0, unknown);
  const hasKeys = slots.some(({ type }) => type.includes('keyof'));
  const choices = slots.map((slot, index): Offer[] => {
    const [usual, ...others] = samplesOf(slot, dialect, hasKeys);
    const shapes = shapesOf(likelyType(slot)).map(({ is }) => is);
    const told = shapes.includes('string')
      ? strings
      : numbers.filter((text) => shapes.includes('fraction') || (shapes.includes('integer') && !text.includes('.')));
    return usual
      ? [usual, ...told.slice(0, index === 0 ? 2 : 0).map((text) => ({ text, distance: 1 })), ...others]
      : [];
  });
  if (choices.some(({ length }) => length === 0)) return [];
  const usual = choices.map(([first]) => first as Offer);
  // One argument at a time leaves the usual, the last first, as that is mostly the one that chooses a behaviour.
  const lists = [
    usual,
    ...[1, 2, 3, 4].flatMap((turn) =>
      choices.flatMap((offers, index) => (offers[turn] ? [usual.with(index, offers[turn])] : [])).reverse(),
    ),
  ];
  return lists.slice(0, CALLS_OF_A_FUNCTION).map((offers) => {
    // What a pointer points to may be changed, which only a variable shows.
    const isHeld = slots.map(({ type }) => dialect.isTyped && type.startsWith('*'));
    const texts = slots.map(({ name, namedOnly }, index) =>
      isHeld[index] ? name : `${namedOnly ? `${name}=` : ''}${offers[index]?.text ?? ''}`,
    );
    const keyword = callable.form === 'constructor' && dialect.name === 'javascript' ? 'new ' : '';
    return {
      needs: [...callee.needs, ...offers.flatMap(({ needs = [] }) => needs)],
      before: slots.flatMap(({ name }, index) =>
        isHeld[index] ? dialect.declare(name, offers[index]?.text ?? '') : [],
      ),
      text: `${keyword}${callee.text}(${texts.join(', ')})`,
    };
  });
}

/** Calls of the changed functions and their public callers, with values of the declared types. Each function's first comes before any second. */
export async function signatureScripts(
  issue: string,
  library: Library,
  naming: Naming,
  dialect: Dialect,
): Promise<Script[]> {
  const calling = (callable: Callable | undefined, holder = callable): Call[] => {
    const named = holder && naming.of(holder);
    return callable && named
      ? callsOf(
          callable,
          { ...named, text: holder === callable ? named.text : `${named.text}.${callable.name}` },
          issue,
          dialect,
        )
      : [];
  };
  const byTarget: Call[][] = [];
  const targets = await library.targets();
  const offered = targets.filter(({ isPublic }) => isPublic);
  for (const target of offered.length > 0 ? offered : targets) {
    // A function that takes nothing is run for its effects.
    if (target.form === 'function' && target.parameters.length === 0 && target.steps > 0) continue;
    const { owner, form } = target;
    if (owner === undefined) byTarget.push(calling(target));
    else if (form === 'static') byTarget.push(calling(target, { ...target, name: owner }));
    else {
      const objects = calling(
        dialect.isTyped
          ? ((await library.find(`New${owner}`)) ?? (await library.find('New')))
          : await library.find(owner),
      );
      const forms = usesOf(target, { dialect });
      byTarget.push(
        objects
          .flatMap((object) => forms.map((use) => ({ ...object, text: filled(use, object.text) })))
          .slice(0, CALLS_OF_A_FUNCTION),
      );
    }
  }
  return Array.from({ length: CALLS_OF_A_FUNCTION }, (_, turn) => byTarget.flatMap((calls) => calls[turn] ?? []))
    .flat()
    .slice(0, MOST_CALLS)
    .map(({ needs, before, text }) => ({ setup: [...new Set(needs)], statements: [...before, text] }));
}
