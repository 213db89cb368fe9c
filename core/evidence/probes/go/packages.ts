import { posix } from 'node:path';
import type { Checkout } from '../../../checkout/checkout';
import { quoted } from '../../../checkout/processes';
import { excerpt } from '../../../support/text';

import { RUNNER_NEEDS, warmCacheIn } from './build-cache';

export interface Module {
  folder: string;
  path: string;
}

/** A package's name, or why it cannot be imported. */
export type Listed = { name: string } | { problem: string };

export function modulePathIn(text: string): string | undefined {
  return /^module\s+"?([^\s"]+)/m.exec(text)?.[1];
}

export function moduleAround(modules: readonly Module[], folder: string): Module | undefined {
  const around = modules.filter((one) => one.folder === '.' || `${folder}/`.startsWith(`${one.folder}/`));
  return around.sort((a, b) => b.folder.length - a.folder.length)[0];
}

export function importPathOf(module: Module, folder: string): string {
  return posix.join(module.path, posix.relative(module.folder, folder));
}

/** The first line that says what is wrong. */
export function problemIn(output: string): string {
  const lines = output.split('\n').filter((line) => line.trim() && !/^(#|go: downloading)/.test(line));
  return excerpt((lines[0] ?? 'go failed').trim(), 200);
}

/** What the go command knows of one checkout. */
export class Packages {
  private readonly listed = new Map<string, Listed>();
  private readonly folders = new Map<string, string | undefined>();

  /** Sets the build cache, once it is known whether the sandbox's own is warm. */
  private prefix?: string;

  private constructor(
    private readonly checkout: Checkout,
    readonly modules: readonly Module[],
    private readonly files: readonly string[],
  ) {}

  static async of(checkout: Checkout): Promise<Packages> {
    const { output, exitCode } = await checkout.run('git -c core.quotePath=false ls-files -co "*go.mod" "*.go"');
    const files = (exitCode === 0 ? output.split(/\r?\n/) : ['go.mod']).filter(
      (path) => !/(^|\/)(vendor|testdata)\//.test(path),
    );
    const modules: Module[] = [];
    for (const file of files.filter((path) => posix.basename(path) === 'go.mod')) {
      const path = modulePathIn((await checkout.read(file))?.toString() ?? '');
      if (path) modules.push({ folder: posix.dirname(file), path });
    }
    return new Packages(
      checkout,
      modules,
      files.filter((path) => /(?<!_test)\.go$/.test(path)),
    );
  }

  /** The folder of the project that an import names. */
  folderOf(path: string): string | undefined {
    const [module] = this.modules
      .filter((one) => `${path}/`.startsWith(`${one.path}/`))
      .sort((a, b) => b.path.length - a.path.length);
    return module && posix.join(module.folder, `.${path.slice(module.path.length)}`);
  }

  /** The one nearest to the top. */
  async folderNamed(name: string): Promise<string | undefined> {
    if (this.folders.has(name)) return this.folders.get(name);
    const isLikely = (file: string): boolean =>
      !file.includes('/') || posix.basename(posix.dirname(file)).includes(name);
    const order = (file: string): number => file.split('/').length + (isLikely(file) ? 0 : 100);
    let found: string | undefined;
    for (const file of this.files.toSorted((a, b) => order(a) - order(b))) {
      if (/^package\s+(\S+)/m.exec((await this.checkout.read(file))?.toString() ?? '')?.[1] !== name) continue;
      found = posix.dirname(file);
      break;
    }
    this.folders.set(name, found);
    return found;
  }

  get(module: Module, path: string): Listed {
    return this.listed.get(`${module.folder} ${path}`) ?? { problem: `${path} is no package` };
  }

  /** Compiles them too, which the build would have to do anyway. */
  async list(module: Module, paths: readonly string[]): Promise<void> {
    const isPath = (path: string): boolean =>
      /^\w[\w.~+/-]*$/.test(path) && !/\.\.\.|\.go$|^(all|std|cmd|tool|work)$/.test(path);
    const unknown = [...new Set(paths)].filter((path) => isPath(path) && !this.listed.has(`${module.folder} ${path}`));
    if (unknown.length === 0) return;
    this.prefix ??= await this.cacheFor(module, unknown);
    const format =
      '@@ {{.ImportPath}} {{.Name}} {{len .Export}} {{with .Error}}{{.Err}}{{end}}{{range .DepsErrors}}{{.Err}}{{end}}';
    const { output } = await this.go(module, ['list', '-e', '-export', '-f', format, ...unknown]);
    const [log = '', ...entries] = output.split(/^@@ /m);
    for (const path of unknown) {
      const entry = entries.find((one) => one.startsWith(`${path} `)) ?? '';
      const [, name = '', size = '0', error = ''] = /^\S+ (\S*) (\d+) (.*)$/s.exec(entry) ?? [];
      const isSound = size !== '0' || path === 'unsafe';
      this.listed.set(`${module.folder} ${path}`, isSound ? { name } : { problem: problemIn(error.trim() || log) });
    }
  }

  go({ folder }: Module, words: readonly string[]): ReturnType<Checkout['run']> {
    return this.checkout.run(`cd ${quoted(`./${folder}`)} && ${this.prefix ?? ''}go ${words.map(quoted).join(' ')}`);
  }

  private async cacheFor(module: Module, paths: readonly string[]): Promise<string> {
    const format = '{{if and .Standard .Stale}}{{.ImportPath}}{{end}}';
    const stale = (
      await this.go(module, ['list', '-e', '-deps', '-f', format, ...RUNNER_NEEDS, ...paths])
    ).output.split(/\r?\n/);
    if (!stale.includes('fmt')) return '';
    const folder = await warmCacheIn(this.checkout, stale);
    return process.platform === 'win32' ? `set "GOCACHE=${folder}" && ` : `GOCACHE=${quoted(folder)} `;
  }
}
