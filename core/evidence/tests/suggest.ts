import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { isFile } from '../../patch/tree';
import { WorkingTree } from '../../repo/working-tree';
import { unlessMissing } from '../../support/errors';
import { decodeProse } from '../../support/text';

export interface SuggestedCommands {
  tests: string[];
  checks: string[];
}

interface Project {
  isWindows: boolean;
  /** Whether the top folder has an entry of this name. */
  has: (name: string | RegExp) => boolean;
  /** Empty for a file that is not there. */
  text: (path: string) => Promise<string>;
  /** The names in a folder. */
  list: (folder: string) => Promise<string[]>;
}

type Suggestions = Record<keyof SuggestedCommands, (string | false)[]>;

const CHECK_SCRIPTS = ['typecheck', 'type-check', 'check-types', 'lint'];
const LOCK_FILES = { pnpm: /^pnpm-(lock|workspace)\.yaml$/, yarn: /^yarn\.lock$/, bun: /^bun\.lockb?$/ };

/** Commands that the project's files point to, likeliest first. Nothing is run, and no text of a file is passed on. */
export async function suggestCommands(root: string, platform = process.platform): Promise<SuggestedCommands> {
  const list = async (folder: string): Promise<string[]> => (await unlessMissing(readdir(join(root, folder)))) ?? [];
  const names = await list('.');
  const project: Project = {
    list,
    isWindows: platform === 'win32',
    has: (wanted) => names.some((name) => (typeof wanted === 'string' ? name === wanted : wanted.test(name))),
    text: async (path) => {
      const entry = (await new WorkingTree(root).read([path]).catch(() => undefined))?.get(path);
      return isFile(entry) ? decodeProse(entry.content) : '';
    },
  };
  const found = await Promise.all([forNode, forPython, forOthers].map((suggest) => suggest(project)));
  const merged = (key: keyof Suggestions): string[] => found.flatMap((one) => one[key]).filter((one) => one !== false);
  return { tests: merged('tests'), checks: merged('checks') };
}

async function forNode({ has, text }: Project): Promise<Suggestions> {
  if (!has('package.json')) return { tests: [], checks: [] };
  type Manifest = { scripts?: Record<string, unknown>; workspaces?: unknown; packageManager?: unknown };
  const manifest = parse(await text('package.json')) as Manifest | null | undefined;
  const [manager = 'npm'] =
    Object.entries(LOCK_FILES).find(
      ([name, file]) => has(file) || String(manifest?.packageManager).startsWith(`${name}@`),
    ) ?? [];
  const hasScript = (name: string): boolean => {
    const script = manifest?.scripts?.[name];
    return typeof script === 'string' && !script.includes('no test specified');
  };
  const scripts = CHECK_SCRIPTS.filter(hasScript);
  return {
    tests: [
      hasScript('test') && (manager === 'bun' ? 'bun run test' : `${manager} test`),
      has('pnpm-workspace.yaml') && 'pnpm -r --no-bail test',
      manager === 'npm' && !!manifest?.workspaces && 'npm test --workspaces --if-present',
      has(/^vitest\.config\./) && 'vitest run --reporter=verbose',
      has(/^jest\.config\./) && 'jest --verbose',
      has(/^\.mocharc/) && 'mocha',
    ],
    checks: [
      ...scripts.map((name) => `${manager} run ${name}`),
      has('tsconfig.json') && scripts.every((name) => name === 'lint') && 'tsc --noEmit',
      has(/^(eslint\.config\.|\.eslintrc)/) && !hasScript('lint') && 'eslint .',
    ],
  };
}

async function forPython({ has, text, list, isWindows }: Project): Promise<Suggestions> {
  const files = ['pyproject.toml', 'setup.cfg', 'tox.ini', 'requirements.txt', 'requirements-dev.txt'];
  const settings = (await Promise.all(files.map(text))).join('\n');
  const inTests = [...(await list('tests')), ...(await list('test'))];
  const isTest = /^test.*\.py$|_test\.py$/;
  const hasTests = has(isTest) || inTests.some((name) => isTest.test(name));
  const usesPytest =
    has(/^(pytest\.ini|conftest\.py)$/) || inTests.includes('conftest.py') || /\bpytest\b/.test(settings);
  const python = has(/^\.?venv$/) || isWindows ? 'python' : 'python3';
  return {
    tests: [
      inTests.includes('runtests.py') && `${python} tests/runtests.py -v 2`,
      usesPytest && `${python} -m pytest`,
      has('manage.py') && `${python} manage.py test -v 2`,
      !usesPytest && hasTests && `${python} -m pytest`,
      !usesPytest && hasTests && `${python} -m unittest discover -v`,
    ],
    checks: [
      (has(/^\.?mypy\.ini$/) || /^\[(tool\.)?mypy/m.test(settings)) && 'mypy .',
      (has('pyrightconfig.json') || settings.includes('[tool.pyright')) && 'pyright',
      (has(/^\.?ruff\.toml$/) || settings.includes('[tool.ruff')) && 'ruff check .',
      (has('.flake8') || settings.includes('[flake8]')) && 'flake8',
    ],
  };
}

async function forOthers({ has, text, list, isWindows }: Project): Promise<Suggestions> {
  const makefile = await text('Makefile');
  // cmd.exe reads a slash as the start of an option, and cannot run the wrapper that is written for sh.
  const wrapper = (name: string, ending: string): string | undefined =>
    isWindows ? (has(name + ending) ? `.\\${name}${ending}` : undefined) : has(name) ? `./${name}` : undefined;
  return {
    tests: [
      has('go.mod') && 'go test ./...',
      (await list('.config')).includes('nextest.toml') && 'cargo nextest run --workspace --no-fail-fast',
      has('Cargo.toml') && 'cargo test --workspace --no-fail-fast',
      has('pom.xml') && `${wrapper('mvnw', '.cmd') ?? 'mvn'} -B test`,
      has(/^(build|settings)\.gradle/) && `${wrapper('gradlew', '.bat') ?? 'gradle'} --no-daemon test`,
      has(/\.(sln|csproj)$/) && 'dotnet test',
      has('.rspec') && 'bundle exec rspec',
      has(/^phpunit\.xml/) && 'phpunit --log-junit junit.xml',
      /^test:/m.test(makefile) && 'make test',
    ],
    checks: [
      has('go.mod') && 'go vet ./...',
      has('Cargo.toml') && 'cargo check --workspace',
      /^lint:/m.test(makefile) && 'make lint',
    ],
  };
}
