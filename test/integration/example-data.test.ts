import { spawnSync } from 'node:child_process';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { ROWS } from '../../core/feedback/rows';
import { readLabelledData } from '../../lab/data/labelled-data';
import { planRepositories } from '../../scripts/example-data/bugs';
import { writeExampleData } from '../../scripts/example-data/write';
import { jsonLines, parseLines } from '../support/fixtures';
import { Folder } from '../support/folder';
import { HAS_PYTHON } from '../support/probing';

const SIZES = { tasks: 8, demonstrated: 1, seed: 0 };
const root = Folder.temporary();
const data = root.folder('data');
const rows = (name: string) => parseLines(data.read(`${name}.jsonl`));

beforeAll(() => writeExampleData(data.root, SIZES));
afterAll(() => root.remove());

test.skipIf(!HAS_PYTHON)('the verdicts are those of the tests, for every style of patch', () => {
  const work = root.folder('work');
  const tasks = rows('tasks');
  const styles = new Map(rows('candidates').map((candidate) => [candidate.style, candidate]));
  expect(styles.size).toBe(8);
  const [{ id, gold_patch }] = tasks;
  const cases = [...styles.values(), { task: id, patch: gold_patch, resolved: true }, { task: id, resolved: false }];
  for (const [index, { task, patch = '', resolved }] of cases.entries()) {
    const { repo, base_commit, test_patch, fail_to_pass, pass_to_pass } = tasks.find((one) => one.id === task);
    work.git('clone', '-q', data.path(`repos/${repo}`), String(index));
    const copy = work.folder(String(index)).write({ 'all.patch': patch + test_patch });
    copy.git('checkout', '-q', base_commit);
    copy.git('apply', 'all.patch');
    const command = JSON.parse(data.read('commands.json')).default.test;
    const { status, stderr } = spawnSync(command, { cwd: copy.root, shell: true, encoding: 'utf8' });
    expect(status === 0, patch).toBe(resolved);
    expect(stderr).toContain(`Ran ${fail_to_pass.length + pass_to_pass.length} tests`);
  }
});

test('the product reads its tables, preferences and traces', async () => {
  expect((await readLabelledData(data.root)).map(({ groups }) => groups.length)).toEqual(Array(8).fill(2));
  expect(rows('preferences').map((row) => ROWS.dpo.parse(row))).toHaveLength(16);
  const listed = rows('demonstrations');
  expect(listed.map(({ agent }) => agent)).toEqual([
    'locator',
    'generator',
    'generator-one-shot',
    'reason',
    'grade',
    'prober',
  ]);
  const input = jsonLines(listed.map(({ agent }, id) => ({ id, method: 'traces', params: { path: 'traces', agent } })));
  const replies = parseLines(data.run(['rewards'], { input }).stdout);
  expect(replies.map(({ result }) => result[0].id)).toEqual(listed.map(({ trace }) => trace));
});

test('held-out tasks share no name with the others', () => {
  const names = (isHeldOut: boolean) =>
    planRepositories(200, 0)
      .filter(({ fold }) => (fold === 0) === isHeldOut)
      .flatMap(({ name, bugs }) => [name, ...bugs.flatMap((bug) => [bug.module, bug.name])]);
  const [heldOut, others] = [new Set(names(true)), new Set(names(false))];
  expect(heldOut.size).toBeGreaterThan(10);
  expect([...heldOut].filter((name) => others.has(name))).toEqual([]);
});

test('a second run writes the same, and a folder of other files is left alone', async () => {
  const before = data.snapshot();
  await writeExampleData(data.root, SIZES);
  expect(data.snapshot()).toEqual(before);
  const mine = root.folder('mine').write({ 'tasks.jsonl': 'mine' });
  await expect(writeExampleData(mine.root, SIZES)).rejects.toThrow('holds other files');
  await expect(writeExampleData(mine.root, { ...SIZES, tasks: NaN })).rejects.toThrow('--tasks must be a whole number');
  expect(mine.read('tasks.jsonl')).toBe('mine');
});
