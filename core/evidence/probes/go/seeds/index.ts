import { posix } from 'node:path';
import { decodeSource } from '../../../../support/text';
import type { Scene, Seed } from '../../language';
import { interleaved, textsAt } from '../../seed-tools';
import { declarationsIn, isTestFile, Layout, packageLine } from '../layout';
import { bracketed } from '../tokens';
import { callsIn } from './calls';
import { exampleOf, examplesInMarkdown, type Example } from './prose';
import { scriptOf } from './scripts';

const MOST_CALLERS = 12;
const MOST_TEST_FILES = 12;
const MOST = { issue: 40, candidate: 40, test: 150, docs: 30 };

const layouts = new WeakMap<Scene, Layout>();

function layoutOf(scene: Scene): Layout {
  const layout = layouts.get(scene) ?? new Layout(scene.tree, scene.paths);
  layouts.set(scene, layout);
  return layout;
}

/** Every batch costs a build, so all but the issue's examples come in one. */
export async function* seeds(scene: Scene): AsyncIterable<Seed[]> {
  const sources = scene.candidates.flatMap(({ changes }) => changes.map(({ path }) => path));
  const impact = scene.candidates.flatMap((one) => one.impact).filter(({ file }) => file.endsWith('.go'));
  const changed = [...new Set([...impact.map(({ file }) => file), ...sources])].filter(
    (path) => path.endsWith('.go') && !isTestFile(path),
  );
  if (changed.length === 0) return;
  const layout = layoutOf(scene);
  const near = [...new Set(changed.map((path) => posix.dirname(path)))];
  const seen = new Set<string>();
  const keyOf = ({ script }: Example): string => script.statements.join('\n');
  const fresh = (examples: readonly Example[], source: keyof typeof MOST, author?: string): Seed[] =>
    examples
      .filter((example) => !seen.has(keyOf(example)) && seen.add(keyOf(example)))
      .slice(0, MOST[source])
      .map((example) => ({ ...example, source, ...(author !== undefined && { author }) }));

  yield await withTypedResults(fresh(await examplesInMarkdown(scene.issue, { layout, near }), 'issue'), scene);

  const names = new Set(
    impact.filter(({ change }) => change !== 'added').map(({ symbol }) => symbol.replace(/.*\./, '')),
  );
  const most = names.size + MOST_CALLERS;
  const declarations = (await Promise.all(near.map((folder) => layout.packageAt(folder)))).flatMap(
    (one) => one?.declarations ?? [],
  );
  for (const name of names) {
    for (const { text } of declarations.filter(
      (one) => one.kind === 'func' && new RegExp(`\\b${name.replace(/\W/g, '')}\\b`).test(one.text),
    ))
      if (names.size < most) names.add(/^func\s*(?:\([^)]*\)\s*)?(\w+)/.exec(text)?.[1] ?? name);
  }
  for (const name of ['main', 'init']) names.delete(name);
  const mentions = (text: string): boolean => [...names].some((name) => text.includes(name));
  const rankOf = (example: Example): number => [...names].findIndex((name) => keyOf(example).includes(`${name}(`));
  const inTests = async (texts: Iterable<readonly [string, string]>): Promise<Example[]> => {
    const examples: Example[] = [];
    for (const [path, text] of texts) examples.push(...(await examplesInTest(path, text, names, layout)));
    const sorted = examples.sort((a, b) => rankOf(a) - rankOf(b));
    return interleaved(sorted, (example) => String(rankOf(example)));
  };

  const elsewhere = impact.flatMap(({ tests = [] }) => tests.map(({ file }) => file));
  const files = await textsAt(scene.tree, [
    ...new Set([...near.flatMap((folder) => layout.filesIn(folder)), ...elsewhere]),
  ]);
  const old = await inTests(
    [...files].filter(([path, text]) => isTestFile(path) && mentions(text)).slice(0, MOST_TEST_FILES),
  );
  const known = new Set(old.map(keyOf));
  const own: Seed[] = [];
  for (const { id, changes } of scene.candidates) {
    const texts = changes.flatMap(({ path, before, after }) => {
      const text = after && path.endsWith('.go') ? decodeSource(after.content) : '';
      return isTestFile(path) || (!before && /^func main\(/m.test(text)) ? [[path, text] as const] : [];
    });
    own.push(
      ...fresh(
        (await inTests(texts)).filter((example) => !known.has(keyOf(example))),
        'candidate',
        id,
      ),
    );
  }

  const comments = [...files].flatMap(([path, text]) => (isTestFile(path) ? [] : (text.match(/(^\/\/.*\n)+/gm) ?? [])));
  const readmes = await textsAt(
    scene.tree,
    scene.paths.filter(
      (path) => /(^|\/)readme\.(md|markdown)$/i.test(path) && ['.', ...near].includes(posix.dirname(path)),
    ),
  );
  const shown: Example[] = [];
  for (const page of [...comments.map((comment) => comment.replace(/^\/\/ ?/gm, '')), ...readmes.values()].filter(
    mentions,
  ))
    shown.push(...(await examplesInMarkdown(page, { layout, near })).filter((example) => rankOf(example) >= 0));
  yield [...interleaved(own, ({ author = '' }) => author), ...fresh(old, 'test'), ...fresh(shown, 'docs')];
}

/** A script runs inside the package, so it reaches what is not exported too. */
export async function importOf(
  scene: Scene,
  file: string,
  name: string,
): Promise<{ setup: string[]; callee: string } | undefined> {
  const found = await layoutOf(scene).packageAt(posix.dirname(file));
  return found?.names.has(name.replace(/\..*/, '')) ? { setup: [packageLine(found)], callee: name } : undefined;
}

async function examplesInTest(
  path: string,
  text: string,
  names: ReadonlySet<string>,
  layout: Layout,
): Promise<Example[]> {
  const declarations = declarationsIn(text);
  const isEntry = (code: string): boolean => /^func (Test|Example|Fuzz|Benchmark|main\()/.test(code);
  const around = declarations.filter(
    (one) => one.declares.length + Number(one.kind === 'func') > 0 && !isEntry(one.text),
  );
  const context = { layout, near: [posix.dirname(path)], imports: declarations.flatMap(({ imports }) => imports) };
  const examples: Example[] = [];
  for (const entry of declarations.filter((one) => isEntry(one.text))) {
    for (const { statements, stated } of callsIn(bracketed(entry.text, '}')?.inside ?? '', names, around)) {
      const script = await scriptOf(statements, context);
      if (script) examples.push(exampleOf(script, stated));
    }
  }
  return examples;
}

/** An issue writes `20` where an outcome has `int64(20), nil`. The base shows which types the results have. */
async function withTypedResults(found: Seed[], { runOnBase, deadline }: Scene): Promise<Seed[]> {
  const numeric = found.filter(({ stated }) => /^-?[\d.]+$/.test(stated?.at(-1) ?? ''));
  const runs = await runOnBase(
    numeric.map(({ script }) => script),
    { statementMs: 1000, deadline },
  );
  for (const [index, { stated = [] }] of numeric.entries()) {
    const number = stated.at(-1) ?? '';
    const [, open = '', old, close = ''] =
      /^([\w.]+\()?(-?[\d.]+)(\)?(?:, nil)?)$/.exec(runs[index]?.outcomes.at(-1)?.value ?? '') ?? [];
    if (old !== undefined)
      stated[stated.length - 1] = `${open}${number}${old.includes('.') && !number.includes('.') ? '.0' : ''}${close}`;
  }
  return found;
}
