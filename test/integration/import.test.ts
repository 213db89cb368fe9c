import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { jsonLines, parseLines, scratch, tinyPatch } from '../support/fixtures';

const IDS = ['a__x-1', 'a__x-2', 'b__y-1'];
const TASKS = IDS.map((instance_id) => ({
  instance_id,
  repo: instance_id.slice(0, 4).replace('__', '/'),
  base_commit: 'abc',
  problem_statement: 'The area is wrong.',
  patch: tinyPatch('return width * height'),
  FAIL_TO_PASS: '["t::area"]',
  PASS_TO_PASS: ['t::other'],
}));
const predictions = (model: string) =>
  IDS.map((instance_id) => ({ instance_id, model_name_or_path: model, model_patch: tinyPatch(`return ${model}`) }));
const pretty = (value: unknown) => JSON.stringify(value, null, 2);

function files() {
  return scratch().write({
    'tasks.jsonl.gz': gzipSync(jsonLines(TASKS)),
    'one.jsonl': jsonLines([...predictions('one'), { instance_id: 'other', model_patch: 'x' }]),
    'one.json': pretty({ resolved_ids: [IDS[0]], unresolved_ids: [IDS[1]], error_ids: [IDS[2]] }),
    'two.json': Buffer.from(`\uFEFF${pretty(predictions('two')).replaceAll('\n', '\r\n')}`, 'utf16le'),
    'results.json': pretty({ resolved: [IDS[1]], no_logs: [] }),
    'three.json': pretty({ [IDS[0]!]: { model_patch: tinyPatch('return 3') }, [IDS[1]!]: { model_patch: null } }),
    'logs/a__x-1/report.json': pretty({ [IDS[0]!]: { resolved: false, tests_status: {} } }),
    'logs/a__x-1/test_output.txt': 'pip install\nTraceback (most recent call last):\n  File "pkg/calc.py", line 2\n',
  });
}
const run = (one: string, report: string) => ['--predictions', one, '--report', report];
const START = ['import', '--tasks', 'tasks.jsonl.gz', '--out', 'data'];

test('each form of predictions and report becomes data that eval reads', () => {
  const folder = files();
  const runs = [...run('one.jsonl', 'one.json'), ...run('two.json', 'results.json'), ...run('three.json', 'logs')];
  const { stdout, stderr } = folder.run([...START, ...runs]);
  expect(stdout).toBe('Wrote 3 tasks, 6 candidates (2 resolved) and 2 groups to data.\n');
  expect(stderr).toMatch(/1 prediction with no verdict in one.json.*1 prediction for no known task.*with no patch/s);
  const tasks = parseLines(folder.read('data/tasks.jsonl'));
  expect(tasks[0]).toMatchObject({
    id: IDS[0],
    issue: 'The area is wrong.',
    fail_to_pass: ['t::area'],
    pass_to_pass: ['t::other'],
  });
  expect(tasks.map(({ fold }) => fold)).toEqual([0, 0, 1]);
  expect(parseLines(folder.read('data/candidates.jsonl')).slice(0, 3)).toMatchObject([
    { system: 'one', resolved: true },
    { system: 'two', resolved: false },
    { system: 'three.json', resolved: false, traceback: expect.stringMatching(/^Traceback.*calc.py/s) },
  ]);
  expect(JSON.parse(folder.run(['eval', 'rank', '--data', 'data', '--format', 'json']).stdout).pools[0].groups).toBe(2);
  expect(folder.run(START)).toMatchObject({ status: 2, stderr: expect.stringContaining('give --force') });
});

test.each([
  [['--predictions', 'one.jsonl'], 'one --report for each'],
  [run('one.json', 'one.json'), 'one.json holds no prediction'],
  [run('one.jsonl', 'two.json'), 'is no SWE-bench report'],
  [run('one.jsonl', 'none.json'), 'none.json does not exist'],
  [['--tasks', 'one.jsonl'], 'one.jsonl, line 1: "problem_statement" must be of type string'],
  [['--tasks', 'test.parquet'], 'to_json'],
])('%j is refused, and nothing is written', (args, message) => {
  const folder = files();
  const before = folder.snapshot();
  expect(folder.run([...START, ...args])).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  expect(folder.snapshot()).toEqual(before);
});
