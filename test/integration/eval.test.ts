import { expect, test } from 'vitest';
import { jsonLines, scratch } from '../support/fixtures';
import { labelledGroups } from '../support/labelled';

const groups = labelledGroups(6);
const evaluate = ['eval', 'rank', '--format', 'json', '--data'];

test('eval rank measures the verifier beside every baseline, from either form of the data', () => {
  const folder = scratch().write({
    'groups.jsonl': jsonLines(groups),
    'tables/tasks.jsonl': jsonLines(groups.map(({ id, issue }) => ({ id, issue }))),
    'tables/candidates.jsonl': jsonLines(
      groups.flatMap(({ id, candidates }) => candidates.map((one) => ({ ...one, task: id }))),
    ),
    'tables/groups.jsonl': jsonLines(
      groups.map(({ id, pool, candidates }) => ({ task: id, pool, candidates: candidates.map((one) => one.id) })),
    ),
  });
  const { stdout, stderr } = folder.run([...evaluate, 'groups.jsonl']);
  const [pool] = JSON.parse(stdout).pools;

  expect(pool).toMatchObject({ pool: 'toy', groups: 6, random: 0.75, oracle: 1 });
  expect(Object.fromEntries(pool.rankers.map(({ ranker, gapClosed }) => [ranker, gapClosed.value]))).toEqual({
    verifier: 1,
    constant: 0,
    'without findings': 1,
    random: 0,
    shortest: -3,
    vote: 0,
    agreement: 1,
  });
  expect(pool.rankers[1].accuracy).toEqual({ value: 0.75, low: 0.75, high: 0.75 });
  expect(stderr).toContain('Without --folds');
  expect(folder.run([...evaluate, 'tables']).stdout).toBe(stdout);
  expect(folder.run(['eval', 'rank', '--data', 'tables']).stdout).toMatch(/shortest +-300\.0 \[-300\.0, -300\.0\]/);
});

test('bad labelled data is refused with its line and field', () => {
  const folder = scratch().write({
    'bad.jsonl': jsonLines([groups[0], { id: 'x', candidates: [{ id: 'a', patch: '', resolved: 'yes' }] }]),
  });
  expect(folder.run([...evaluate, 'bad.jsonl'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('line 2: "candidates.0.resolved" must be of type boolean'),
  });
});
