import { dedent, depthOf, isProse, partsOf, STRING } from './issue-parts';

/** Code that an issue shows. */
export interface Snippet {
  /** A block as it stands, or the input of one prompt in a session, or a call in running text. */
  code: string;
  form: 'block' | 'prompt' | 'inline';
  /** Snippets of one block or session share it. */
  block: number;
  /** Of a notebook's prompt. */
  number?: number;
  /** What the fence names, in lower case. */
  language?: string;
  /** The output that follows a prompt. It may be the fault, or what is wanted. */
  shown?: string;
  /** What the text around it says that the result should be. */
  wanted?: string;
}

const PROMPTS = [
  { first: /^\s*>>> ?/, more: /^\s*\.\.\.( |$)/ },
  { first: /^\s*In ?\[[\d ]*\]: ?/, more: /^\s*\.{3,}: ?/ },
  { first: /^\s*[$%❯] (?=\S)/, more: /^\s*> /, language: 'shell' },
  { first: /^\s*(>> *|> +)(?=\S)/, more: /^\s*\.{3,} / },
];
/** Of a traceback, as Python or IPython prints it. */
const FRAME = /^\s*File ".*", line \d.*\n.*|^\S+\.py in .*|^ *(-+> *)?\d+[ \t].*/gm;
const WANTS = /\b(expect\w*|should|ought|desired|correct\w*|want\w*|would like|instead of)\b/i;
const GETS = /\b(actual\w*|current\w*|instead(?! of)|but|got|gets?|wrong\w*|incorrect\w*|not|\w+n't)\b/i;
const OUTPUT = /\b(output\w*|results?|returns?|gives?|prints?|produces?|yields?|gets?|got|actual\w*)\b/i;
const SHOULD =
  /\b(?:(?:should|must|ought to|expected to|expect(?:ed)? (?:it|this) to) (?:\w+ly |just |instead )?(?:be|return|give|equal|print|produce|yield|output|(?:evaluate|simplify) to|result in)|(?:expected|correct) (?:result|output|value|answer)(?: is| would be|:)|expected:|I(?:'d| would)? expect(?:ed)?|instead of)\s+/i;
const VALUE =
  /^(?:`+([^`\n]+)`+|(-?\d+(?:[./]\d+)?|True|False|None|true|false|null|undefined|"[^"\n]*"|'[^'\n]*')(?=[.,;)]?(?:\s|$)))/;

/** The code in an issue, in the order in which it is shown. A block may also be a log or other text. */
export function snippetsIn(markdown: string): Snippet[] {
  const snippets: Snippet[] = [];
  const parts = partsOf(markdown);
  let block = 0;
  let example: Snippet | undefined;
  for (const [index, { isCode, text, language }] of parts.entries()) {
    if (!isCode) {
      for (const sentence of text.replace(FRAME, '').split(/\n|(?<=[.!?])\s+(?=[A-Z`])/)) {
        const should = SHOULD.exec(sentence);
        const [, quoted, plain] = (should && VALUE.exec(sentence.slice(should.index + should[0].length))) ?? [];
        for (const { code, at } of inlineCalls(sentence)) {
          const snippet: Snippet = { code, form: 'inline', block: block++ };
          snippets.push(snippet);
          if (!should || at < should.index) example = snippet;
        }
        const wanted = quoted ?? plain;
        if (example && wanted !== undefined) example.wanted ??= wanted;
      }
      continue;
    }
    const lead = parts[index - 1]?.isCode === false ? lastSentenceOf(parts[index - 1]?.text ?? '') : '';
    const isWanted = WANTS.test(lead) && !GETS.test(lead);
    const prompts = sessionIn(text, block, language);
    if (prompts.length > 0) {
      for (const prompt of prompts) if (isWanted && prompt.shown !== undefined) prompt.wanted ??= prompt.shown;
      snippets.push(...prompts);
      example = prompts.at(-1);
    } else {
      const snippet: Snippet = { code: text, form: 'block', block, ...(language && { language }) };
      const isResult =
        (isWanted || OUTPUT.test(lead)) && !/^\s*(import|from|const|let|def|class|func|package) |^\w+ :?= /m.test(text);
      if (example && isResult) example[isWanted ? 'wanted' : 'shown'] ??= text;
      else example = snippet;
      snippets.push(snippet);
    }
    block++;
  }
  return snippets;
}

/** Reads a comment that follows a statement, such as `// => 3` or `# gives 2, should be 3`. */
export function resultInComment(comment: string): Pick<Snippet, 'shown' | 'wanted'> {
  const text = comment.replace(/^\s*(#|\/\/|\/\*)\s*|\s*\*\/\s*$/g, '').trim();
  const wants =
    /[\s,;(]*\b(?:but )?(?:should (?:be|return|give|print|equal)|expect(?:ed|s)?|want(?:ed)?|instead of)\b:?\s*(.+)/i.exec(
      text,
    );
  const wanted = wants?.[1]?.split(/[,;]? \(?(?:but|got|actual\w*|not|instead)\b/i)[0];
  const gets =
    /^(?:[=-]+>|→|(?:returns|gives|prints|outputs?|got|actual)\b:?)\s*(.+)|^([-\d'"[{(].*|true|false|none|null)$/i;
  const [, marked, bare] = gets.exec(text.slice(0, wants?.index)) ?? [];
  const clean = (value: string): string =>
    value.replace(/^`|`?[.,;]?$/g, '').replace(/\)$/, depthOf(value) < 0 ? '' : ')');
  const shown = marked ?? bare;
  return { ...(shown && { shown: clean(shown) }), ...(wanted && { wanted: clean(wanted) }) };
}

function lastSentenceOf(prose: string): string {
  return (
    prose
      .trim()
      .split(/\n|(?<=[.!?])\s+/)
      .at(-1) ?? ''
  );
}

function sessionIn(text: string, block: number, named: string | undefined): Snippet[] {
  const lines = text.split('\n');
  // A traceback marks its failing line with `>`, so that prompt counts only near the top.
  const style = PROMPTS.find(({ first }, index) =>
    (index < 2 ? lines : lines.slice(0, 2)).some((line) => first.test(line)),
  );
  if (!style) return [];
  const language = style.language ?? named;
  const entries: { input: string[]; output: string[]; number?: string }[] = [];
  for (const line of lines) {
    const entry = entries.at(-1);
    const input = entry?.output.length === 0 ? entry.input : undefined;
    const isOpen =
      input &&
      (depthOf(input.join('\n')) > 0 || /[:\\]$/.test(input.at(-1) ?? '') || (input.length > 1 && /^\s/.test(line)));
    const typed = line.replace(style.first, '');
    // A notebook sets the further lines of a cell under its first.
    const margin = ' '.repeat(`In [${entry?.number ?? ''}]: `.length);
    if (typed !== line && !(isOpen && /^\s/.test(typed)))
      entries.push({ input: [typed], output: [], number: /^\s*In ?\[(\d+)/.exec(line)?.[1] });
    else if (input && style.more.test(line)) input.push(line.replace(style.more, ''));
    else if (input && entry?.number && line.startsWith(margin)) input.push(line.slice(margin.length));
    else if (isOpen) input.push(typed);
    else entry?.output.push(line.replace(/^\s*Out ?\[\d+\]: ?/, ''));
  }
  return entries.flatMap(({ input, output, number }): Snippet[] => {
    const [code, shown] = [dedent(input), dedent(output)];
    const comment = /\s(#|\/\/) .*$/.exec(code.replace(STRING, (text) => text.replace(/#|\/\//g, '')))?.[0];
    const stated = {
      ...resultInComment(comment ?? ''),
      ...(shown && { shown }),
      ...(number && { number: Number(number) }),
    };
    return code ? [{ code, form: 'prompt', block, ...(language && { language }), ...stated }] : [];
  });
}

/** Code spans that call or assign, and bare calls that have arguments. */
function inlineCalls(sentence: string): { code: string; at: number }[] {
  const found: { code: string; at: number }[] = [];
  const start = /(`+)([^`]+)\1|\{\{\{(.+?)\}\}\}|(?<![\w$./\]])[A-Za-z_$][\w$.]*\((?!s?\)(?!\.\w))/g;
  for (let match = start.exec(sentence); match; match = start.exec(sentence)) {
    const span = (match[2] ?? match[3])?.trim().replace(/\)$/, depthOf(match[0]) === -1 ? '' : ')');
    if (span !== undefined) {
      if (/[\w$)\]][([]|\w \(.*\)$|^[\w$.]+ = \S/.test(span) && depthOf(span) === 0)
        found.push({ code: span, at: match.index });
      continue;
    }
    const rest = sentence.slice(match.index);
    const end = [...rest.matchAll(/[)\]](?:\.\w+)*(?![\w([]|\.\w)/g)]
      .map(({ index, 0: { length } }) => index + length)
      .slice(0, 50)
      .find((length) => depthOf(rest.slice(0, length)) === 0);
    if (end === undefined || isProse(rest.slice(0, end))) continue;
    found.push({ code: rest.slice(0, end), at: match.index });
    start.lastIndex = match.index + end;
  }
  return found;
}
