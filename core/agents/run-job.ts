import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { Checkout } from '../checkout/checkout';
import { isSecret, withheldValues } from '../checkout/environment';
import { atLimit, DEFAULT_LIMITS, type AgentLimits } from '../llm/agent';
import { totalUsage, type Fault, type Usage } from '../llm/chat';
import type { Ending } from '../llm/trace';
import type { Control } from '../support/progress';
import { redact, REDACTED } from '../support/redact';
import { excerpt, plural } from '../support/text';
import type { Access, CodingAgent, Exit } from './agent';

/** Where an agent works. */
export type Room = Pick<Checkout, 'folder' | 'environment' | 'ownFolder'>;

export interface Outcome {
  says: string;
  steps: string[];
  usage: Usage;
  ending: Ending;
  problem?: string;
  fault?: Fault;
}

const NOT_FOUND = [126, 127, 9009];
const OUT_OF_QUOTA =
  /usage limit|limit (reached|exceeded)|hit your .{0,20}limit|quota|rate.?limit|credit balance|out of (credits|usage)|insufficient.(funds|balance|credits)|resource.exhausted|too many requests|\b(402|429)\b/i;
const NOT_LOGGED_IN =
  /\b(log|sign)(ged|ed)?[ -]?in\b|unauthori[sz]ed|unauthenticated|authenticat|auth method|api[ _-]?key|\b401\b/i;
const MOST_STEPS_KEPT = 500;

/** One run of an agent. A fault, a limit or a cancel is an ending. `turns` counts its uses of tools. */
export async function runJob(
  agent: CodingAgent,
  { prompt, access, room }: { prompt: string; access: Access; room: Room },
  { signal, onProgress, limits = {} }: Control & { limits?: Partial<AgentLimits> },
): Promise<Outcome> {
  const { seconds = DEFAULT_LIMITS.seconds, turns = Infinity, tokens = Infinity } = limits;
  const secrets = withheldValues(process.env);
  const clean = (text: string): string =>
    secrets
      .reduce((rest, secret) => rest.replaceAll(secret, REDACTED), stripVTControlCharacters(text))
      .replaceAll(`${room.folder}/`, '');
  const told = { says: '', steps: [] as string[], usage: totalUsage([]), error: '' };
  const limited = new AbortController();
  const timer = setTimeout(() => limited.abort(atLimit('time-limit', `${seconds} seconds`)), seconds * 1000);
  const aside = join(room.ownFolder.onDisk, 'agent');
  await mkdir(aside, { recursive: true });
  const job = {
    ...{ prompt: prompt.toWellFormed(), access, folder: room.folder, aside },
    env: { ...usersCredentials(), ...room.environment, PWD: room.folder, PYTHONDONTWRITEBYTECODE: '1' },
    stop: signal ? AbortSignal.any([signal, limited.signal]) : limited.signal,
  };
  let stepCount = 0;
  const exit = await agent
    .work(job, ({ step, says = told.says, usage = told.usage, error = told.error }) => {
      Object.assign(told, { says, usage, error });
      if (step !== undefined) {
        const shown = excerpt(redact(clean(step)).replace(/\s+/g, ' '), 200);
        if (++stepCount <= MOST_STEPS_KEPT) told.steps.push(shown);
        onProgress?.(`${agent.id}: ${shown}`);
      }
      if (stepCount > turns) limited.abort(atLimit('turn-limit', plural(turns, 'turn')));
      if (usage.inputTokens + usage.outputTokens > tokens) limited.abort(atLimit('token-limit', `${tokens} tokens`));
    })
    .finally(() => clearTimeout(timer));

  const outcome = { says: clean(told.says).trim(), steps: told.steps, usage: told.usage };
  if (exit.status === undefined && signal?.aborted)
    return { ...outcome, ending: 'cancelled', problem: 'It was cancelled.' };
  if (exit.status === undefined) return { ...outcome, ...(limited.signal.reason as ReturnType<typeof atLimit>) };
  if (exit.status === 0 && told.error === '') return { ...outcome, ending: 'finished' };
  return {
    ...outcome,
    ending: 'fault',
    ...faultOf(agent, exit, redact(clean(told.error || exit.log.trim() || told.says))),
  };
}

/** A checkout withholds these from candidates' code. The agent is the user's own, and its login may be among them. */
function usersCredentials(): Record<string, string> {
  const entries = Object.entries(process.env).map(([name, value = '']) => [name, value] as const);
  return Object.fromEntries(entries.filter(([name, value]) => isSecret(name, value)));
}

function faultOf({ id, logIn }: CodingAgent, { status = 0 }: Exit, words: string): { fault: Fault; problem: string } {
  const lines = words.split('\n').filter((line) => line.trim() && !/^\s+at /.test(line));
  const quote = (line: string | undefined): string => (line ? ` (${excerpt(line.trim(), 240)})` : '');
  const [spent, refused] = [OUT_OF_QUOTA, NOT_LOGGED_IN].map((kind) => lines.find((line) => kind.test(line)));
  if (NOT_FOUND.includes(status))
    return { fault: 'unreachable', problem: `${id} is not installed, or cannot be started${quote(lines.at(-1))}.` };
  if (spent)
    return { fault: 'rate-limit', problem: `${id} is out of quota${quote(spent)}. Wait, or use another agent.` };
  if (refused) return { fault: 'unauthorized', problem: `${id} is not logged in${quote(refused)}. ${logIn}` };
  return { fault: 'refused', problem: `${id} failed${status ? ` with status ${status}` : ''}${quote(lines.at(-1))}.` };
}
