/** A line of a stack trace, or any other mention of a file with a line. */
export interface Frame {
  path: string;
  line?: number;
  functionName?: string;
  /** From 1, in the order printed. Absent outside a trace. */
  number?: number;
  /** Python prints the innermost frame last, the others first. */
  innermostLast: boolean;
}

const PATH = String.raw`(?<path>(?:[A-Za-z]:)?[^\s:()"'<>]+\.\w{1,5})`;
const LINE = String.raw`(?<line>\d+)`;
const pattern = (source: string): RegExp => new RegExp(source);

const PYTHON = [
  /File "(?<path>[^"]+)", line (?<line>\d+)(?:, in (?<name>[\w<>]+))?/,
  pattern(String.raw`^(?:File )?${PATH}(?::${LINE}[:,])? in (?<name>[\w.]+)`),
];
const OTHERS = [
  /^at (?:\S+\/)?(?<package>(?:\w+\.)*)[\w$]+\.(?<name>[\w$<>]+)\((?<path>\w+\.(?:java|kt|scala|groovy)):(?<line>\d+)\)/,
  /^at (?<name>[\w.`<>+]+)\(.*\) in (?<path>.+):line (?<line>\d+)/,
  /^at (?:async |new )?(?<name>[^\s(]+)(?: \[as \w+\])? \((?:\w+:\/\/)?(?<path>.+?\.\w+)(?:\?\S*?)?:(?<line>\d+)(?::\d+)?\)/,
  pattern(String.raw`^(?:at (?:async )?|(?<name>[\w$.]*)@|❯ (?:\S+ )?)(?:\w+://(?:[\w.]+:\d+)?)?${PATH}:${LINE}`),
  pattern(String.raw`panicked at (?:'.*', )?${PATH}:${LINE}`),
  pattern(String.raw`^(?:from )?${PATH}:${LINE}:in [\x60'](?:block in )?(?<name>[^']+)'`),
  pattern(String.raw`^#\d+ ${PATH}\(${LINE}\)`),
  pattern(String.raw`^#\d+ +(?:0x\w+ in )?(?<name>[\w:~]+).* ${PATH}:${LINE}`),
  /^(?<path>\S+\.go):(?<line>\d+)(?: \+0x\w+| \(0x\w+\))?$/,
];
/** Go and Rust name the function on the line before. */
const FUNCTION_ABOVE = /^(?:\d+: +(?:0x\w+ - )?(?<rust>.+?)(?:::h[0-9a-f]{16})?|(?<go>\S+)\([^()]*\))$/;
const PLAIN = new RegExp(String.raw`(?<![^\s:("'<\x60])${PATH}(?:#L|:|\(|,? (?:on )?line )${LINE}`, 'g');
const LONGEST_LINE = 500;
const MOST_FRAMES = 400;

export function framesOf(text: string): Frame[] {
  const frames = new Map<string, Frame>();
  let [above, count] = ['', 0];
  for (const whole of text.split('\n')) {
    const line = whole
      .replace(/^[\s>|]*(E {2,})?/, '')
      .slice(0, LONGEST_LINE)
      .trimEnd();
    const found = /\.\w/.test(line) ? framesInLine(line, above) : [];
    for (const frame of found) {
      if (frame.number !== undefined) frame.number = ++count;
      const key = `${frame.path}:${frame.line ?? 0}`;
      if (frames.size < MOST_FRAMES && !frames.has(key)) frames.set(key, frame);
    }
    above = line;
  }
  return [...frames.values()];
}

function framesInLine(line: string, above: string): Frame[] {
  for (const form of [...PYTHON, ...OTHERS]) {
    const groups = form.exec(line)?.groups;
    if (!groups) continue;
    const { rust, go } = FUNCTION_ABOVE.exec(above)?.groups ?? {};
    const name = groups.name ?? rust ?? go;
    const functionName = name?.replace(/(\.func\d+|::\{\{closure\}\})+$/, '').match(/\w+(?=\W*$)/)?.[0];
    const path = (groups.package?.replaceAll('.', '/') ?? '') + (groups.path ?? '');
    return [{ ...placeOf(path, groups.line), functionName, number: 0, innermostLast: PYTHON.includes(form) }];
  }
  return [...line.matchAll(PLAIN)].map(({ groups }) => ({
    ...placeOf(groups?.path ?? '', groups?.line),
    innermostLast: false,
  }));
}

function placeOf(path: string, line: string | undefined): Pick<Frame, 'path' | 'line'> {
  return { path: path.replace(/\\+/g, '/'), line: line === undefined ? undefined : Number(line) };
}
