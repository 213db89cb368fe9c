import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { cleanReply } from '../../core/llm/clean-reply';
import { AFTER_A_CALL, asking, VIEW } from '../support/chat';

const numRuns = Number(process.env.PROPERTY_RUNS ?? 100);
const clean = (text: string) => cleanReply({ text }, asking('', { tools: [VIEW] }));
const CALL = '{"name": "view", "arguments": {"path": "a.py", "line": 3}}';
const TAGGED = '<function=view>\n<parameter=path>\na.py\n</parameter>\n<parameter=line>\n3\n</parameter>\n</function>';

describe('thinking', () => {
  it.each([
    ['<think>hm</think>\n\nYes', 'Yes', 'hm'],
    ['hm\n</think>\nYes', 'Yes', 'hm'],
    ['<think>hm', '', 'hm'],
    ['<thinking>a</thinking>Yes\n<think>b</think>No', 'Yes\nNo', 'a\n\nb'],
    [`<think>${CALL}</think>Yes`, 'Yes', CALL],
    ['<think>a</think>x = y.split(</think>)', 'x = y.split(</think>)', 'a'],
    ['text.split("</think>")', 'text.split("</think>")', undefined],
    ['re.sub(r"<think>.*</think>", "", s)', 're.sub(r"<think>.*</think>", "", s)', undefined],
  ])('is taken out of %j', (reply, text, reasoning) => {
    const cleaned = clean(reply);
    expect([cleaned.text, cleaned.reasoning, cleaned.calls]).toEqual([text, reasoning, []]);
  });
});

describe('calls written as text', () => {
  it.each([
    CALL,
    `[${CALL}]`,
    `[TOOL_CALLS][${CALL}]`,
    `\`\`\`json\n${CALL}\n\`\`\``,
    `<tool_call>\n${CALL}\n</tool_call>`,
    `<tool_call>${CALL}`,
    `<tool_call>${CALL.slice(0, -1)}</tool_call>`,
    CALL.slice(0, -2),
    CALL.replace('3', '3,'),
    CALL.replace('arguments', 'parameters'),
    '{"name": "view", "path": "a.py", "line": 3}',
    JSON.stringify({ name: 'view', arguments: '{"path": "a.py", "line": 3}' }),
    `{"tool_calls": [{"type": "function", "function": ${CALL}}]}`,
    '<function=view>{"path": "a.py", "line": 3}</function>',
    `<tool_call>\n${TAGGED}\n</tool_call>`,
    '<function=view><parameter=path>a.py<parameter=line>3',
  ])('reads %j', (call) => {
    const calls = [{ name: 'view', input: { path: 'a.py', line: 3 } }];
    expect(clean(`I will look.\n${call}`)).toMatchObject({ text: 'I will look.', calls });
    expect(cleanReply({ text: call }, asking(''))).toMatchObject({ text: call, calls: [] });
  });

  it.each([
    CALL.replace('view', 'remove'),
    TAGGED.replace('view', 'remove'),
    '{"name": "view", "arguments": {"path": "a.p',
    JSON.stringify({ type: 'function', function: VIEW }),
    'def f(): return {"a": b}',
  ])('leaves %j as text', (text) => expect(clean(text)).toMatchObject({ text, calls: [] }));

  it('reads several, past JSON that is broken, and keeps the text between', () => {
    const { text, calls } = clean(`x = {"a": b}\n<tool_call>${CALL}</tool_call>\nand\n${TAGGED}\nDone`);
    expect([text, new Set(calls.map(({ id }) => id)).size]).toEqual(['x = {"a": b}\nand\nDone', 2]);
  });

  it('keeps strings as they were written', () => {
    expect(clean('{"name": "view", "arguments": {"path": "a\n\tb"}}').calls[0].input).toEqual({ path: 'a\n\tb' });
    expect(clean('<function=view><parameter=path>\n  12\n</parameter>').calls[0].input).toEqual({ path: '  12' });
  });

  it('gives a new id to a call whose id was used', () => {
    const raw = { text: '', calls: [{ id: 'c1', name: 'view', input: '' }] };
    const [{ id, input }] = cleanReply(raw, { messages: AFTER_A_CALL, tools: [VIEW] }).calls;
    expect([id, input]).toEqual([expect.stringMatching(/^\w{9}$/), {}]);
  });

  it('returns any arguments as they were', () => {
    const property = fc.property(fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 4 })), (input) => {
      const { calls } = clean(`<tool_call>${JSON.stringify({ name: 'view', arguments: input })}`);
      expect(JSON.stringify(calls.map((call) => call.input))).toBe(JSON.stringify([input]));
    });
    fc.assert(property, { numRuns });
  });

  // Quadratic work on replies this long would run into the test's timeout many times over.
  it('gets through any long repetition of markup, and calls only what was offered', () => {
    const pieces = ['{"', '{', '[', '"', '\\', '}', ' ', '\n', '```', '<think>', '</think>', '<tool_call>', CALL];
    const piece = fc.constantFrom(...pieces, '{"function":', '<function=view>', '<function=', '<parameter=path>');
    const units = fc.array(piece, { minLength: 1, maxLength: 3 }).map((parts) => parts.join(''));
    const property = fc.property(piece, units, (start, unit) => {
      const { calls } = clean(start + unit.repeat(200_000 / unit.length));
      expect(calls.every(({ name }) => name === 'view')).toBe(true);
    });
    fc.assert(property, { numRuns: Math.ceil(numRuns / 5) });
  });
});
