import { isExpression, variablesIn } from './names';
import { itemsOf, lastBrackets, maskOf, oneLine, splitOutside } from './statements';

/** A statement of a seed. */
export interface Step {
  code: string;
  /** The result that its source gives. */
  stated?: string;
  /** It stands for an assertion or a `print`, so it is there for its value and not for an effect. */
  isLook?: boolean;
}

const EQUALITY = /^assert_?(\w*Equals?|\w*_equal|Is|allclose)$/;
const EXPECTS_FAILURE = /^(assert_?)?(raises|warns)/i;
const ABOUT_SECOND = /^assert(Not)?In$/;

/** Whether it is an expression that can show something of the project's code. */
function isTelling(code: string): boolean {
  return variablesIn(code).length > 0;
}

function compared(left: string, right: string): Step[] {
  const isExpected = (code: string): boolean => !isTelling(code) || /^((expect|want)\w*|self\.\w+)$/.test(code);
  const [actual, stated] = isExpected(left) && !isExpected(right) ? [right, left] : [left, right];
  return [{ code: actual, stated }];
}

/** What a condition is about: `f(x)` for `f(x) == 3`. */
export function subjectsOf(condition: string): Step[] {
  const whole = lastBrackets(condition);
  if (whole?.before === '' && whole.opener === '(' && itemsOf(whole.inside).length === 1)
    return subjectsOf(whole.inside.trim());
  if (splitOutside(condition, /\b(or|if|lambda|for)\b/).length > 1) return [{ code: condition }];
  const terms = splitOutside(condition, /\band\b/);
  if (terms.length > 1) return terms.flatMap(subjectsOf);
  const [left = '', ...others] = splitOutside(condition, /==|\bis\b(?! not\b)/);
  if (/^not\b/.test(left)) return [{ code: condition.slice(3).trim() }];
  const right = others.pop();
  if (right !== undefined) return [left, ...others].flatMap((side) => compared(side, right));
  const [item = '', holder] = splitOutside(condition, /\b(?:not )?in\b/);
  if (holder !== undefined && !isTelling(item)) return [{ code: condition }, { code: holder }];
  return [{ code: splitOutside(condition, /!=|\bis not\b/)[0] ?? condition }];
}

/** What an assertion or a `print` looks at. Absent for any other statement. */
export function observedBy(statement: string): Step[] | undefined {
  const steps = subjects(oneLine(statement));
  return steps
    ?.filter(({ code }) => isTelling(code) && isExpression(code) && !code.startsWith('*'))
    .map((step) => ({ ...step, isLook: true }));
}

function subjects(code: string): Step[] | undefined {
  if (/^assert\b/.test(code)) return subjectsOf(itemsOf(code.slice(6))[0] ?? '');
  if (/^print [^(=]/.test(code)) return itemsOf(code.slice(6)).flatMap(printed);
  const call = lastBrackets(code);
  if (call?.opener !== '(' || !/^[\w.]+$/.test(call.before)) return undefined;
  const name = call.before.split('.').at(-1) ?? '';
  const all = itemsOf(call.inside);
  const [first = '', second = ''] = all.map((item) => item.replace(/^\w+=(?!=)/, ''));
  if (call.before === 'print') return all.flatMap(printed);
  if (/^(self|pytest)\.(fail|skip|skipTest)$|^(sys\.)?exit$|^traceback\./.test(call.before)) return [];
  if (EXPECTS_FAILURE.test(name)) {
    const [callee = '', ...values] = all.slice(/Message|Regex/i.test(name) ? 2 : 1);
    const body = /^lambda *:([^]*)/.exec(callee)?.[1]?.trim();
    const stated = /raises/i.test(name) ? `raises ${first.split('.').at(-1) ?? ''}` : undefined;
    return callee ? [{ code: body ?? `${callee}(${values.join(', ')})`, stated }] : [];
  }
  if (!name.startsWith('assert')) return undefined;
  if (/^assert(True|False)$/.test(name))
    return subjectsOf(first).map((step) => (name === 'assertTrue' ? step : { code: step.code }));
  if (name === 'assertRedirects') return [{ code: `(${first}.status_code, ${first}.get('Location'))` }];
  if (name === 'assertIsNone') return [{ code: first, stated: 'None' }];
  if (ABOUT_SECOND.test(name)) return subjectsOf(`${first} in ${second}`);
  if (/^assert(Not)?Contains$/.test(name) && !code.includes('html=True'))
    return [{ code: `${first}.content.decode().count(str(${second}))` }];
  if (/^assert(Not(Equal|Regex)|IsNot(None)?|(Not)?IsInstance|Regex|Greater\w*|Less\w*)$/.test(name))
    return [{ code: first }];
  if (!EQUALITY.test(name) || !second) return undefined;
  // Only plain equality states the value as it is.
  return compared(first, second).map((step) =>
    /^assert(Equals?|_equal|Is|(List|Dict|Tuple|Set)Equal)$/.test(name) ? step : { code: step.code },
  );
}

/** The values in a printed argument, without the words around them. */
function printed(argument: string): Step[] {
  const mask = maskOf(argument);
  if (/^r?fr?"/i.test(mask))
    return [...mask.matchAll(/\{[^{}]*\}/g)].map(({ index, 0: field }) => ({
      code: argument.slice(index + 1, index + 1 + field.slice(1, -1).trimEnd().length).trim(),
    }));
  const [format = '', values] = splitOutside(argument, /%/);
  const call = lastBrackets(values ?? argument);
  if (values !== undefined && !isTelling(format))
    return (call?.before === '' ? itemsOf(call.inside) : [values]).map((code) => ({ code }));
  if (call && /^" *"\.format$/.test(maskOf(call.before))) return itemsOf(call.inside).map((code) => ({ code }));
  // A Django query is printed as SQL, and its structure says little.
  return [{ code: argument.endsWith('.query') ? `str(${argument})` : argument }];
}
