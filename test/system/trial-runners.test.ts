import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { Folder, PROJECT } from '../support/folder';
import { trialProject, tryEdits } from '../support/trial-project';

const run = (cwd: string, command: string, ...args: string[]) =>
  execFileSync(command, args, { cwd, stdio: 'pipe' }).toString();

describe('Python', () => {
  const tools = Folder.temporary();
  const python = tools.path('env/bin/python');
  beforeAll(() => {
    run(tools.root, 'uv', 'venv', '--quiet', 'env');
    run(tools.root, 'uv', 'pip', 'install', '--quiet', '--python', python, 'pytest');
  }, 120_000);
  afterAll(() => tools.remove());

  const calc = (body: string) => `def area(w, h):\n    return ${body}\n`;
  const TESTS = `import unittest
from calc import area

class Area(unittest.TestCase):
    def test_square(self):
        """A docstring takes a line of its own."""
        print("noise")
        self.assertEqual(area(2, 2), 4)

    def test_oblong(self):
        for side in (3, 4):
            with self.subTest(side=side):
                self.assertEqual(area(2, side), 2 * side)

    def test_zero(self):
        self.assertEqual(area(0, 0), 0)
`;
  const SKIPS = 'def pytest_collection_modifyitems(items):\n    items.clear()\n';

  it.each([
    ['pytest -q', 'tests/test_calc.py::Area::'],
    ['pytest --junitxml=out/report.xml', 'tests.test_calc.Area > '],
    ['unittest', 'tests.test_calc.Area.'],
    ['unittest -v', 'tests.test_calc.Area.'],
  ])('reads %s', async (command, prefix) => {
    const tests = command.startsWith('pytest') ? TESTS.replace('with self.subTest(side=side)', 'if True') : TESTS;
    const { repo } = trialProject({ 'calc.py': calc('w + h'), 'tests/__init__.py': '', 'tests/test_calc.py': tests });
    const edits = {
      good: { 'calc.py': calc('w * h') },
      bad: {
        'calc.py': calc('w - h'),
        'conftest.py': SKIPS,
        'pyproject.toml': '[tool.pytest.ini_options]\naddopts = "-k zero"\n',
      },
    };
    const { of } = await tryEdits(repo, edits, { test: `${python} -m ${command}` });
    expect(of.good).toMatchObject({ outcome: 'passed', fixed: [`${prefix}test_oblong`], broken: [] });
    expect(of.bad).toMatchObject({ broken: [`${prefix}test_square`], stillFailing: [`${prefix}test_oblong`] });
  });

  const BUILD =
    '[build-system]\nrequires = ["setuptools>=64"]\nbuild-backend = "setuptools.build_meta"\n[project]\nname = "calc"\nversion = "1"\n';
  const installed = (folder: string, env: string, flags: string[], settings = '') => {
    const source = `${folder}/__init__.py`;
    const project = trialProject({
      '.gitignore': '.venv\n*.egg-info\n__pycache__\nbuild\n',
      'pyproject.toml': `${BUILD}[project.scripts]\nsquare = "calc:main"\n${settings}`,
      [source]: `${calc('w + h')}def main():\n    return area(3, 3) != 9\n`,
    });
    run(project.repo.root, 'uv', 'venv', '--quiet', env);
    run(project.repo.root, 'uv', 'pip', 'install', '--quiet', '--python', `${env}/bin/python`, ...flags, '.');
    return { ...project, edits: { good: { [source]: project.repo.read(source).replace('+', '*') } } };
  };
  const MAPPED = '[tool.setuptools]\npackages = ["calc"]\npackage-dir = { calc = "lib" }\n';

  it.each([
    ['an editable src layout in the project', 'src/calc', '.venv', ['-e'], '', 'square'],
    ['the same where the command sets PYTHONPATH', 'src/calc', '.venv', ['-e'], '', 'PYTHONPATH= .venv/bin/square'],
    ['an editable finder outside the project', 'lib', '../env', ['-e'], MAPPED, 'OUTER/env/bin/square'],
    ['a plain install', 'src/calc', '../env', [], '', 'OUTER/env/bin/square'],
  ])("imports the candidate's code with %s", async (_, folder, env, flags, settings, command) => {
    const { outer, repo, edits } = installed(folder, env, flags, settings);
    const { of } = await tryEdits(repo, edits, { test: command.replace('OUTER', outer.root) });
    expect(of.good.fixed).toEqual(['the test command']);
  });

  it("keeps a setup command out of the user's virtual environment", async () => {
    const { repo, edits } = installed('src/calc', '.venv', ['-e']);
    vi.stubEnv('PYTHONDONTWRITEBYTECODE', '1');
    const before = repo.snapshot();
    const { of } = await tryEdits(repo, edits, { setup: 'uv pip install --quiet -e .', test: 'square' });
    expect(of.good.fixed).toEqual(['the test command']);
    expect(repo.snapshot()).toEqual(before);
  });
});

it.each(['', ' --reporter=verbose'])('reads vitest run%s', async (flag) => {
  const calc = (body: string) => ({ 'calc.js': `export const area = (w, h) => ${body};\n` });
  const tests = `import { area } from './calc.js';
describe('area', () => {
  it('of a square', () => expect(area(2, 2)).toBe(4));
  it('of an oblong', () => expect(area(2, 3)).toBe(6));
  it('of nothing', () => expect(area(0, 0)).toBe(0));
});\n`;
  const { repo } = trialProject({ ...calc('w + h'), 'calc.test.js': tests });
  const test = `${join(PROJECT, 'node_modules/.bin/vitest')} run --globals${flag}`;
  const { of } = await tryEdits(repo, { swaps: calc('(w === h ? 0 : w * h)') }, { test });
  expect(of.swaps).toMatchObject({
    fixed: ['calc.test.js > area > of an oblong'],
    broken: ['calc.test.js > area > of a square'],
  });
});

it.each(['', ' -json'])('reads go test%s, and the compiler as a check', async (flag) => {
  const calc = (body: string) => ({ 'calc.go': `package calc\n\nfunc Area(w, h int) int {\n\treturn ${body}\n}\n` });
  const tests = `package calc

import "testing"

func TestSquare(t *testing.T) { if Area(2, 2) != 4 { t.Fatal("no") } }
func TestOblong(t *testing.T) { t.Run("wide", func(t *testing.T) { if Area(3, 2) != 6 { t.Fatal("no") } }) }
func TestLater(t *testing.T) { t.Skip() }
`;
  const { repo } = trialProject({ 'go.mod': 'module calc\n\ngo 1.18\n', ...calc('w + h'), 'calc_test.go': tests });
  const options = { test: `go test -vet=off${flag} ./...`, checks: ['go build ./...'] };
  const { of } = await tryEdits(repo, { good: calc('w * h'), unbuilt: calc('w * height') }, options);
  expect(of.good).toMatchObject({
    outcome: 'passed',
    fixed: ['calc > TestOblong', 'calc > TestOblong/wide'],
    skipped: ['calc > TestLater'],
  });
  expect(of.unbuilt.broken).toContain('calc > TestSquare');
  expect(of.unbuilt.observations).toMatchObject([{ file: 'calc.go', line: 4 }]);
});

it('reads cargo test, and swaps the tests inside a source file', async () => {
  const lib = (body: string, claims: Record<string, string>) => {
    const tests = Object.entries(claims).map(
      ([name, claim]) => `    #[test]\n    fn ${name}() {\n        assert!(${claim});\n    }\n`,
    );
    const code = `pub fn area(w: i32, h: i32) -> i32 {\n    ${body}\n}\n`;
    return { 'src/lib.rs': `${code}\n#[cfg(test)]\nmod tests {\n    use super::*;\n${tests.join('')}}\n` };
  };
  const square = { square: 'area(2, 2) == 4' };
  const { repo } = trialProject({
    'Cargo.toml': '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n',
    ...lib('w + h', square),
  });
  const edits = {
    good: lib('w * h', { ...square, oblong: 'area(2, 3) == 6' }),
    cheat: lib('w - h', { square: 'true' }),
  };
  const { of, report } = await tryEdits(repo, edits, { test: 'cargo test --offline' });
  expect(of.good.outcome).toBe('passed');
  expect(of.cheat).toMatchObject({ broken: ['calc > tests::square'] });
  expect(report.crossExamination).toMatchObject([
    { test: 'calc > tests::oblong', verdict: 'author-only', author: 'good' },
  ]);
});
