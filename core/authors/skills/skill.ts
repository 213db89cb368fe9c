import { InputError } from '../../support/errors';

/** A lesson for the generator: a strategy that worked, or a way of failing with its correction. */
export interface Skill {
  name: string;
  description: string;
  /** It is given where any of these fits. */
  conditions: string[];
  /** In order. */
  operations: string[];
  /** The traces and candidates that it was drawn from. A person's own skill may have none. */
  support: string[];
}

const FORMAT = 1;
const MARK = /^<!--\s*Patchjury skill, format (\d+)\s*-->$/i;
const SECTIONS = { conditions: 'Conditions', operations: 'Operations', support: 'Support' } as const;
type Section = keyof typeof SECTIONS;
const ITEM = /^(?:[-*+]|\d{1,9}[.)])\s+/;
// In a code span these are text already, and a backslash would show.
const MARKUP = /(?<!`)`[^`]+`(?!`)|[\\`<[]|:(?=\/\/)/g;
const ESCAPED = /`[^`]+`|\\([^\w\s])/g;

export function oneLine(text: string): string {
  return text
    .toWellFormed()
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
}

/** A model wrote some of this text, so none of it may become a link, an image, HTML or another section. */
function asText(text: string): string {
  return oneLine(text)
    .replace(MARKUP, (found) => (found.length > 1 ? found : `\\${found}`))
    .replace(/^[#>~]/, '\\$&');
}

function fromText(text: string): string {
  return text.replace(ESCAPED, (found, escaped: string | undefined) => escaped ?? found);
}

function bullets(items: readonly string[]): string {
  return items.map((item) => `- ${asText(item)}`).join('\n');
}

export function skillMarkdown({ name, description, conditions, operations, support }: Skill): string {
  const parts = [
    `<!-- Patchjury skill, format ${FORMAT} -->`,
    `# ${asText(name)}`,
    asText(description),
    `## ${SECTIONS.conditions}`,
    bullets(conditions),
    `## ${SECTIONS.operations}`,
    operations.map((operation, index) => `${index + 1}. ${asText(operation)}`).join('\n'),
    `## ${SECTIONS.support}`,
    bullets(support),
  ];
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}

function sectionOf(line: string): Section | 'other' | undefined {
  if (!/^#{2,6}\s/.test(line)) return undefined;
  const title = /\w+/.exec(line)?.[0].toLowerCase();
  return (Object.keys(SECTIONS) as Section[]).find((section) => section === title) ?? 'other';
}

/** Takes text with plain line feeds. Sections of other names are a person's notes, and are passed over. */
export function parseSkill(text: string): Skill {
  const skill: Skill = { name: '', description: '', conditions: [], operations: [], support: [] };
  let section: Section | 'other' | undefined;
  for (const line of text.split('\n').map(oneLine).filter(Boolean)) {
    const format = Number(MARK.exec(line)?.[1] ?? FORMAT);
    if (format > FORMAT) throw new InputError(`it was written by a newer Patchjury (format ${format})`);
    if (/^(<{7}|>{7}) /.test(line)) throw new InputError('it holds the markers of a merge conflict');
    if (line.startsWith('<!--')) continue;
    if (!skill.name) skill.name = line.startsWith('# ') ? fromText(line.slice(2)) : '';
    else if (sectionOf(line)) section = sectionOf(line);
    else if (section === undefined) skill.description = joined(skill.description, fromText(line));
    else if (section !== 'other') addLine(skill[section], line);
  }
  if (!skill.name) throw new InputError('it has no title, as in "# Check both callers"');
  for (const needed of ['conditions', 'operations'] as const) {
    if (skill[needed].length === 0) throw new InputError(`it lists nothing under "## ${SECTIONS[needed]}"`);
  }
  return skill;
}

/** A line without a bullet goes on with the item above it. */
function addLine(items: string[], line: string): void {
  const above = ITEM.test(line) ? undefined : items.pop();
  items.push(joined(above ?? '', fromText(line.replace(ITEM, ''))));
}

function joined(start: string, rest: string): string {
  return start && rest ? `${start} ${rest}` : start + rest;
}

/** Adds to the support in a file's text, and leaves every other character as it is. */
export function withSupport(text: string, ids: readonly string[]): string {
  const ending = text.includes('\r\n') ? '\r\n' : '\n';
  const lines = text.replace(/\r?\n$/, '').split(/\r?\n/);
  const sections = lines.map((line) => sectionOf(line.trim()));
  const heading = sections.indexOf('support');
  const added = bullets(ids).split('\n');
  if (heading === -1) return [...lines, '', `## ${SECTIONS.support}`, '', ...added, ''].join(ending);
  const next = sections.findIndex((section, index) => index > heading && section !== undefined);
  const last = lines.slice(0, next === -1 ? undefined : next).findLastIndex((line) => line.trim() !== '');
  return [...lines.toSpliced(last + 1, 0, ...(last === heading ? [''] : []), ...added), ''].join(ending);
}
