import { readdir, readFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import * as z from 'zod/mini';
import type { Checkout } from '../../../checkout/checkout';
import { quoted } from '../../../checkout/processes';
import { assetPath } from '../../../support/assets';
import type { Session } from '../language';
import { outcomeSchema } from '../outcome-schema';
import { OUT_OF_TIME, PROBE_LIMITS, type Outcome, type Run, type RunLimits, type Script } from '../script';
import { blame } from './blame';
import { importPathOf, Packages, problemIn, type Module } from './packages';
import { Plan } from './plan';
import { buildKeyOf, fileKeyOf, programOf, RUNNER_FOLDER } from './program';

const SILENCE_MS = 60_000;

const report = z.object({
  script: z.number(),
  ends: z.string(),
  steps: z.array(z.object({ step: z.number(), outcome: outcomeSchema })),
});

/** Compiles a batch of scripts into one program. Files reach the compiler as an overlay, so the checkout stays as it is. */
export class GoSession implements Session {
  private prepared?: Promise<{ packages: Packages; folder: string; names: string[] }>;
  private turn: Promise<unknown> = Promise.resolve();

  constructor(private readonly checkout: Checkout) {}

  run(scripts: readonly Script[], limits: RunLimits): Promise<Run[]> {
    const runs = this.turn.then(() => this.runAll(scripts, limits));
    this.turn = runs.catch(() => undefined);
    return runs;
  }

  async close(): Promise<void> {
    await this.turn;
  }

  private prepare(): NonNullable<GoSession['prepared']> {
    return (this.prepared ??= (async () => {
      const names = await readdir(assetPath('dist', 'go'));
      const files = await Promise.all(
        names.map(async (name) => [name, await readFile(assetPath('dist', 'go', name))] as const),
      );
      return {
        packages: await Packages.of(this.checkout),
        folder: await this.checkout.provide('go', Object.fromEntries(files)),
        names,
      };
    })());
  }

  private async runAll(scripts: readonly Script[], limits: RunLimits): Promise<Run[]> {
    const { packages } = await this.prepare();
    const plans = scripts.map((script) => new Plan(script));
    const paths = new Map<Plan, string[]>();
    for (const plan of plans) paths.set(plan, await plan.locate(packages));
    for (const module of isOver(limits) ? [] : packages.modules) {
      const own = plans.filter((plan) => plan.module === module);
      await packages.list(
        module,
        own.flatMap((plan) => paths.get(plan) ?? []),
      );
      for (const plan of own) plan.resolve(packages, module);
    }
    // Each round settles a statement or takes one out. A script that was cut short starts again without it.
    for (let open = plans; (open = open.filter((plan) => !plan.isSettled)).length > 0 && !isOver(limits);) {
      for (const group of grouped(open, (plan) => buildKeyOf(plan, packages))) await this.attempt(group, limits);
    }
    for (const step of plans.flatMap(({ live }) => live)) step.outcome ??= { notRun: OUT_OF_TIME };
    return plans.map(({ outcomes }) => ({ outcomes }));
  }

  private async attempt(plans: readonly Plan[], limits: RunLimits): Promise<void> {
    if (isOver(limits)) return;
    const { packages, folder, names } = await this.prepare();
    const module = plans[0]?.module as Module;
    const { main, files } = programOf(plans, module, packages);
    const texts = files.map(
      ({ path, lines }) => [posix.basename(path), `${lines.map((line) => line.text).join('\n')}\n`] as const,
    );
    const generated = await this.checkout.provide('go', Object.fromEntries(texts));
    const replaced = [
      ...files.map(({ path }) => [posix.relative(module.folder, path), join(generated, posix.basename(path))]),
      ...names.map((name) => [`${RUNNER_FOLDER}/${name}`, join(folder, name)]),
    ];
    const overlay = await this.checkout.provide('go', {
      'overlay.json': JSON.stringify({ Replace: Object.fromEntries(replaced) as object }),
    });
    const program = join(folder, 'probe.exe');
    // With -e the compiler names every error, and with -N -l it does not optimise.
    const flags = [
      ...new Set(files.map(({ path }) => `-gcflags=${importPathOf(module, posix.dirname(path))}=-e -N -l`)),
    ];
    const options = [
      '-overlay',
      join(overlay, 'overlay.json'),
      '-buildvcs=false',
      '-ldflags=-s -w',
      ...flags,
      '-o',
      program,
    ];
    const { exitCode, output } = await packages.go(module, ['build', ...options, importPathOf(module, main)]);
    if (exitCode === 0) return this.execute(program, plans, limits);
    if (blame(output, files, plans)) return;
    // Such as a cycle of imports, which is the fault of one file.
    const parts = grouped(plans, fileKeyOf);
    if (parts.length > 1) for (const part of parts) await this.attempt(part, limits);
    else for (const plan of plans) plan.fail(problemIn(output));
  }

  private async execute(program: string, plans: readonly Plan[], limits: RunLimits): Promise<void> {
    const { setupMs, memoryMb, textLength, items } = PROBE_LIMITS;
    const dialogue = this.checkout.converse(
      `${quoted(program)} ${[limits.statementMs, setupMs, memoryMb, textLength, items].join()}`,
    );
    try {
      for (let next = 0; next < plans.length;) {
        const heard = await dialogue.next(SILENCE_MS);
        if ('silence' in heard) {
          const cause = heard.silence === 'ended' && heard.log ? problemIn(heard.log) : undefined;
          // It says why only if it never came to a script, as when a package panics while it starts.
          for (const plan of cause && next === 0 ? plans : plans.slice(next, next + 1))
            plan.fail(cause ?? 'it stopped the probe runner');
          return;
        }
        const { data } = report.safeParse(heard.message);
        if (data?.script !== next) continue;
        settle(plans[next++] as Plan, data);
        if (isOver(limits)) return;
      }
    } finally {
      await dialogue.close();
    }
  }
}

function settle(plan: Plan, { steps, ends }: z.infer<typeof report>): void {
  for (const step of plan.live) {
    const outcome: Outcome = steps.find((one) => plan.steps[one.step] === step)?.outcome ?? { ends };
    step.outcome ??= outcome;
    if (outcome.ends !== undefined || (outcome.raises && step.kind === 'var')) {
      plan.exclude(step, outcome);
      return;
    }
  }
}

function isOver({ deadline }: RunLimits): boolean {
  return Date.now() >= (deadline ?? Infinity);
}

function grouped(plans: readonly Plan[], keyOf: (plan: Plan) => string): Plan[][] {
  const groups = new Map<string, Plan[]>();
  for (const plan of plans) {
    const key = keyOf(plan);
    if (!groups.get(key)?.push(plan)) groups.set(key, [plan]);
  }
  return [...groups.values()];
}
