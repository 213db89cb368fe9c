import { join } from 'node:path';
import { compileFunction } from 'node:vm';
import type { Outcome } from '../../script';
import { cut, describe, describeResult, errorOf } from './describe';
import { Modules, namespaceOf } from './modules';
import { PROBE, type Job, type Report, type Step } from './protocol';
import { NeverSettles, type Realm } from './realm';
import { recordTests } from './record-tests';
import { MODULE_NAMES, type Sources } from './sources';

type Binding = [imported: string, local: string, assign: (value: unknown) => void];
type Action = () => Promise<unknown>;

/** A value that is data for the search, and is not cut. */
class Verbatim {
  constructor(readonly text: string) {}
}

/** What a script's rewritten statements call. */
class Scope {
  readonly actions: Action[] = [];
  /** Why a name has no value. */
  readonly missing = new Map<string, string>();
  readonly watched = new Map<string, { value: unknown; before: string }>();
  /** Imports are live, so they are read again before each statement. */
  readonly imports = new Map<string, () => void>();

  constructor(
    private readonly modules: Modules,
    private readonly file: string,
    readonly recordTests: (paths: string[], overlay: Record<string, string>) => Promise<Verbatim>,
  ) {}

  async bind(specifier: string, bindings: Binding[]): Promise<void> {
    const { exports } = await this.modules.load(specifier, this.file);
    for (const [imported, local, assign] of bindings) {
      const isOwn = imported !== '*' && imported !== 'default';
      const holder = isOwn ? (Object(exports) as Record<string, unknown>) : namespaceOf(exports);
      // It may be a type, so it is a fault only where it is used as a value.
      if (imported !== '*' && !(imported in holder))
        this.missing.set(local, `${specifier} does not export ${imported}`);
      else this.imports.set(local, () => assign(imported === '*' ? holder : holder[imported]));
    }
  }

  watch(label: string, value: unknown): unknown {
    if (typeof value === 'object' && value !== null && !this.watched.has(label))
      this.watched.set(label, { value, before: describe(value) });
    return value;
  }
}

export async function runJob(
  job: Job,
  sources: Sources,
  realm: Realm,
  report: (message: Report) => void,
): Promise<void> {
  const { steps, ended = {} } = job;
  const file = join(sources.root, 'probe.ts');
  const modules = new Modules(sources, realm);
  const scope = new Scope(
    modules,
    file,
    async (paths, overlay) => new Verbatim(await recordTests(paths, overlay, sources, realm)),
  );
  compile(steps, sources, file).call(undefined, ...modules.valuesFor(file, { exports: {} }), scope);
  for (let index = steps.length - 1; index >= 0; index--)
    if (steps[index]?.isHoisted) scope.actions[index]?.().catch(() => undefined);

  for (const [index, step] of steps.entries()) {
    const notRun = step.uses.map((name) => scope.missing.get(name)).find((cause) => cause !== undefined);
    for (const refresh of scope.imports.values()) refresh();
    for (const name of step.declares) for (const map of [scope.missing, scope.imports]) map.delete(name);
    const ends = ended[index];
    const skipped = ends === undefined ? notRun !== undefined && { notRun } : { ends };
    const outcome: Outcome = skipped || (await observe(step, scope.actions[index] as Action, scope, realm));
    const failure = outcome.raises ? `raises ${outcome.raises.type}: ${outcome.raises.message}` : outcome.ends;
    const cause =
      outcome.notRun ?? (failure && `${step.loads ? 'importing' : 'defining'} ${step.declares.join(', ')} ${failure}`);
    if (cause !== undefined) for (const name of step.declares) scope.missing.set(name, cause);
    report({ outcome, reached: realm.takeReached() });
  }
}

function compile(steps: readonly Step[], sources: Sources, file: string): (...values: unknown[]) => unknown {
  const names = [...new Set(steps.flatMap(({ declares }) => declares))];
  const added = (body: string): string => `${PROBE}.actions.push(async () => {\n${body}\n});`;
  const link = (parts: readonly string[]): ReturnType<typeof compile> =>
    compileFunction(
      `'use strict'; ${names.map((name) => `var ${name};`).join(' ')}\n${parts.map((part) => `(() => {${part}\n})();`).join('\n')}`,
      [...MODULE_NAMES, PROBE],
      { filename: file },
    ) as ReturnType<typeof compile>;
  const partOf = ({ body, dialect }: Step): string => (dialect ? sources.statement(added(body), dialect) : added(body));
  try {
    return link(steps.map(partOf));
  } catch {
    // What the engine refuses costs that statement only.
    names.splice(0, Infinity, ...names.filter((name) => !problemOf(() => `'use strict'; var ${name};`)));
    return link(
      steps.map((step) => {
        const problem = problemOf(() => `'use strict'; ${partOf(step)}`);
        return problem ? added(`throw new SyntaxError(${JSON.stringify(problem)});`) : partOf(step);
      }),
    );
  }
}

function problemOf(code: () => string): string | undefined {
  try {
    compileFunction(code());
    return undefined;
  } catch (error) {
    return errorOf(error).message;
  }
}

async function observe(step: Step, action: Action, scope: Scope, realm: Realm): Promise<Outcome> {
  const outcome: Outcome = {};
  scope.watched.clear();
  try {
    const value = await realm.settle(async () => {
      const result = await action();
      return result instanceof Verbatim ? result.text : cut(await describeResult(result));
    });
    if (step.hasValue) outcome.value = value;
  } catch (error) {
    if (error instanceof NeverSettles) return (realm.takePrinted(), { ends: 'hangs' });
    outcome.raises = errorOf(error);
  }
  const changes = [...scope.watched].flatMap(([label, { value, before }]) => {
    const after = describe(value);
    return after === before ? [] : `${label} becomes ${after}`;
  });
  const printed = realm.takePrinted();
  if (printed) outcome.printed = cut(printed);
  if (changes.length > 0) outcome.changes = cut(changes.join('; '));
  if (outcome.value === 'undefined' && (printed || changes.length > 0)) delete outcome.value;
  return outcome;
}
