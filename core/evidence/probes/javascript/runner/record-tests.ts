import { join, relative, sep } from 'node:path';
import { Modules, type Bridge } from './modules';
import type { Realm } from './realm';
import { Recorder } from './recorder';
import type { Sources } from './sources';

type Callable = (...values: unknown[]) => unknown;

const FRAMEWORK =
  /^(node:)?(test|assert)(\/|$)|^(vitest|@jest\/globals|mocha|tap|tape|ava|uvu|chai|expect|should|bun:test)(\/|$)/;
const GLOBALS =
  'describe context suite it test specify expect assert jest vi before after beforeAll afterAll beforeEach afterEach';
const TEST_SIDE = /(^|\/)_*(tests?|specs?|fixtures?)_*\/|[./](test|spec)\.\w+$/;
const EQUALS = /^(toBe|to(Strict)?Equal|(deep|strict|deepStrict)?(equals?|same)|eql|is)$/i;
const WAIT_MS = 20;
/** For each file. */
const MOST_CPU_MS = 600;

/** Runs test files with a stand-in for their framework, and gives the calls that they make as JSON Lines. */
export async function recordTests(
  paths: string[],
  overlay: Record<string, string>,
  base: Sources,
  realm: Realm,
): Promise<string> {
  const sources = base.withFiles(overlay);
  const recorder = new Recorder(sources.root, () => realm.takeReached());
  const pending: Promise<unknown>[] = [];
  let start = process.cpuUsage();
  const attempt = (body: unknown, values: unknown[]): void => {
    if (typeof body !== 'function' || process.cpuUsage(start).user > MOST_CPU_MS * 1000) return;
    const run = async (): Promise<unknown> => await Reflect.apply(body, anything(), values);
    pending.push(run().catch(() => undefined));
  };

  /** Any member and any call of it works. Functions that it is given run at once, and no assertion fails. */
  function anything(name = '', subject?: unknown[]): Callable {
    return new Proxy(function () {}, {
      get: (_, key) => {
        if (key === Symbol.toPrimitive) return () => '';
        if (key === 'call') return (_self: unknown, ...values: unknown[]) => anything(name, subject)(...values);
        if (key === 'then' || typeof key === 'symbol') return undefined;
        return key === '__esModule' || anything(key, key === 'not' ? [NaN, NaN] : subject);
      },
      construct: () => anything(),
      apply: (_, __, values: unknown[]) => {
        const [first, second] = values;
        if (/^(each|for)$/.test(name) && Array.isArray(first)) {
          const rows = 'raw' in first ? rowsOf(String(first[0]), values.slice(1)) : (first as unknown[]);
          return (_title: unknown, body: unknown) => {
            for (const row of rows) attempt(body, name === 'each' && Array.isArray(row) ? row : [row]);
          };
        }
        if (/^(fn|spy|stub)$/.test(name)) return typeof first === 'function' ? first : () => undefined;
        if (EQUALS.test(name) && subject?.length === 1) recorder.assert(subject[0], first);
        else if (EQUALS.test(name) && !subject) recorder.assert(first, second);
        if (!/^(skip|todo|mock|doMock|bench|after\w*|teardown)$/.test(name) && (!subject || subject.length === 0))
          for (const value of values) attempt(value, [anything()]);
        return anything('', name === 'expect' ? [first] : subject);
      },
    });
  }

  const isTestSide = (file: string): boolean => {
    const path = relative(sources.root, file).replaceAll(sep, '/');
    return paths.includes(path) || path in overlay || TEST_SIDE.test(path);
  };
  const bridge: Bridge = (specifier, importer, load) => {
    if (!isTestSide(importer) || importer.includes('node_modules')) return load().exports;
    if (FRAMEWORK.test(specifier)) return anything(specifier);
    try {
      const { exports, filename } = load();
      if (filename === undefined || isTestSide(filename) || filename.includes('node_modules')) return exports;
      return recorder.wrap(exports, filename, !(Object(exports) as { __esModule?: boolean }).__esModule);
    } catch (error) {
      if ((error as { code?: string }).code !== 'MODULE_NOT_FOUND') throw error;
      return anything();
    }
  };
  for (const name of GLOBALS.split(' ')) Object.assign(globalThis, { [name]: anything(name) });
  const modules = new Modules(sources, realm, bridge);
  for (const path of paths) {
    start = process.cpuUsage();
    await modules.load(join(sources.root, path), join(sources.root, path)).catch(() => undefined);
    await Promise.race([Promise.all(pending.splice(0)), new Promise((resolve) => setTimeout(resolve, WAIT_MS))]);
  }
  return [...recorder.calls.values()].map((call) => JSON.stringify(call)).join('\n');
}

/** The rows of a table that is written as a template. */
function rowsOf(heading: string, cells: readonly unknown[]): object[] {
  const names = heading.split('|').map((name) => name.trim());
  return Array.from({ length: cells.length / names.length }, (_, row) =>
    Object.fromEntries(names.map((name, column) => [name, cells[row * names.length + column]])),
  );
}
