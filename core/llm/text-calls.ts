import type { RawReply } from './backend';
import type { ToolSpec } from './chat';
import { isRecord, parsedOrSame, readObject } from './loose-json';

type Calls = NonNullable<RawReply['calls']>;
interface Found {
  calls: Calls;
  end: number;
}

const OPENERS = [
  '<tool_call>',
  '<tools>',
  '<|python_tag|>',
  '[TOOL_CALLS]',
  '```json',
  '```tool_call',
  '```xml',
  '```',
  '[',
];
const CLOSERS = ['</tool_call>', '</tools>', '</function>', '```json', '```xml', '```', ']', ','];

function callsIn(value: unknown, tools: readonly ToolSpec[]): Calls {
  if (!isRecord(value)) return [];
  if (Array.isArray(value.tool_calls)) return value.tool_calls.flatMap((call) => callsIn(call, tools));
  if (isRecord(value.function)) return callsIn(value.function, tools);
  const { name, tool, function: named, ...rest } = value;
  const spec = tools.find((offered) => offered.name === (name ?? tool ?? named));
  // A weak model recites the definitions of its tools.
  if (!spec || ('description' in rest && 'parameters' in rest)) return [];
  return [{ name: spec.name, input: rest.arguments ?? rest.parameters ?? rest.args ?? rest.input ?? rest }];
}

/** A value between tags is text, unless the tool's schema says otherwise. */
function typed(text: string, key: string, { parameters: { properties } }: ToolSpec): unknown {
  const schema = isRecord(properties) ? properties[key] : undefined;
  const value = text.replace(/^\r?\n/, '').replace(/\r?\n$/, '');
  return isRecord(schema) && schema.type === 'string' ? value : parsedOrSame(value);
}

/** What follows `<function=NAME>`: an object, or `<parameter=KEY>` tags. Any closing tag may be missing. */
function readTagged(text: string, start: number, spec: ToolSpec): Found {
  const brace = /\s*\{/y;
  brace.lastIndex = start;
  if (brace.test(text)) {
    const { value, end } = readObject(text, brace.lastIndex - 1);
    return { calls: value ? [{ name: spec.name, input: value }] : [], end };
  }
  const tags = /<parameter=([\w-]{1,64})>|<\/parameter>|<\/function>|<\/?tool_call>|<function=|$/g;
  const entries: [string, unknown][] = [];
  tags.lastIndex = start;
  for (let [key, from]: [string | undefined, number] = [undefined, start]; ; from = tags.lastIndex) {
    const tag = tags.exec(text);
    const end = tag?.index ?? text.length;
    if (key !== undefined) entries.push([key, typed(text.slice(from, end), key, spec)]);
    key = tag?.[1];
    if (key === undefined && tag?.[0] !== '</parameter>') {
      return { calls: [{ name: spec.name, input: Object.fromEntries(entries) }], end };
    }
  }
}

function peeled(text: string, marks: readonly string[], side: 'start' | 'end'): string {
  let rest = text.trim();
  for (let layer = 0; layer < 4; layer++) {
    const mark = marks.find((known) => (side === 'start' ? rest.startsWith(known) : rest.endsWith(known)));
    if (mark) rest = (side === 'start' ? rest.slice(mark.length) : rest.slice(0, -mark.length)).trim();
  }
  return rest;
}

/** Finds calls to the offered tools that a model wrote as text, in one pass, and returns the text around them. */
export function takeTextCalls(text: string, tools: readonly ToolSpec[]): { text: string; calls: Calls } {
  const starts = /<function=([\w.-]{1,64})>|\{(?=\s*")/g;
  const [around, calls]: [string[], Calls] = [[], []];
  let from = 0;
  for (let start; tools.length > 0 && (start = starts.exec(text));) {
    const [, name] = start;
    const spec = tools.find((offered) => offered.name === name);
    let found: Found = { calls: [], end: starts.lastIndex };
    if (spec) found = readTagged(text, starts.lastIndex, spec);
    else if (name === undefined) {
      const { value, end } = readObject(text, start.index);
      found = { calls: callsIn(value, tools), end };
    }
    starts.lastIndex = found.end;
    if (found.calls.length === 0) continue;
    const before = text.slice(from, start.index);
    around.push(peeled(from === 0 ? before : peeled(before, CLOSERS, 'start'), OPENERS, 'end'));
    for (const call of found.calls) calls.push(call);
    from = found.end;
  }
  if (calls.length === 0) return { text, calls };
  around.push(peeled(text.slice(from), CLOSERS, 'start'));
  return { text: around.filter(Boolean).join('\n'), calls };
}
