// Checks what a ranking says of Python patches against the whole files before and after, with none of core's reading.

export type Texts = Record<string, string>;
export interface Claimed {
  /** The source files that it changes, as they are afterwards. */
  after: Texts;
  reasons: { text: string; effect: number }[];
  does?: string;
}
export interface Claim {
  kind: string;
  text: string;
  isTrue: boolean;
}
interface Line {
  text: string;
  chain: string[];
}

const LITERAL =
  /^[ \t]*[rRuU]?("""|''')(?:(?!\1)[^])*\1$|("""|''')[^]*?\2|"(?:[^"\\\n]|\\[^])*"|'(?:[^'\\\n]|\\[^])*'|#.*/gm;
const squash = (text: string) => text.replace(/\s+/g, '').replace(/['`]/g, '"');
const codeIn = (text: string) => [...text.matchAll(/`([^`]*)`/g)].map(([, code]) => code);
const hasWord = (text: string, word: string) => text.split(/[^\w$]+/).includes(word);
const parsed = new Map<string, Line[]>();

function linesOf(file = ''): Line[] {
  if (parsed.has(file)) return parsed.get(file)!;
  const open: { name: string; indent: number }[] = [];
  const code = file.replace(LITERAL, (text, doc) => (doc || text[0] === '#' ? '' : text.replaceAll('\n', ' ')));
  const lines = (code.match(/.*\S/g) ?? []).map((text) => {
    const indent = text.search(/\S/);
    if (!/^\s*[)\]}]/.test(text)) while (open.length && open.at(-1)!.indent >= indent) open.pop();
    const name = /^\s*(?:async def|def|class) +(\w+)/.exec(text)?.[1];
    if (name) open.push({ name, indent });
    return { text, chain: open.map((scope) => scope.name) };
  });
  if (parsed.size > 100) parsed.clear();
  parsed.set(file, lines);
  return lines;
}

/** Every claim in the reasons and one-line accounts of a group. Percentages are not checked. */
export function claimsIn(issue: string, before: Texts, group: readonly Claimed[]): Claim[] {
  const paths = [...new Set(group.flatMap(({ after }) => Object.keys(after)))];
  const codeOf = (files: Texts, place?: string) =>
    paths
      .flatMap((path) =>
        linesOf(files[path] ?? before[path]).filter(
          ({ chain }) =>
            !place || `/${path}`.endsWith(`/${place}`) || place.split('.').every((name) => chain.includes(name)),
        ),
      )
      .map(({ text }) => text)
      .join('\n');
  // A change of layout alone bears a claim out either way.
  const touches = ({ after }: Claimed, place?: string) => codeOf(after, place) !== codeOf(before, place);
  const changes = ({ after }: Claimed, place?: string) =>
    squash(codeOf(after, place)) !== squash(codeOf(before, place));
  const counts = (count: string, place: string) =>
    group.filter((one) => changes(one, place)).length <= +count &&
    +count <= group.filter((one) => touches(one, place)).length;
  const added = ({ after }: Claimed) => {
    const old = codeOf(before).split('\n');
    return codeOf(after)
      .split('\n')
      .filter((line) => !old.includes(line) || !old.splice(old.indexOf(line), 1));
  };
  const isNamed = (place: string) => {
    if (!place.endsWith('.py')) return hasWord(issue, place.split('.').at(-1)!);
    const written = issue.replaceAll('\\', '/').match(/\w[\w/.-]*\.py/g) ?? [];
    return written.some((path) => `/${place}`.endsWith(`/${path}`) || path.endsWith(`/${place}`));
  };

  return group.flatMap((mine) => {
    const rivals = group.filter((one) => one !== mine);
    const adds = (code: string) =>
      /^\w+$/.test(code) ? hasWord(added(mine).join(' '), code) : squash(added(mine).join('')).includes(squash(code));
    const timesIn = (files: Texts, pattern: string) => codeOf(files).split(new RegExp(pattern)).length - 1;
    const shows = (files: Texts, place: string, code: string) =>
      squash(codeOf(files, place)).includes(squash(code.replace(/\(…\)$|…$/, '')));
    const checks: [kind: string, pattern: RegExp, holds: (parts: string[], effect: number) => boolean][] = [
      [
        'shared place',
        /(\d+) of \d+ change (`.*) (?:the same way|in similar ways)/,
        ([count, places]) =>
          codeIn(places).every(
            (place) => touches(mine, place) && group.filter((one) => touches(one, place)).length >= +count,
          ),
      ],
      [
        'same way',
        /(\d+) of \d+ change (`.*) the same way/,
        ([count, places]) =>
          codeIn(places).every(
            (place) =>
              group.filter(({ after }) => squash(codeOf(after, place)) === squash(codeOf(mine.after, place))).length >=
              +count,
          ),
      ],
      [
        'like no rival',
        /no rival makes this change|is like no rival's/,
        () => !added(mine).length || !rivals.some((rival) => added(mine).every((line) => added(rival).includes(line))),
      ],
      [
        'alone',
        /alone edits ([^;]*)/,
        ([places]) =>
          codeIn(places).every((place) => touches(mine, place) && !rivals.some((rival) => changes(rival, place))),
      ],
      [
        'leaves out',
        /leaves out `(.*)`, which (\d+) of/,
        ([place, count]) => !changes(mine, place) && counts(count, place),
      ],
      ['edits', /^edits `(.*)`, as (\d+) of/, ([place, count]) => touches(mine, place) && counts(count, place)],
      [
        'issue place',
        /^(edits|does not edit) (.*), which the issue names/,
        ([verb, places]) =>
          codeIn(places).every(
            (place) => isNamed(place) && (verb === 'edits' ? touches(mine, place) : !changes(mine, place)),
          ),
      ],
      [
        'issue name',
        /(uses|does not use) (.*) from the issue/,
        ([verb, names]) =>
          codeIn(names).every((name) => issue.includes(name.replace(/^"|"$/g, '')) && adds(name) === (verb === 'uses')),
      ],
      [
        'size',
        /^changes (\d+) lines? .* rival changes (\d+)/,
        ([own, typical], effect) => effect * (+own - +typical) < 0,
      ],
      ['no source', /no source code/, () => !changes(mine)],
      [
        'brackets',
        /(?:leaves|to leave) brackets unbalanced/,
        () => {
          const code = codeOf(mine.after).replace(LITERAL, '');
          return code.replace(/[^([{]/g, '').length !== code.replace(/[^)\]}]/g, '').length;
        },
      ],
      [
        'unused',
        /defines (.*) without using it/,
        ([names]) => codeIn(names).every((name) => added(mine).filter((line) => hasWord(line, name)).length === 1),
      ],
      [
        'lost',
        /removes the definition of (.*)/,
        ([names]) =>
          codeIn(names).every(
            (name) => timesIn(mine.after, `(?:def|class) ${name}\\b`) < timesIn(before, `(?:def|class) ${name}\\b`),
          ),
      ],
    ];
    const said = [...mine.reasons, ...(mine.does?.startsWith('in ') === false ? [{ text: mine.does, effect: 0 }] : [])];
    const claims = said.flatMap(({ text, effect }) =>
      checks.flatMap(([kind, pattern, holds]) => {
        const match = pattern.exec(text);
        return match ? { kind, text, isTrue: holds(match.slice(1), effect) } : [];
      }),
    );
    let place = '';
    for (const text of mine.does?.startsWith('in ') ? mine.does.match(/(?:`[^`]*`|[^`;])+/g)! : []) {
      const [, named, words] = /^ ?(?:in `([^`]*)`, )?(.*)/.exec(text)!;
      place = named ?? place;
      const isOld = (at: number) =>
        /^(removes|drops)/.test(words) || (at === 0 ? words.startsWith('replaces') : / to (the check )?`/.test(words));
      const isTrue =
        touches(mine, place) && codeIn(words).every((code, at) => shows(isOld(at) ? before : mine.after, place, code));
      claims.push({ kind: 'does', text: mine.does!, isTrue });
    }
    return claims;
  });
}
