import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import pLimit, { type LimitFunction } from 'p-limit';
import { withCheckouts } from '../checkout/checkouts';
import { trialEnvironment } from '../checkout/environment';
import { ModelError, type ChatModel, type ChatReply, type ChatRequest, type Ground } from '../llm/chat';
import { cleanReply } from '../llm/clean-reply';
import { readObject } from '../llm/loose-json';
import { withToolsAsText } from '../llm/prompts';
import { pathsOf } from '../repo/listing';
import { inTurn } from '../support/parallel';
import type { Control } from '../support/progress';
import { withScratchFolder } from '../support/scratch';
import type { CodingAgent } from './agent';
import { isAgentSetting } from './presets';
import { runJob, type Outcome, type Room } from './run-job';
import { watchUsersTree } from './users-tree';

const IN_THE_BASE =
  'Your folder holds the repository as it is before any patch. Read it with your own tools as you need, and change nothing.';
const CALLS_ARE_TEXT =
  'The tools that are described below are not among your own. To use one, end your final message with the call, written as text in the form shown. If it has a result, you will be asked again with it.';
// The role's own limit ends it.
const NO_CLOCK = { seconds: 1_000_000 };

/** A coding agent in the place of a language model, so that every role that only reads works with it unchanged. */
export class AgentModel implements ChatModel {
  readonly id: string;
  readonly isAgent = true;
  readonly concurrency: number;
  /** The least that the agents' models have. */
  readonly contextTokens = 100_000;
  private readonly turns: LimitFunction;

  constructor(private readonly agent: CodingAgent) {
    ({ id: this.id, concurrency: this.concurrency } = agent);
    this.turns = pLimit(agent.concurrency);
  }

  async complete(request: ChatRequest, control: Control): Promise<ChatReply> {
    const work = (room: Room): Promise<Outcome> =>
      runJob(this.agent, { prompt: promptOf(request), access: 'read', room }, { ...control, limits: NO_CLOCK });
    const { ground } = request;
    const run = (): Promise<Outcome> => (ground ? this.inBase(ground, control, work) : inEmptyFolder(work));
    const { says, usage, fault, problem = '' } = await inTurn(this.turns, run, control.signal);
    control.signal?.throwIfAborted();
    if (fault) throw new ModelError(fault, problem);
    const reply = cleanReply({ text: says }, request);
    // Bare arguments are meant for the tool that ends the task.
    const [last, brace] = [request.tools.at(-1), reply.text.search(/\{\s*"/)];
    const input = reply.calls.length === 0 && brace >= 0 ? readObject(reply.text, brace).value : undefined;
    return {
      ...(last && input ? cleanReply({ text: '', calls: [{ name: last.name, input }] }, request) : reply),
      usage,
    };
  }

  /** A copy, so that it sees no ignored file, and no setting of the project makes it run a program. */
  private async inBase(ground: Ground, control: Control, work: (room: Room) => Promise<Outcome>): Promise<Outcome> {
    const changes = await watchUsersTree(ground.root, this.id);
    const settings = (await pathsOf(ground.root, ground.commit)).filter(isAgentSetting);
    try {
      return await withCheckouts(
        { ...ground, isOnlyRead: true },
        { sandbox: false },
        control.signal,
        async ({ open }) => {
          const checkout = await open({});
          await checkout.write(new Map(settings.map((path) => [path, undefined])));
          return work(checkout);
        },
      );
    } finally {
      const warning = await changes();
      if (warning) control.onProgress?.(warning, true);
    }
  }
}

function inEmptyFolder(work: (room: Room) => Promise<Outcome>): Promise<Outcome> {
  return withScratchFolder(async (scratch) => {
    const [folder, own] = [join(scratch, 'empty'), join(scratch, 'own')];
    await mkdir(folder);
    const environment = trialEnvironment(process.env, (path) => path);
    return work({ folder, environment, ownFolder: { onDisk: own, seen: own } });
  });
}

function promptOf(request: ChatRequest): string {
  const turns = withToolsAsText(request, 'user').map(({ role, content }, at) =>
    at === 0 ? content : `${role === 'assistant' ? 'You answered' : 'You were then told'}:\n${content}`,
  );
  return [request.ground && IN_THE_BASE, request.tools.length > 0 && CALLS_ARE_TEXT, ...turns]
    .filter(Boolean)
    .join('\n\n');
}
