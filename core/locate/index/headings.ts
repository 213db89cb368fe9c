import { detached } from '../../support/text';

/** A line that looks like the start of a definition. */
export interface Heading {
  name: string;
  offset: number;
}

const MODIFIERS =
  'export|default|pub(?:\\([\\w ]{1,20}\\))?|async|static|public|private|protected|internal|abstract|final|unsafe|const|declare|open|data|sealed|partial|extern';
const KEYWORDS =
  'def|class|func(?: \\([^)\\n]{1,80}\\))?|fn|fun|function\\*?|struct|interface|enum|trait|type|module|macro_rules!';
const FORMS = [
  `[ \\t]*(?:(?:${MODIFIERS}) ){0,5}(?:${KEYWORDS}) +(?:self\\.)?(\\w+)`,
  `(?:export )?(?:(?:const|let|var) )?(\\w+)(?:: [^=\\n]{1,80})? = `,
  `[ \\t]*(?:const |let )?(?:\\w+\\.){0,3}(\\w+)(?: =|:) (?:async )?(?:function\\b|\\([^)\\n]{0,200}\\) =>)`,
  `[ \\t]*(?:[\\w<>[\\],*&:?@]{1,80} ){0,6}[*&~]?(?:\\w+::){0,3}(\\w+)\\((?!func)[^;"'{}()]{0,300}\\)[^;={}()\\n]{0,80}(?:\\n[ \\t]*)?\\{`,
];
const HEADING = new RegExp(`^(?:${FORMS.join('|')})`, 'gm');
const NOT_NAMES = new Set(['if', 'for', 'while', 'switch', 'catch', 'function', 'func', 'return', 'synchronized']);

/**
 * A guess, for choosing files: parsing them all would take too long for a first answer.
 * The symbols that are shown come from tree-sitter.
 */
export function headingsOf(bytes: Buffer): Heading[] {
  const headings: Heading[] = [];
  for (const match of bytes.toString('latin1').matchAll(HEADING)) {
    const name = match[1] ?? match[2] ?? match[3] ?? match[4] ?? '';
    if (!NOT_NAMES.has(name)) headings.push({ name: detached(name), offset: match.index });
  }
  return headings;
}
