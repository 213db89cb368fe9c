import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, extname, join, relative, sep } from 'node:path';
import { compileFunction } from 'node:vm';
import { MARKED_FILES } from './protocol';
import { Resolver } from './resolver';
import { MODULE_EXTRAS, toCommonJs, withOwnImports, type Compiler } from './transpile';

export const MODULE_NAMES = ['exports', 'require', 'module', '__filename', '__dirname', MODULE_EXTRAS];

interface Compiled {
  run: (...values: unknown[]) => unknown;
  way: 'import' | 'require';
  awaits?: boolean;
}

const ASSET = /\.(css|s[ac]ss|less|svg|png|jpe?g|gif|webp|woff2?)$/;
// Sucrase drops namespaces, and leaves decorators as they are.
const NEEDS_COMPILER = /^\s*(export\s+)?(namespace|module)\s+[\w.]+\s*\{|^\s*@[A-Za-z_$][\w$.]*(\(|\s)/m;

/** The project's files as functions. */
export class Sources {
  private readonly files = new Map<string, Compiled | Error>();
  private readonly statements = new Map<string, string>();
  private readonly marked = JSON.parse(readFileSync(join(__dirname, MARKED_FILES), 'utf8')) as Record<string, string[]>;

  constructor(
    readonly root: string,
    /** Texts that stand in for what is on disk, by absolute path. */
    private readonly overlay: ReadonlyMap<string, string> = new Map(),
    private readonly below?: Sources,
    readonly resolver = new Resolver(root, new Set(overlay.keys())),
  ) {}

  withFiles(texts: Record<string, string>): Sources {
    return new Sources(
      this.root,
      new Map(Object.entries(texts).map(([path, text]) => [join(this.root, path), text])),
      this,
    );
  }

  compiled(file: string): Compiled {
    if (this.below && !this.overlay.has(file)) return this.below.compiled(file);
    let known = this.files.get(file);
    try {
      known ??= this.compile(file);
    } catch (error) {
      known = new SyntaxError(`${file}: ${error instanceof Error ? error.message : String(error)}`);
    }
    this.files.set(file, known);
    if (known instanceof Error) throw known;
    return known;
  }

  statement(code: string, dialect: string): string {
    const file = join(this.root, `probe.${dialect}`);
    const result =
      this.statements.get(code) ?? toCommonJs(code, file, this.resolver.optionsFor(file), this.compilerFor(code, file));
    this.statements.set(code, result);
    return result;
  }

  private compile(file: string): Compiled {
    if (ASSET.test(file))
      return { run: link(`module.exports = ${JSON.stringify(basename(file))};`, file), way: 'require' };
    const onDisk = this.overlay.get(file) ?? readFileSync(file, 'utf8');
    const [original, marked = onDisk] = this.marked[relative(this.root, file).replaceAll(sep, '/')] ?? [];
    const text = (original === onDisk ? marked : onDisk).replace(/^\uFEFF/, '').replace(/^#!.*/, '');
    if (extname(file) === '.json')
      return { run: link(`module.exports = JSON.parse(${JSON.stringify(text)});`, file), way: 'require' };
    if (!/\.([cm]?ts|tsx|mjs)$/.test(file)) {
      try {
        return { run: link(withOwnImports(text, file), file), way: 'require' };
      } catch {
        // It is an ES module, or has JSX.
      }
    }
    const code = toCommonJs(text, file, this.resolver.optionsFor(file), this.compilerFor(text, file));
    try {
      // In a function of its own, it can declare such names as `__dirname`.
      return { run: link(`(function () {${code}\n})();`, file), way: 'import' };
    } catch {
      return { run: link(`return (async function () {${code}\n})();`, file), way: 'import', awaits: true };
    }
  }

  /** The project's own TypeScript, which is slow to load. */
  private compilerFor(text: string, file: string): Compiler | undefined {
    const code = NEEDS_COMPILER.test(text) ? text.replace(/\/\*[^]*?\*\/|`[^`]*`/g, '') : '';
    if (!NEEDS_COMPILER.test(code)) return undefined;
    try {
      const compiler = createRequire(file)('typescript') as Partial<Compiler>;
      if (compiler.transpileModule) return compiler as Compiler;
    } catch {
      // Namespaces that hold only types need none.
    }
    if (!/^\s*@|^\s*(export\s+)?namespace\s[^]*?^\s+export\s+(const|let|function|class|enum)\b/m.test(code))
      return undefined;
    throw new Error('decorators and namespaces need the package typescript, which is not installed');
  }
}

function link(code: string, filename: string): Compiled['run'] {
  return compileFunction(code, MODULE_NAMES, { filename }) as Compiled['run'];
}
