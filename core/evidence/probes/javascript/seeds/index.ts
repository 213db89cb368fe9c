import { roleOf } from '../../../../patch/file-roles';
import { decodeSource } from '../../../../support/text';
import type { Scene, Seed } from '../../language';
import { interleaved, textsAt } from '../../seed-tools';
import { isScriptFile } from '../syntax';
import { examplesIn, type Example } from './examples';
import { exportOf, importLine } from './exported';
import { isTest, Project, stemOf } from './project';
import { examplesInDocs, examplesInMarkdown } from './prose';
import { recordedCalls, type TestRun } from './recorded';

const MOST_TEST_FILES = 6;
const MOST = { issue: 40, candidate: 40, test: 150, docs: 30 };

export async function* seeds(scene: Scene): AsyncIterable<Seed[]> {
  const project = new Project(scene);
  if (project.changed.length === 0) return;
  const seen = new Set<string>();
  const fresh = (examples: readonly Example[], source: keyof typeof MOST, author?: string): Seed[] => {
    const batch: Seed[] = [];
    for (const example of examples) {
      if (batch.length === MOST[source] || seen.has(keyOf(example))) continue;
      seen.add(keyOf(example));
      batch.push({ ...example, source, ...(author !== undefined && { author }) });
    }
    return batch;
  };
  const relevant = (examples: readonly Example[]): Example[] =>
    examples
      .map((example) => ({ example, rank: project.rankOf(example.script.statements.join()) }))
      .filter(({ rank }) => rank < Infinity)
      .sort((a, b) => a.rank - b.rank)
      .map(({ example }) => example);

  yield fresh(await examplesInMarkdown(project, scene.issue), 'issue');

  project.addCallers();
  const all = testsOf(project);
  const tests = all.slice(0, MOST_TEST_FILES);
  const authors = scene.candidates
    .map(({ id, changes }) => ({ id, ...ownTests(changes, all, scene) }))
    .filter(({ paths }) => paths.length > 0);
  const edited = authors.flatMap(({ paths }) => paths).filter((path) => scene.paths.includes(path));
  const baseTests = [...new Set([...tests, ...edited])];
  const [inBase = [], ...byAuthor] = await recordedCalls(project, [{ paths: baseTests, overlay: {} }, ...authors]);
  const written: Example[] = [];
  for (const [path, text] of await textsAt(scene.tree, baseTests))
    written.push(...(await examplesIn(project, text, path)));

  const old = new Set([...inBase, ...written].map(keyOf));
  const own: Seed[] = [];
  for (const [index, { id, overlay }] of authors.entries()) {
    const examples = byAuthor[index] ?? [];
    for (const [path, text] of Object.entries(overlay))
      examples.push(...relevant(await examplesIn(project, text, path)));
    own.push(
      ...fresh(
        examples.filter((example) => !old.has(keyOf(example))),
        'candidate',
        id,
      ),
    );
  }
  yield interleaved(own, ({ author = '' }) => author);
  yield fresh([...inBase.slice(0, MOST.test - 30), ...relevant(written)], 'test');
  yield fresh(relevant(await examplesInDocs(project)), 'docs');
}

/** How a script gets at a definition of the base. For a member, as in `Cart.total`, it imports the owner. */
export async function importOf(
  scene: Scene,
  file: string,
  name: string,
): Promise<{ setup: string[]; callee: string } | undefined> {
  const text = (await textsAt(scene.tree, [file])).get(file);
  const offered = text === undefined ? undefined : exportOf(file, text, name.replace(/\..*/, ''));
  return offered && { setup: [importLine(offered)], callee: name };
}

/** The same call may be written with other quotes and spacing. */
function keyOf({ script }: Example): string {
  return script.statements
    .join('')
    .replace(/(['"])((?:\\.|(?!\1).)*)\1|,?\s*(?=[\]})])|[\s;]/g, (_, quote, text: string) =>
      quote ? `"${text}"` : '',
    );
}

/** Those that are named after a target first, then those nearest to the changes. */
function testsOf(project: Project): string[] {
  const scored = project.targets.flatMap(({ name, file }, rank) =>
    project
      .filesWith(name)
      .filter(({ path }) => isTest(path) && !/fixture|snapshot|\.bench\.|-d\.ts$/.test(path))
      .map(({ path }, distance) => ({
        path,
        score: rank + 3 * distance + ([name, stemOf(file)].includes(stemOf(path)) ? 0 : 20),
      })),
  );
  const known = project.scene.candidates.flatMap(({ impact }) =>
    impact.flatMap(({ tests = [] }) => tests.map(({ file }) => file)),
  );
  const paths = [
    ...scored.sort((a, b) => a.score - b.score).map(({ path }) => path),
    ...known.filter((path) => project.scene.paths.includes(path)),
  ];
  return [...new Set(paths)].filter(isScriptFile);
}

/** A changed fixture shows only in the tests that read it. */
function ownTests(
  changes: Scene['candidates'][number]['changes'],
  tests: readonly string[],
  { codebase }: Scene,
): TestRun {
  const overlay: Record<string, string> = {};
  for (const { path, before, after } of changes) {
    const role = roleOf({ path, kind: before ? 'modify' : 'add' });
    if (after && (role === 'test' || role === 'scratch') && (isScriptFile(path) || path.endsWith('.json')))
      overlay[path] = decodeSource(after.content);
  }
  const paths = Object.keys(overlay);
  const readers = tests.filter((test) =>
    codebase?.file(test)?.imports.some(({ from }) => paths.includes(codebase.resolve(test, from) ?? '')),
  );
  return { overlay, paths: [...new Set([...paths.filter(isScriptFile), ...readers.slice(0, 2)])] };
}
