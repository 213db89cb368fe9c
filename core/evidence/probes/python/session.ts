import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod/mini';
import type { Dialogue, Silence } from '../../../checkout/dialogue';
import { quoted } from '../../../checkout/processes';
import { assetPath } from '../../../support/assets';
import type { Session, Subject } from '../language';
import { outcomeSchema } from '../outcome-schema';
import { OUT_OF_TIME, PROBE_LIMITS, type Outcome, type Run, type RunLimits, type Script } from '../script';

/** Each hang costs a whole time limit, and an issue may show a dozen. */
const MOST_ENDED_IN_A_SEARCH = 2;

const Reply = z.object({
  ready: z.optional(z.enum(['forks', 'once'])),
  begins: z.optional(z.int()),
  waitMs: z.optional(z.number()),
  step: z.optional(z.int()),
  outcome: z.optional(outcomeSchema),
  /** Null where a watched file cannot be followed. */
  reached: z.optional(z.nullable(z.array(z.string()))),
  failedAt: z.optional(z.array(z.string())),
  done: z.optional(z.boolean()),
});

/** What is known of a script so far. Steps count through its set-up and then its statements. */
interface Progress {
  outcomes: Map<number, Outcome>;
  /** The steps that did not come back, and are left out when the script is run again. */
  ended: Map<number, string>;
  reached?: Map<number, string[]>;
  failedAt?: string[][];
}

/** The runner's files: from the source where that is at hand, and else as they are shipped. */
export function runnerFolder(): string {
  const source = assetPath('core', 'evidence', 'probes', 'python', 'runner');
  return existsSync(source) ? source : assetPath('dist', 'python');
}

/** After a statement that does not come back, the script runs again without it, which restores the state before it. */
export class PythonSession implements Session {
  private readonly endedInSetup = new Map<string, [number, string][]>();
  private readonly journal = `patchjury-journal-${randomUUID()}`;
  private folder?: string;
  private server?: { dialogue: Dialogue; forks: boolean };
  private problem?: string;

  constructor(private readonly subject: Subject) {}

  async run(scripts: readonly Script[], limits: RunLimits): Promise<Run[]> {
    const runs: Run[] = [];
    for (const [at, script] of scripts.entries()) {
      // A script is repeated to see whether it is stable, so it must not draw the same random numbers again.
      const seed = scripts.slice(0, at).filter((one) => one === script).length;
      runs.push(await this.runOne(script, limits, seed));
    }
    return runs;
  }

  async close(): Promise<void> {
    const { server } = this;
    this.server = undefined;
    await server?.dialogue.close();
  }

  private async runOne(script: Script, limits: RunLimits, seed: number): Promise<Run> {
    const { setup, statements } = script;
    const key = JSON.stringify(setup);
    const progress: Progress = { outcomes: new Map(), ended: new Map(this.endedInSetup.get(key)), reached: new Map() };
    const isOpen = (): boolean => statements.some((_, index) => !progress.outcomes.has(setup.length + index));
    let notRun = Date.now() > (limits.deadline ?? Infinity) ? OUT_OF_TIME : undefined;
    for (let fruitless = 0; notRun === undefined && isOpen();) {
      const known = progress.ended.size;
      await this.attempt(script, limits, progress, seed);
      if (progress.ended.size === known) fruitless++;
      if (limits.isRough && progress.ended.size >= MOST_ENDED_IN_A_SEARCH) notRun = OUT_OF_TIME;
      notRun ??= this.problem ?? (fruitless > 1 ? 'Python ended before the script began' : undefined);
    }
    const inSetup = [...progress.ended].filter(([step]) => step < setup.length);
    if (inSetup.length > 0) this.endedInSetup.set(key, inSetup);
    const outcomes = statements.map((_, index) => progress.outcomes.get(setup.length + index) ?? { notRun });
    if (!progress.reached || progress.outcomes.size === 0) return { outcomes };
    const reachedBy = statements.map((_, index) => progress.reached?.get(setup.length + index) ?? []);
    return { outcomes, reached: [...new Set(reachedBy.flat())], reachedBy, failedAt: progress.failedAt };
  }

  private async attempt(
    { setup, statements }: Script,
    limits: RunLimits,
    progress: Progress,
    seed: number,
  ): Promise<void> {
    const server = (this.server ??= await this.start());
    if (!server) return;
    const steps = [...setup, ...statements].map((code, step) => ({
      code,
      ended: progress.ended.get(step),
      seed: (step === setup.length && seed) || undefined,
    }));
    // Imports have a set-up's whole time. The rest of one may not hold up a search for long after its end.
    const left = Math.max((limits.deadline ?? Infinity) - Date.now(), limits.statementMs, PROBE_LIMITS.statementMs);
    const setupMs = Math.min(left, PROBE_LIMITS.setupMs);
    const { statementMs, isRough } = limits;
    server.dialogue.send({ steps, shared: setup.length, statementMs, setupMs, isRough });
    const record = (step: number, outcome: Outcome): void => {
      if (outcome.ends !== undefined) progress.ended.set(step, outcome.ends);
      if (!progress.outcomes.has(step)) progress.outcomes.set(step, outcome);
    };
    let running: number | undefined;
    for (let waitMs: number = PROBE_LIMITS.setupMs; ;) {
      const heard = await server.dialogue.next(waitMs);
      if ('silence' in heard) {
        if (running !== undefined) record(running, { ends: endOf(heard, server.forks) });
        return this.close();
      }
      const {
        begins,
        step,
        outcome,
        reached,
        failedAt,
        done,
        waitMs: asked,
      } = Reply.safeParse(heard.message).data ?? {};
      if (done) return server.forks ? undefined : this.close();
      waitMs = asked ?? PROBE_LIMITS.setupMs;
      if (begins !== undefined && begins < steps.length) running = begins;
      if (step === undefined || step !== running || !outcome) continue;
      record(step, outcome);
      running = undefined;
      if (failedAt?.length) (progress.failedAt ??= []).push(failedAt);
      if (reached === null) progress.reached = undefined;
      else if (reached) progress.reached?.set(step, reached);
    }
  }

  private async start(): Promise<PythonSession['server']> {
    if (this.problem !== undefined) return undefined;
    const { checkout, watched, followsCalls, commons } = this.subject;
    this.folder ??= await checkout.provide('python-probes', await runnerFiles());
    const dialogue = checkout.converse(commandFor(quoted(join(this.folder, '__main__.py'))));
    const lines = followsCalls ? {} : Object.fromEntries(watched);
    dialogue.send({ limits: PROBE_LIMITS, watched: lines, followsCalls, commons, journal: this.journal });
    const heard = await dialogue.next(PROBE_LIMITS.setupMs);
    const ready = 'message' in heard ? Reply.safeParse(heard.message).data?.ready : undefined;
    if (ready) return { dialogue, forks: ready === 'forks' };
    await dialogue.close();
    this.problem = `Python did not start: ${('log' in heard && heard.log.split('\n').at(-1)) || 'it gave no answer'}`;
    return undefined;
  }
}

async function runnerFiles(): Promise<Record<string, Buffer>> {
  const folder = runnerFolder();
  const names = (await readdir(folder)).filter((name) => name.endsWith('.py'));
  return Object.fromEntries(
    await Promise.all(names.map(async (name) => [name, await readFile(join(folder, name))] as const)),
  );
}

function commandFor(main: string): string {
  if (process.platform === 'win32') return `set PYTHONHASHSEED=0&& python ${main}`;
  const find = 'python=$(command -v python3 || command -v python)';
  // Without the second variable, macOS ends a fork that touches its system libraries.
  const variables = 'PYTHONHASHSEED=0 OBJC_DISABLE_INITIALIZE_FORK_SAFETY=YES';
  return `${find} || { echo 'there is no python3 or python on the PATH'; exit 127; }; ${variables} exec "$python" ${main}`;
}

/** A server that forks ends only if it is killed, so its status says nothing of the statement. */
function endOf(silence: Silence, forks: boolean): string {
  if (silence.silence === 'timeout') return 'hangs';
  const { exitCode = Infinity } = silence;
  return forks || exitCode > 128 ? 'crashes' : `exits with ${exitCode}`;
}
