import type { Scene } from '../language';
import type { Specimen } from './specimen';
import type { Step } from './steps';

// Each changes whatever object it is given, as a caller may.
const SPOILERS: Record<string, (name: string) => string> = {
  python: (name) => `if hasattr(${name}, "clear"): ${name}.clear()`,
  javascript: (name) => `if (Object(${name}) === ${name}) Object.keys(${name}).forEach((key) => delete ${name}[key]);`,
};

/** The call again after its first result was emptied, which shows a result that is kept and handed out twice. */
export function stateSteps({ observed, dialect }: Specimen): Step[] {
  const spoil = SPOILERS[dialect.name];
  if (!spoil || observed?.term.kind !== 'call') return [];
  const { at, term } = observed;
  const first = dialect.declare('first', term.text);
  const edits = [{ at, start: 0, end: term.end, text: first.replace(/;$/, '') }];
  return [{ family: 'state', distance: 0.8, aim: 0.6, edits, then: [spoil('first'), term.text] }];
}

const KEEPS =
  /^(export )?(const|let|var) [^=]+= *(?!\(|async|function|require)\S|^\w+(: .*)? = |cache|memo|(self|this)\.[_#]\w+ *(\?\?|\|\|)?= /i;

/** Whether any candidate adds a place where a value could outlive a call. */
export function mayKeepState({ candidates }: Scene): boolean {
  const source = candidates.flatMap(({ files }) => files.filter(({ role }) => role === 'source'));
  return source.some(({ added }) => added.some(({ code }) => KEEPS.test(code)));
}
