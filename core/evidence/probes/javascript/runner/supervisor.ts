import { writeSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { MESSAGE_MARK } from '../../../../checkout/dialogue';
import { OUT_OF_TIME, PROBE_LIMITS, type Outcome, type Run } from '../../script';
import { Child } from './child-handle';
import type { Job, Request } from './protocol';

// This program runs in the sandbox. It runs no script itself, so it can always end the child that does.

let child: Child | undefined;
/** Many scripts share a set-up, and one that hangs is waited for only once. */
const endedSetups = new Map<string, string>();

function say(message: object): void {
  process.stdout.write(`${MESSAGE_MARK}${JSON.stringify(message)}\n`);
}

async function run(job: Job, statementMs: number): Promise<Run> {
  const { steps, setup } = job;
  const keyOf = (index: number): string =>
    steps
      .slice(0, index + 1)
      .map(({ body }) => body)
      .join('\n');
  const ended: Record<number, string> = {};
  for (let index = 0; endedSetups.size > 0 && index < setup; index++) {
    const ending = endedSetups.get(keyOf(index));
    if (ending !== undefined) ended[index] = ending;
  }
  const outcomes: Outcome[] = [];
  const reachedBy = steps.map((): string[] => []);
  // After a step that did not come back, a new child repeats those before it to build their state again.
  while (outcomes.length < steps.length) {
    const current = (child ??= await Child.start());
    current.send({ ...job, ended });
    let isClean = true;
    for (const [index, { loads }] of steps.entries()) {
      const isPatient = index < setup || index < outcomes.length || loads;
      const report = await current.next(isPatient ? PROBE_LIMITS.setupMs : statementMs);
      if (typeof report === 'string' || !('outcome' in report)) {
        const ends = typeof report === 'string' ? report : 'crashes';
        // A step that was passed over cannot be the cause, so passing over it again would never end.
        if (index in ended) while (outcomes.length < steps.length) outcomes.push({ ends });
        ended[index] = ends;
        outcomes[index] ??= { ends };
        if (index < setup) endedSetups.set(keyOf(index), ends);
        isClean = false;
        break;
      }
      outcomes[index] ??= report.outcome;
      reachedBy[index] = report.reached;
    }
    const last = isClean ? await current.next(statementMs) : undefined;
    if (typeof last !== 'object' || !('isClean' in last) || !last.isClean) {
      current.end();
      child = undefined;
    }
  }
  const own = reachedBy.slice(setup);
  return { outcomes: outcomes.slice(setup), reached: [...new Set(own.flat())].sort(), reachedBy: own };
}

async function serve(): Promise<void> {
  for await (const line of createInterface({ input: process.stdin })) {
    const { jobs, statementMs, deadline } = JSON.parse(line) as Request;
    const pulse = setInterval(() => say({}), 1000);
    child ??= await Child.start();
    for (const [index, job] of jobs.entries()) {
      say({ started: index });
      const skipped = (): Run => ({ outcomes: job.steps.slice(job.setup).map(() => ({ notRun: OUT_OF_TIME })) });
      say({ finished: index, run: Date.now() < (deadline ?? Infinity) ? await run(job, statementMs) : skipped() });
    }
    clearInterval(pulse);
  }
}

process.on('exit', () => child?.end());
serve().then(
  () => process.exit(0),
  (error: unknown) => {
    writeSync(2, `${String(error)}\n`);
    process.exit(1);
  },
);
