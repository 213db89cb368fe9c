import { snippetsIn, type Snippet } from '../../issue-code';
import { textsAt } from '../../seed-tools';
import { tryParse } from '../syntax';
import { examplesIn, type Example } from './examples';
import { stemOf, type Project } from './project';
import { statedResult } from './stated';

const OURS = /^([cm]?[jt]sx?|javascript|typescript|node|console|text)$/;
const MOST_PAGES = 12;
const LONGEST_SALVAGED = 200;

/** A later block may use what an earlier one has imported or defined. */
export async function examplesInMarkdown(
  project: Project,
  markdown: string,
  isWanted?: (code: string) => boolean,
): Promise<Example[]> {
  const examples: Example[] = [];
  const seen = new Set<string>();
  let earlier = '';
  for (const snippet of snippetsIn(markdown).filter(({ language }) => language === undefined || OURS.test(language))) {
    if (isWanted && !isWanted(snippet.code) && !/\b(import|require)\b/.test(snippet.code)) continue;
    const code = salvaged(snippet.code);
    if (!code.trim()) continue;
    const all = await examplesIn(project, `${earlier}${code}`);
    const added = all.filter(({ script }) => !seen.has(script.statements.join('\n')));
    for (const { script } of added) seen.add(script.statements.join('\n'));
    examples.push(...added.map((example) => (example === added.at(-1) ? withResult(example, snippet) : example)));
    // A long page would be read again for each of its blocks.
    earlier = earlier.length > 4000 ? (earlier.match(/^(import .*|.*require\(.*)\n/gm) ?? []).join('') : earlier;
    earlier += `${code}\n\n;`;
  }
  return examples;
}

function withResult(example: Example, { wanted, shown }: Snippet): Example {
  const result = statedResult(wanted) ?? example.stated?.at(-1) ?? statedResult(shown);
  const { statements } = example.script;
  return result === undefined
    ? example
    : { ...example, stated: statements.map((_, index) => (index === statements.length - 1 ? result : undefined)) };
}

/** The lines that are code, of a block that also holds output or dots. */
function salvaged(block: string): string {
  if (tryParse(block)) return block;
  const lines = block.split('\n').slice(0, LONGEST_SALVAGED);
  const kept: string[] = [];
  for (let start = 0; start < lines.length; start++) {
    const isOpen = /[[({,]\s*$/.test(lines[start] ?? '');
    const lengths = Array.from({ length: isOpen ? 30 : 1 }, (_, index) => index + 1);
    const length = lengths.find((count) => tryParse(lines.slice(start, start + count).join('\n')));
    if (length === undefined) continue;
    kept.push(...lines.slice(start, start + length));
    start += length - 1;
  }
  return tryParse(kept.join('\n')) ? kept.join('\n') : '';
}

/** From the comments of the targets' files, and from the pages most likely to show them. */
export async function examplesInDocs(project: Project): Promise<Example[]> {
  const { scene, targets } = project;
  const names = new Set(targets.map(({ name }) => name));
  const pages = scene.paths
    .filter((path) => /\.mdx?$/.test(path) && (names.has(stemOf(path)) || /^(readme|api|usage)$/i.test(stemOf(path))))
    .sort((a, b) => a.split('/').length - b.split('/').length)
    .slice(0, MOST_PAGES);
  const texts = await textsAt(scene.tree, [...new Set(targets.map(({ file }) => file)), ...pages]);
  const isWanted = (code: string): boolean => project.rankOf(code) < Infinity;
  const examples: Example[] = [];
  for (const [path, text] of texts) {
    for (const page of (pages.includes(path) ? [text] : commentsAsMarkdown(text)).filter(isWanted))
      examples.push(...(await examplesInMarkdown(project, page, isWanted)));
  }
  return examples;
}

function commentsAsMarkdown(text: string): string[] {
  return (text.match(/\/\*\*[^]*?\*\//g) ?? []).flatMap((comment) =>
    comment
      .slice(3, -2)
      .replace(/^[ \t]*\* ?/gm, '')
      .split(/^\s*(?=@\w)/m)
      .filter((part) => part.startsWith('@example') || part.includes('```'))
      .map((part) =>
        part.includes('```') ? part : `\`\`\`js\n${part.replace(/^@example\s*(<caption>.*)?/, '')}\n\`\`\``,
      ),
  );
}
