import type { Target } from './library';
import { samplesOf } from './samples';
import type { Specimen } from './specimen';
import type { Site } from './statements';
import { replacing, type Step } from './steps';
import { argumentsOf, calledName, calleeOf, isLiteral, isVariable, operandText, valueOf, type Term } from './terms';

/** How Python's special methods are called. */
const SPECIAL: Record<string, readonly string[]> = {
  len: ['len($)'],
  iter: ['list($)', 'next(iter($), None)'],
  reversed: ['list(reversed($))', 'next(reversed($), None)'],
  getitem: ['$[0]', '$[-1]', '$[1:]', '$[::-1]', '$[:0]'],
  contains: ['0 in $', '1 in $'],
  bool: ['bool($)'],
  str: ['str($)'],
  repr: ['repr($)'],
  int: ['int($)'],
  float: ['float($)'],
  abs: ['abs($)'],
  neg: ['-$'],
  invert: ['~$'],
  eq: ['$ == $', '$ == 1'],
  ne: ['$ != $', '$ != 1'],
  lt: ['$ < $'],
  hash: ['hash($) == hash($)'],
  ...Object.fromEntries(
    Object.entries({
      add: '+',
      sub: '-',
      mul: '*',
      truediv: '/',
      floordiv: '//',
      mod: '%',
      pow: '**',
      and: '&',
      or: '|',
      matmul: '@',
    }).flatMap(([name, sign]) => [
      [name, [`$ ${sign} $`, `$ ${sign} 2`]],
      [`r${name}`, [`2 ${sign} $`]],
    ]),
  ),
};

/** The ways to reach a method on an object, for which `$` stands. */
export function usesOf(
  { name, form, parameters, isPublic }: Target,
  specimen: Pick<Specimen, 'dialect'>,
): readonly string[] {
  if (name.startsWith('__')) return SPECIAL[name.slice(2, -2)] ?? [];
  if (!isPublic || (form !== 'method' && form !== 'property')) return [];
  const samples = parameters
    .filter(({ optional }) => !optional)
    .map((slot) =>
      /^(other|p|o|that)$/.test(slot.name) ? { text: '$', needs: [] } : samplesOf(slot, specimen.dialect)[0],
    );
  if (samples.some((sample) => !sample || sample.needs?.length)) return [];
  return [form === 'property' ? `$.${name}` : `$.${name}(${samples.map((sample) => sample?.text).join(', ')})`];
}

/** The observed expression, and what it looks at in turn: `a.b`, then `a`, for `len(a.b)`. */
function layersOf(term: Term, specimen: Specimen): Term[] {
  const callee = term.kind === 'call' ? calleeOf(term) : term;
  const [first] = term.kind === 'call' ? argumentsOf(term) : [];
  const isWrapper =
    first &&
    !isLiteral(valueOf(first)) &&
    (specimen.dialect.builtins.has(callee?.text ?? '') || argumentsOf(term).length === 1);
  const receiver = /^(member|index)$/.test(callee?.kind ?? '') ? callee?.parts[0] : undefined;
  const isModule = receiver?.kind === 'name' && specimen.resolved(receiver) === receiver;
  const inner = receiver && !isModule ? receiver : isWrapper ? valueOf(first) : undefined;
  return [term, ...(inner ? layersOf(inner, specimen) : [])];
}

/** Observes `form` of an inner term, in place of the whole. The term stays open to other steps if it is written once. */
function looking({ at, term: whole }: Site, inner: Term, form: string): Step['edits'] {
  const needsBrackets = operandText(inner) !== inner.text && !/^[\w.(]+\(\$[,)]|^\$$/.test(form);
  const [before = '', ...after] = (needsBrackets ? form.replaceAll('$', '($)') : form).split('$');
  if (after.length > 1) return [replacing({ at, term: whole }, [before, ...after].join(inner.text))];
  return [
    { at, start: whole.start, end: inner.start, text: before },
    { at, start: inner.end, end: whole.end, text: after.join('') },
  ];
}

/** Other looks at the result, the call once more, and the arguments afterwards. */
export function sideSteps(specimen: Specimen): Step[] {
  const { observed, dialect, targets } = specimen;
  if (!observed) return [];
  const layers = layersOf(observed.term, specimen);
  const classOf = (term: Term): string => calledName(specimen.resolved(term));
  const looks = layers.flatMap((layer, depth) => {
    const look =
      (family: string, distance: number, aim: number) =>
      (form: string): Step => ({ family, distance, aim, edits: looking(observed, layer, form) });
    const own = targets.filter(
      ({ owner }) =>
        owner !== undefined &&
        (owner === classOf(layer) || (dialect.name === 'python' && !isLiteral(layer) && depth === layers.length - 1)),
    );
    const isLazy = /^(list|tuple|next)$/.test(calledName(layers[depth - 1] ?? layer)) && depth > 0;
    return [
      ...own.flatMap((target) =>
        usesOf(target, specimen).map(
          look(
            'method',
            target.owner === classOf(layer) ? 1 : 1.3,
            (target.owner === classOf(layer) ? 0.5 : 0.1) - 0.25 * target.steps,
          ),
        ),
      ),
      ...(depth > 0 && !isLazy && !dialect.isTyped && layer.kind === 'call' ? [look('side', 1, -0.2)('$')] : []),
      ...dialect.sides.map((form) =>
        (isLazy && form.startsWith('next')
          ? look('side', 1.1, 0.3)
          : look('side', form.startsWith('type') ? 2 : 1.3, -0.7))(form),
      ),
    ];
  });

  const call = layers.find((layer) => layer.kind === 'call' && specimen.isTarget(layer)) ?? observed.term;
  const passed = call.kind === 'call' ? argumentsOf(call).map(valueOf) : [];
  const receiver = calleeOf(call)?.kind === 'member' ? calleeOf(call)?.parts.slice(0, 1) : [];
  const objects = [...passed, ...(receiver ?? [])].filter(
    (one) => isVariable(one) && specimen.resolved(one) !== one && !isLiteral(specimen.resolved(one)),
  );
  const again = (then: string, distance: number): Step => ({
    family: 'again',
    distance,
    aim: -0.2,
    edits: [],
    then: [then],
  });
  const [first] = passed;
  const callable = specimen.callableOf(call);
  const givesWhatItTakes = callable?.returns
    ? callable.returns === callable.parameters[0]?.type
    : !dialect.isTyped && first?.kind === 'string';
  const twice =
    first && givesWhatItTakes
      ? [
          {
            family: 'again',
            distance: callable?.returns ? 1.2 : 1.6,
            edits: [replacing({ at: observed.at, term: first }, call.text)],
          },
        ]
      : [];
  return [
    ...looks,
    again(observed.term.text, objects.length > 0 ? 1 : 1.8),
    ...objects.map(({ text }) => again(text, 1.4)),
    ...twice,
  ];
}
