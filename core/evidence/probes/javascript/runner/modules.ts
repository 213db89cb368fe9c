import { createRequire, isBuiltin } from 'node:module';
import { dirname } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { Realm } from './realm';
import type { Sources } from './sources';

interface Module {
  exports: unknown;
  filename?: string;
}

/** Decides what a `require` gets. */
export type Bridge = (specifier: string, importer: string, load: () => Module) => unknown;

const native = createRequire(__filename);

/** Stops a synchronous load at a module with a top-level `await`, so that it can be evaluated first. */
class MustAwait extends Error {
  override name = 'Error';

  constructor(readonly file: string) {
    super(`${file} awaits at its top level, so it cannot be required`);
  }
}

/** A CommonJS module is its own default export. */
export function namespaceOf(exports: unknown): Record<string, unknown> {
  const object = Object(exports) as Record<string, unknown>;
  return object.__esModule ? object : { ...object, default: exports };
}

/** One script's modules. Their code is compiled once for all scripts, and evaluated anew for each. */
export class Modules {
  private readonly loaded = Object.create(null) as Record<string, Module | undefined>;

  constructor(
    private readonly sources: Sources,
    private readonly realm: Realm,
    private readonly bridge: Bridge = (_, __, load) => load().exports,
  ) {}

  async load(specifier: string, importer: string): Promise<Module> {
    if (isBuiltin(specifier)) return { exports: this.builtin(specifier) };
    return this.evaluate(this.sources.resolver.resolve(specifier, importer, 'import'));
  }

  /** In the order of `MODULE_NAMES`. */
  valuesFor(file: string, module: Module, way: 'import' | 'require' = 'require'): unknown[] {
    const require = this.requireFor(file, way);
    const { resolver } = this.sources;
    const extras = {
      import: async (specifier: unknown) => namespaceOf((await this.load(String(specifier), file)).exports),
      get meta() {
        const resolve = (specifier: string): string => pathToFileURL(resolver.resolve(specifier, file, 'import')).href;
        return { url: pathToFileURL(file).href, filename: file, dirname: dirname(file), env: process.env, resolve };
      },
    };
    Object.assign(module, { id: file, filename: file, require, parent: {}, paths: [], children: [] });
    return [module.exports, require, module, file, dirname(file), extras];
  }

  private requireFor(file: string, way: 'import' | 'require'): (specifier: string) => unknown {
    const resolve = (specifier: string): string => this.sources.resolver.resolve(specifier, file, way);
    const require = (specifier: string): unknown =>
      this.bridge(specifier, file, () =>
        isBuiltin(specifier) ? { exports: this.builtin(specifier) } : this.evaluateNow(resolve(specifier)),
      );
    require.resolve = (specifier: string): string => (isBuiltin(specifier) ? specifier : resolve(specifier));
    require.cache = this.loaded;
    require.extensions = {};
    return require;
  }

  private builtin(name: string): unknown {
    const exports = native(name) as Record<string, unknown>;
    if (!/^(node:)?module$/.test(name)) return (this.realm.adopt(name, exports), exports);
    const own = (from: string | URL): unknown =>
      this.requireFor(String(from).startsWith('file:') ? fileURLToPath(from) : String(from), 'require');
    return new Proxy(exports, {
      get: (target, key): unknown => (key === 'createRequire' ? own : Reflect.get(target, key)),
    });
  }

  private async evaluate(file: string): Promise<Module> {
    for (;;) {
      try {
        if (this.loaded[file] || !this.sources.compiled(file).awaits) return this.evaluateNow(file);
        const module = (this.loaded[file] = { exports: {} });
        await this.sources.compiled(file).run.apply(undefined, this.valuesFor(file, module, 'import'));
        return module;
      } catch (error) {
        this.loaded[file] = undefined;
        if (!(error instanceof MustAwait) || error.file === file) throw error;
        await this.evaluate(error.file);
      }
    }
  }

  private evaluateNow(file: string): Module {
    const known = this.loaded[file];
    if (known) return known;
    if (file.endsWith('.node')) return { exports: native(file) as unknown };
    const { run, awaits, way } = this.sources.compiled(file);
    if (awaits) throw new MustAwait(file);
    const module = (this.loaded[file] = { exports: {} });
    try {
      run.apply(module.exports, this.valuesFor(file, module, way));
    } catch (error) {
      this.loaded[file] = undefined;
      throw error;
    }
    return module;
  }
}
