import { expect, test } from 'vitest';
import { scratch } from '../support/fixtures';
import { HAS_PYTHON } from '../support/probing';

const PYTHON = {
  'shop/__init__.py': '',
  'shop/receipt.py':
    'from .money import settle\n\n\ndef receipt(cents):\n    return "Total: " + settle(cents)\n\n\ndef receipt_total_is_wrong(receipt):\n    """The receipt shows a wrong total."""\n    return not receipt\n',
  'shop/money.py':
    'def at_import():\n    return 100\n\n\nUNIT = at_import()\n\n\ndef settle(amount):\n    return str(UNIT // amount)\n\n\ndef unused(amount):\n    return amount\n',
};
const ISSUE = 'The receipt has a wrong total\n\n```python\nfrom shop.receipt import receipt\nreceipt(0)\n```\n';

const reasonsOf = ({ locations }, name: string) =>
  locations.find(({ function_name }) => function_name === name)?.reasons.join('; ') ?? '';

test.skipIf(!HAS_PYTHON)('running the example finds code that the issue does not name, and where it fails', () => {
  const repo = scratch().init(PYTHON);
  const before = repo.snapshot();
  const [read, run] = [[], ['--probe']].map((more) => repo.json('locate', ['--issue', '-', ...more], { input: ISSUE }));
  const chanceOf = ({ locations }, name: string) =>
    locations.find(({ function_name }) => function_name === name)?.probability ?? 0;
  expect(reasonsOf(run, 'settle')).toMatch(/^raises the error in the issue's example/);
  expect(reasonsOf(run, 'receipt')).toMatch(/^is on the way to the error/);
  for (const name of ['at_import', 'unused', 'receipt_total_is_wrong']) {
    expect(reasonsOf(run, name)).not.toContain('example');
    expect(chanceOf(run, name)).toBeLessThan(chanceOf(run, name === 'receipt_total_is_wrong' ? 'receipt' : 'settle'));
  }
  expect([chanceOf(read, 'settle') < 0.01, chanceOf(run, 'settle') > 0.1]).toEqual([true, true]);
  expect(JSON.stringify(read)).not.toContain('example');
  expect(repo.snapshot()).toEqual(before);
});

test('a script is followed too', () => {
  const repo = scratch().init({
    'package.json': '{ "name": "links", "type": "module" }',
    'links.js':
      'export function link(text) {\n  return tidy(text);\n}\nfunction tidy(text) {\n  return text.trim();\n}\nexport function linkAll(all) {\n  return all;\n}\n',
  });
  const input = "A link keeps its slash\n\n```js\nimport { link } from './links.js';\nlink('a/');\n```\n";
  const found = repo.json('locate', ['--issue', '-', '--probe'], { input });
  expect(['link', 'tidy', 'linkAll'].map((name) => reasonsOf(found, name).includes('runs in'))).toEqual([
    true,
    true,
    false,
  ]);
});

test('with nothing to run, the words decide and a note says why', () => {
  const repo = scratch().init(PYTHON);
  const input = 'The receipt has a wrong total.';
  const [read, run] = [[], ['--probe']].map((more) => repo.json('locate', ['--issue', '-', ...more], { input }));
  expect(run).toEqual({ ...read, notes: ['Running gave no evidence: the issue has no example to run.'] });
  expect(repo.run(['locate', '--issue', '-', '--setup', 'true'], { input })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('without --probe'),
  });
});

test('a flag leads to where it is declared and read, and a part of it names nothing', () => {
  const repo = scratch().init({
    'cli.py': 'def options(parser):\n    parser.add_argument("--output-format")\n',
    'report.py': 'def write(settings):\n    return settings.output_format == "json"\n',
    'dates.py': 'class Day:\n    def format(self, output):\n        return output\n',
    'far.py': 'def quux():\n    return 1\n',
  });
  const found = repo.json('locate', ['--issue', '-'], {
    input: '`--output-format` is ignored when it is given twice.',
  });
  const files = found.files.map(({ file }) => file);
  expect(files[0]).toBe('report.py');
  expect(files).not.toContain('far.py');
  expect(
    ['options', 'write', 'format'].map((name) => reasonsOf(found, name).includes('handles `--output-format`')),
  ).toEqual([true, true, false]);
  expect(reasonsOf(found, 'format')).not.toContain('is named');
});
