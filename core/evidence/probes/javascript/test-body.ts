import type { Outcome } from '../script';
import { argumentsWatched } from './steps';
import { codeOf, edited, endOf, namesUsed, startOf, topLevelOf, tryParse, type Edit } from './syntax';

const TEXTS = /"(?:\\.|[^"\\])*"/;
const INSTANCE = new RegExp(`${TEXTS.source}|\\b[A-Z][\\w$]* (?=\\{)`, 'g');

/** Writes the claim that two expressions are equal. */
export type Equal = (actual: string, wanted: string) => string;

/** The statements that check one outcome. Undefined if it cannot be written as code. */
export function checksOf(statement: string, outcome: Outcome, equal: Equal): string[] | undefined {
  const file = tryParse(statement);
  const node = file && topLevelOf(file).at(-1);
  const { value, printed, raises, changes = '' } = outcome;
  if (node?.type !== 'ExpressionStatement' || outcome.ends || outcome.notRun !== undefined) return undefined;
  if ([value, printed, changes].some((text) => /… #[\da-f]{8}$/.test(text ?? ''))) return undefined;

  const [before, after, edits]: [string[], (string | undefined)[], Edit[]] = [[], [], []];
  const watched = argumentsWatched(statement, node.expression);
  for (const [index, { label, argument }] of watched.entries()) {
    const isNamed = !label.startsWith('argument ');
    const name = isNamed ? label : `argument${index + 1}`;
    if (!isNamed) before.push(`const ${name} = ${codeOf(statement, argument)};`);
    if (!isNamed) edits.push([startOf(argument), endOf(argument), name]);
    const change = changes.split(/; (?=[\w$. ]+ becomes )/).find((one) => one.startsWith(`${label} becomes `));
    if (change) after.push(sameAs(name, change.slice(`${label} becomes `.length), equal));
    else {
      before.push(`const before${index + 1} = inspect(${name}, { depth: null });`);
      after.push(equal(`inspect(${name}, { depth: null })`, `before${index + 1}`));
    }
  }

  const code = edited(statement, edits, startOf(node.expression), endOf(node.expression));
  const isSimple = /^(Call|New|Member)Expression$|^Identifier$/.test(node.expression.type);
  const call = node.expression.type === 'AwaitExpression' ? code : `await ${isSimple ? code : `(${code})`}`;
  let run = [`const result = ${call};`];
  if (raises) {
    run = ['let error;', 'try {', `  ${call};`, '} catch (thrown) {', '  error = thrown;', '}'];
    const named = "Object(error).constructor.name === 'Error' ? Object(error).name : Object(error).constructor.name";
    const type = raises.type !== 'Error' && raises.type in globalThis ? 'Object(error).constructor.name' : named;
    after.unshift(
      /^[A-Z]\w*$/.test(raises.type) ? equal(type, JSON.stringify(raises.type)) : sameAs('error', raises.type, equal),
    );
  } else if (value?.startsWith('yields [')) {
    const isEndless = value.endsWith(', …]');
    const items = value.slice('yields '.length).replace(/, …\]$/, ']');
    const most = 'if (items.push(item) > 50) break;';
    run.push('const items = [];', `for await (const item of result) ${most}`);
    after.unshift(sameAs(isEndless ? 'items.slice(0, -1)' : 'items', items, equal));
  } else after.unshift(sameAs('result', value ?? 'undefined', equal));

  if (printed) {
    const capture = ["let printed = '';", 'const original = { ...console };'];
    capture.push("for (const name of ['log', 'info', 'warn', 'error'])");
    capture.push(
      '  Object.assign(console, { [name]: (...values) => void (printed += `${formatLogged(...values)}\\n`) });',
    );
    const inner = run.map(
      (line) => `  ${line.replace(/^const result|^let error;/, (word) => (word === 'let error;' ? '' : 'result'))}`,
    );
    if (value?.startsWith('yields [')) return undefined;
    run = [
      ...capture,
      `let ${raises ? 'error' : 'result'};`,
      'try {',
      ...inner,
      '} finally {',
      '  Object.assign(console, original);',
      '}',
    ];
    after.push(equal('printed', JSON.stringify(printed)));
  }
  const checks = after.filter((line) => line !== undefined);
  return checks.length < after.length ? undefined : [...before, ...run, ...checks];
}

/** An instance is compared by its class's name and its fields. */
function sameAs(actual: string, text: string, equal: Equal): string | undefined {
  const literal = text.replace(INSTANCE, (match) => (match.startsWith('"') ? match : ''));
  const [node, ...rest] = tryParse(`(${literal})`)?.program.body ?? [];
  if (!node || rest.length > 0 || namesUsed(node).some((name) => !(name in globalThis))) return undefined;
  if (literal === text) return equal(actual, text);
  const kind = /^[A-Z][\w$]*(?= \{)/.exec(text)?.[0];
  const fields = equal(`plain(${actual})`, literal);
  return kind ? `${equal(`${actual}.constructor.name`, `"${kind}"`)}\n  ${fields}` : fields;
}

/** For the test file, where a check needs it. */
export const PLAIN = `/** The value with plain objects in the place of instances. */
function plain(value) {
  if (Array.isArray(value)) return value.map(plain);
  if (Object.prototype.toString.call(value) !== '[object Object]') return value;
  const getters = Object.entries(Object.getOwnPropertyDescriptors(Object.getPrototypeOf(value) ?? {}))
    .filter(([name, property]) => 'get' in property && name !== '__proto__')
    .map(([name]) => name);
  const names = Object.keys(value).length > 0 ? Object.keys(value) : getters;
  return Object.fromEntries(names.map((name) => [name, plain(value[name])]));
}`;
