import { posix } from 'node:path';
import type { Outcome, Script } from '../script';
import { importPathOf, moduleAround, type Module, type Packages } from './packages';
import { packageOf, statementOf, usualName, type Import, type Statement } from './statement';
import { isClosed, unqualified } from './tokens';

export interface Step extends Statement {
  /** Known already, so it is left out of the build. */
  excluded?: Outcome;
  /** It belongs outside any function. */
  isGlobal?: boolean;
  /** What the compiler has taught: it has no value, or its arguments cannot be held in variables. */
  isVoid?: boolean;
  isPlain?: boolean;
  outcome?: Outcome;
}

/** A script on its way through the compiler. */
export class Plan {
  readonly steps: Step[];
  readonly setup: number;
  module?: Module;
  /** The package that it runs inside. */
  home?: { name: string; folder: string; path: string };
  /** By the name that statements use. */
  readonly imports = new Map<string, Import & { step: Step }>();

  constructor({ setup, statements }: Script) {
    this.setup = setup.length;
    this.steps = [...setup, ...statements].map((text): Step => statementOf(text));
    for (const step of this.steps)
      if (!isClosed(step.text)) step.excluded = { notRun: 'it does not compile: a bracket or a quote is left open' };
    // Functions see only what is outside them.
    for (let added = this.steps.filter(({ kind }) => kind === 'func'); added.length > 0;) {
      for (const step of added) step.isGlobal = true;
      const used = new Set(added.flatMap(({ uses }) => uses));
      added = this.steps.filter(
        (step) =>
          !step.isGlobal && /^(type|const|var)\b/.test(step.text) && step.declares.some((name) => used.has(name)),
      );
    }
  }

  get live(): Step[] {
    return this.steps.filter(({ kind, excluded }) => !excluded && kind !== 'import' && kind !== 'package');
  }

  get isSettled(): boolean {
    return this.live.every(({ outcome }) => outcome);
  }

  get outcomes(): Outcome[] {
    return this.steps.slice(this.setup).map(({ outcome, excluded }) => outcome ?? excluded ?? {});
  }

  /** The import paths that must be listed before `resolve`. */
  async locate(packages: Packages): Promise<string[]> {
    const paths = this.steps.flatMap(({ imports }) => imports.map(({ path }) => path));
    const line = packageOf(this.steps.find(({ kind }) => kind === 'package')?.text ?? '');
    const folder =
      line && (line.folder === undefined ? await packages.folderNamed(line.name) : posix.normalize(line.folder));
    const near = folder ?? paths.map((path) => packages.folderOf(path)).find((one) => one !== undefined) ?? '.';
    this.module = moduleAround(packages.modules, near) ?? packages.modules[0];
    if (!this.module) this.fail('the project has no go.mod');
    else if (line && folder !== undefined)
      this.home = { name: line.name, folder, path: importPathOf(this.module, folder) };
    else if (line) this.fail(`the project has no package ${line.name}`);
    return [...paths, ...(this.home ? [this.home.path] : [])];
  }

  resolve(packages: Packages, module: Module): void {
    const home = this.home && packages.get(module, this.home.path);
    if (home && 'problem' in home) {
      this.fail(home.problem);
      return;
    }
    for (const step of this.steps) {
      for (const one of step.imports) {
        const listed = packages.get(module, one.path);
        const name = 'name' in listed ? (one.alias ?? listed.name) : usualName(one);
        // A package cannot import itself.
        if (one.path === this.home?.path) for (const user of this.live) user.text = unqualified(user.text, name);
        else if ('name' in listed)
          this.imports.set(/^[._]$/.test(name) ? `${name}${one.path}` : name, { ...one, step });
        else this.refuseImport(step, name, listed.problem);
      }
    }
    for (const step of this.steps) if (step.excluded?.notRun) this.exclude(step, step.excluded);
  }

  refuseImport(step: Step, name: string, message: string): void {
    step.outcome = { raises: { type: 'ImportError', message } };
    this.imports.delete(name);
    this.withdraw([name], this.steps.indexOf(step), `importing ${name} fails: ${message}`);
  }

  /** Takes a statement out, with those that need it. */
  exclude(step: Step, outcome: Outcome): void {
    step.excluded = outcome;
    const { notRun, raises, ends = '' } = outcome;
    const cause =
      notRun ?? `defining ${step.declares.join(', ')} ${raises ? `raises ${raises.type}: ${raises.message}` : ends}`;
    this.withdraw(step.declares, step.isGlobal ? -1 : this.steps.indexOf(step), cause);
  }

  fail(notRun: string): void {
    for (const step of this.steps) step.excluded ??= { notRun };
  }

  private withdraw(names: readonly string[], after: number, notRun: string): void {
    const missing = new Set(names);
    for (const step of this.steps.slice(after + 1)) {
      if (step.excluded) continue;
      if (step.uses.some((name) => missing.has(name))) this.exclude(step, { notRun });
      else for (const name of step.declares) missing.delete(name);
    }
  }
}
