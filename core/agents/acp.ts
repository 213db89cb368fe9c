import { resolve } from 'node:path';
import { PassThrough, Readable, Writable } from 'node:stream';
import type { ActiveSession, RequestPermissionRequest, RequestPermissionResponse } from '@agentclientprotocol/sdk';
import { pathWithin } from '../checkout/copy-tree';
import { isRecord } from '../llm/loose-json';
import { messageOf } from '../support/errors';
import type { Exit, Job, Report } from './agent';
import { launch } from './launch';

const ALLOWED = { read: ['read', 'search', 'think'], edit: ['read', 'search', 'think', 'edit', 'delete', 'move'] };
const STOPS: Record<string, string> = {
  max_tokens: 'It stopped at its own limit of tokens.',
  max_turn_requests: 'It stopped at its own limit of requests.',
  refusal: 'It declined the task.',
  cancelled: 'It cancelled the task.',
};

/** Reading and, for an author, editing, inside its folder. Never a command or the network. */
function permissionFor({ toolCall, options }: RequestPermissionRequest, job: Job): RequestPermissionResponse {
  const isInside = (toolCall.locations ?? []).every(
    ({ path }) => pathWithin(job.folder, resolve(job.folder, path)) !== undefined,
  );
  const isAllowed = isInside && ALLOWED[job.access].includes(toolCall.kind ?? '');
  const option = options.find(({ kind }) => kind === (isAllowed ? 'allow_once' : 'reject_once'));
  return { outcome: option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' } };
}

async function follow(session: ActiveSession, prompt: string, onReport: (report: Report) => void): Promise<void> {
  let [says, cost]: [string, number?] = [''];
  // Its failure also ends the updates.
  session.prompt(prompt).catch(() => undefined);
  for (;;) {
    const next = await session.nextUpdate();
    if (next.kind === 'stop') {
      // The count of tokens is not yet a stable part of the protocol.
      const { usage: told } = next.response as { usage?: unknown };
      const count = (name: string): number => (isRecord(told) && Number(told[name])) || 0;
      const usage = { inputTokens: count('inputTokens'), outputTokens: count('outputTokens'), ...(cost && { cost }) };
      onReport({ usage, error: STOPS[next.stopReason] });
      return;
    }
    const { update } = next;
    if (update.sessionUpdate === 'agent_message_chunk' && update.content.type === 'text')
      onReport({ says: (says += update.content.text) });
    if (update.sessionUpdate === 'tool_call') onReport({ step: update.title, says: (says = '') });
    if (update.sessionUpdate === 'usage_update' && update.cost?.currency === 'USD') cost = update.cost.amount;
  }
}

/** One prompt to an agent that speaks the Agent Client Protocol. It need not ask before it acts, so this is no sandbox. */
export async function workThroughAcp(command: string, job: Job, onReport: (report: Report) => void): Promise<Exit> {
  const { client, methods, ndJsonStream, PROTOCOL_VERSION } = await import('./acp-sdk');
  const [input, output, done] = [new PassThrough(), new PassThrough(), new AbortController()];
  const stop = AbortSignal.any([job.stop, done.signal]);
  const running = launch(command, { ...job, stop }, input, (chunk) => output.write(chunk)).finally(() => output.end());
  const stream = ndJsonStream(Writable.toWeb(input), Readable.toWeb(output) as ReadableStream<Uint8Array>);
  const talking = client({ name: 'patchjury' })
    .onRequest(methods.client.session.requestPermission, ({ params }) => permissionFor(params, job))
    .connectWith(stream, async (agent) => {
      await agent.request(methods.agent.initialize, { protocolVersion: PROTOCOL_VERSION, clientCapabilities: {} });
      await agent.buildSession(job.folder).withSession((session) => follow(session, job.prompt, onReport));
    })
    .then(() => undefined, messageOf)
    .finally(() => done.abort());
  const [exit, error] = await Promise.all([running, talking]);
  if (job.stop.aborted) return { ...exit, status: undefined };
  // Where it has ended by itself, its own last words say more than a closed connection does.
  if (error !== undefined && !exit.status) onReport({ error: exit.status === 0 ? 'It does not speak ACP.' : error });
  return { ...exit, status: error === undefined ? 0 : exit.status || 1 };
}
