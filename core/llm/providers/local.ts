import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fetchModel, modelStatus, type ModelFiles, type ModelStatus } from '../../inference/model-files';
import type { Precision } from '../../inference/model-layout';
import { ModelThread } from '../../inference/model-thread';
import type { DeviceChoice, DeviceReport } from '../../inference/session';
import { InputError } from '../../support/errors';
import type { Control } from '../../support/progress';
import { decodeProse } from '../../support/text';
import type { Attempt, Backend, RawReply } from '../backend';
import type { ChatRequest, Message } from '../chat';
import { overfull } from '../faults';
import { isRecord, parsedOrSame } from '../loose-json';
import type { ModelSpec } from '../model-spec';
import { withToolsAsText } from '../prompts';

/** The smallest that runs on both the CPU and a GPU comes first. */
const PRECISIONS: Precision[] = ['q4', 'q4f16', 'q8', 'int8', 'fp32', 'fp16'];
/** Memory grows with the window, so a model's own, which may be many times this, is used only when asked for. */
const USUAL_WINDOW = 16_384;
const USUAL_REPLY_TOKENS = 4096;
const PROGRESS_MS = 250;

function toTemplate(message: Message): { role: string; content: string } {
  const base = { role: message.role, content: message.text };
  if (message.role === 'tool') return Object.assign(base, { name: message.name, tool_call_id: message.callId });
  if (message.role !== 'assistant' || message.calls.length === 0) return base;
  const calls = message.calls.map(({ id, name, input }) => {
    return { id, type: 'function', function: { name, arguments: isRecord(input) ? input : {} } };
  });
  return Object.assign(base, { tool_calls: calls });
}

async function windowOf({ folder }: ModelFiles): Promise<number> {
  const config = parsedOrSame(decodeProse(await readFile(join(folder, 'config.json'))));
  return (isRecord(config) && Number(config.max_position_embeddings)) || Infinity;
}

export class LocalBackend implements Backend {
  readonly neverStalls = true;

  constructor(
    private readonly thread: ModelThread<'chat'>,
    readonly contextTokens: number,
  ) {}

  get device(): DeviceReport | undefined {
    return this.thread.device;
  }

  async send(request: ChatRequest, { signal, onProgress }: Attempt): Promise<RawReply> {
    const { thread, contextTokens } = this;
    const { name } = thread.files;
    const { temperature, seed, maxTokens: mostTokens = USUAL_REPLY_TOKENS } = request;
    const tools = request.tools.map((tool) => ({ type: 'function' as const, function: tool }));
    const forms = [
      { messages: request.messages.map(toTemplate), tools: tools.length > 0 ? tools : undefined },
      { messages: withToolsAsText(request, 'system') },
      { messages: withToolsAsText(request, 'user') },
    ];
    const progress = new Int32Array(new SharedArrayBuffer(12));
    let shown = '';
    const report = (): void => {
      const [total = 0, read = 0, written = 0] = progress;
      const doing = written ? `has written ${written} tokens` : `has read ${read} of ${total} tokens`;
      const message = total || thread.device ? `${name} ${doing}` : `Loading ${name}`;
      if (message !== shown && (total || !thread.device)) onProgress?.((shown = message));
    };
    report();
    const timer = setInterval(report, PROGRESS_MS);
    const { inputTokens, reply } = await thread
      .run({ forms, contextTokens, mostTokens, temperature, seed, progress }, signal)
      .finally(() => clearInterval(timer));
    if (!reply) throw overfull(`local:${name}`, `${inputTokens} tokens, for a window of ${contextTokens}`);
    return { text: reply.text, isCut: reply.isCut, usage: { inputTokens, outputTokens: reply.outputTokens } };
  }
}

/** ONNX language models in this process. Each loads on first use, once for all roles, and stays until `close`. */
export class LocalModels {
  private readonly threads = new Map<string, ModelThread<'chat'>>();

  constructor(private readonly device: DeviceChoice) {}

  async status(name: string, control: Control): Promise<ModelStatus> {
    const status = await modelStatus(name, PRECISIONS, control);
    // Or a repository could put a model of its own in the place of the one that the user named.
    if (status.source === 'folder' && /^\w[\w.-]*\/\w[\w.-]*$/.test(name)) {
      throw new InputError(`${name} is a hub name, and also a folder here. For the folder, write local:./${name}`);
    }
    return status;
  }

  async open(name: string, { download, contextTokens }: ModelSpec, control: Control): Promise<LocalBackend> {
    const { ready, bytesToDownload } = await this.status(name, control);
    if (!ready && !download) {
      const size = `${Math.ceil(bytesToDownload / 1e6)} MB`;
      throw new InputError(`${name} is not on this machine. Allow its download of ${size} (--download).`);
    }
    const files = await fetchModel(name, PRECISIONS, control);
    const thread = this.threads.get(files.identity) ?? new ModelThread('chat', files, this.device);
    this.threads.set(files.identity, thread);
    return new LocalBackend(thread, Math.min(contextTokens ?? USUAL_WINDOW, await windowOf(files)));
  }

  async close(): Promise<void> {
    await Promise.all([...this.threads.values()].map((thread) => thread.close()));
  }
}
