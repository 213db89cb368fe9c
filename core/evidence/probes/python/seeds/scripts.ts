import { posix } from 'node:path';
import type { Seed } from '../../language';
import type { Step } from './assertions';
import { trimmedImport } from './imports';
import { isImport, neededBy, readBy } from './names';
import type { Project } from './project';
import { stepsOf, type Test } from './test-file';

const MOST_STATEMENTS = 120;
/** Of a test, before those that do not reach the changed code are left out. */
const MOST_STEPS = 300;

export function seedOf(source: Seed['source'], setup: readonly string[], steps: readonly Step[]): Seed {
  const kept = steps.slice(0, MOST_STATEMENTS);
  return {
    source,
    script: { setup: [...setup], statements: kept.map(({ code }) => code) },
    stated: kept.map(({ stated }) => stated),
  };
}

export function insideOf(test: Test): string[] {
  return ['from patchjury_probe import inside', `inside(${JSON.stringify(test.file.targetOf(test))})`];
}

/** Those of a module's statements that the steps need, with imports cut down to the names that are used. */
export function supportFor(
  steps: readonly Step[],
  support: readonly string[],
  isKept?: (code: string) => boolean,
): string[] {
  const codes = steps.map(({ code }) => code);
  const needed = neededBy(codes, support, isKept);
  const used = new Set([...codes, ...needed].flatMap(readBy));
  return needed.flatMap((code) => (isImport(code) ? trimmedImport(code, used) : code));
}

/** A relative import in a file, as a script outside the package has to write it. */
export function absolute(code: string, path: string, project: Project): string {
  return code.replace(/^from (\.+)(\S*)/, (_, dots: string, tail: string) => {
    const folder = posix.join(path, '../'.repeat(dots.length), '__init__.py');
    return `from ${[project.moduleOf(folder), tail].filter(Boolean).join('.')}`;
  });
}

/** Whether a test means the same without its framework, which makes its script quicker and easier to read. */
export function standsAlone(test: Test, fixtures: readonly string[], project: Project): boolean {
  const { owner, block, file } = test;
  return (
    !owner &&
    fixtures.length === 0 &&
    !project.usesDjango &&
    block.decorators.every((one) => /parametrize|skip|xfail|slow/i.test(one)) &&
    !/autouse|^def setup|^pytestmark/m.test(file.source.text)
  );
}

export function scriptOfTest(test: Test, project: Project): { setup: string[]; steps: Step[] } {
  const { steps, fixtures } = stepsOf(test);
  const { path } = test.file.source;
  const support = standsAlone(test, fixtures, project) ? supportFor(steps, test.file.support) : undefined;
  // A neighbour such as `helpers` can be imported only once the framework has set the path.
  const needsPath = support?.some((code) => {
    const module = /^(?:from|import) (\w[\w.]*)/.exec(code)?.[1];
    return module !== undefined && project.fileOf(module, path) !== project.fileOf(module);
  });
  const setup = support && !needsPath ? support.map((code) => absolute(code, path, project)) : insideOf(test);
  return { setup, steps: steps.slice(0, MOST_STEPS) };
}
