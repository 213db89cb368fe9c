import * as z from 'zod/mini';
import type { Dialogue } from '../../../checkout/dialogue';
import { excerpt } from '../../../support/text';
import { outcomeSchema } from '../outcome-schema';
import { OUT_OF_TIME, type Run, type RunLimits, type Script } from '../script';

/** A supervisor speaks every second while it works, so this much silence means that a script has stopped it. */
const SILENCE_MS = 60_000;

const report = z.object({
  started: z.optional(z.number()),
  finished: z.optional(z.number()),
  run: z.optional(
    z.object({
      outcomes: z.array(outcomeSchema),
      reached: z.optional(z.array(z.string())),
      reachedBy: z.optional(z.array(z.array(z.string()))),
    }),
  ),
});

function notRun({ statements }: Script, cause: string): Run {
  return { outcomes: statements.map(() => ({ notRun: cause })) };
}

/**
 * Talks to a program in the sandbox that runs scripts in child processes and holds them to the limits. For each script
 * of a request, in any order, it says `{started: index}` and `{finished: index, run}`.
 */
export class Supervised {
  private dialogue?: Dialogue;
  private turn: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly program: string,
    private readonly start: () => Promise<Dialogue>,
  ) {}

  run(scripts: readonly Script[], limits: RunLimits, requestFor: (some: Script[]) => object): Promise<Run[]> {
    const runs = this.turn.then(async () => {
      const done = new Map<Script, Run>();
      for (let left = [...new Set(scripts)]; left.length > 0; left = left.filter((script) => !done.has(script))) {
        if (Date.now() >= (limits.deadline ?? Infinity)) break;
        await this.ask(left, { ...requestFor(left), ...limits }, done);
      }
      return scripts.map((script) => done.get(script) ?? notRun(script, OUT_OF_TIME));
    });
    this.turn = runs.catch(() => undefined);
    return runs;
  }

  async close(): Promise<void> {
    const { dialogue } = this;
    this.dialogue = undefined;
    await dialogue?.close();
  }

  /** Settles at least one script. */
  private async ask(scripts: readonly Script[], request: object, done: Map<Script, Run>): Promise<void> {
    const dialogue = (this.dialogue ??= await this.start());
    dialogue.send(request);
    let current: Script | undefined;
    for (let left = scripts.length; left > 0;) {
      const heard = await dialogue.next(SILENCE_MS);
      if ('silence' in heard) {
        await this.close();
        const log = heard.silence === 'ended' ? heard.log.split('\n') : ['it does not answer'];
        const reason = excerpt(log.find((line) => /error|not found/i.test(line)) ?? log.at(-1) ?? '', 200);
        if (current) done.set(current, notRun(current, 'it stopped the probe runner'));
        for (const script of current ? [] : scripts.filter((one) => !done.has(one)))
          done.set(script, notRun(script, `${this.program} did not start: ${reason}`));
        return;
      }
      const { started = -1, finished = -1, run } = report.safeParse(heard.message).data ?? {};
      current = scripts[started] ?? current;
      const script = scripts[finished];
      if (!script || done.has(script) || run?.outcomes.length !== script.statements.length) continue;
      done.set(script, run);
      left--;
    }
  }
}
