import pLimit from 'p-limit';
import type { ModelStatus } from '../inference/model-files';
import type { DeviceChoice, DeviceReport } from '../inference/session';
import { InputError } from '../support/errors';
import type { Control } from '../support/progress';
import type { Backend } from './backend';
import type { ChatModel } from './chat';
import { checkModel, type ModelCheck } from './check';
import { endpointOf } from './endpoint';
import { isAgent, isServed, parseModelName, type ModelSpec } from './model-spec';
import { LocalModels } from './providers/local';
import { OllamaBackend } from './providers/ollama';
import { type Gate, SteadyModel } from './steady-model';

/** Makes the backend for `editor:NAME`. It throws an `InputError` if the editor has no such model. */
export type EditorModels = (name: string, control: Control) => Backend | Promise<Backend>;

/** Ollama answers one request at a time unless told otherwise, and those in its queue would look stalled. */
const CONCURRENCY = { openai: 4, anthropic: 4, ollama: 1, editor: 2, local: 1 };

/** Opens language models. No server hears anything until a model is asked to complete. */
export class Models {
  private readonly gates = new Map<string, Gate>();
  private readonly local: LocalModels;

  constructor(
    device: DeviceChoice = 'auto',
    private readonly editorModels?: EditorModels,
    private readonly openAgent?: (spec: ModelSpec) => ChatModel,
  ) {
    this.local = new LocalModels(device);
  }

  /** Whether a `local` model is here, and how large it is. Undefined for any other. It may ask the hub for a listing. */
  async status({ model }: ModelSpec, control: Control = {}): Promise<ModelStatus | undefined> {
    const { provider, name } = parseModelName(model);
    return provider === 'local' ? this.local.status(name, control) : undefined;
  }

  /** Makes one small request, and says what is wrong. */
  async check(spec: ModelSpec, control: Control = {}): Promise<ModelCheck> {
    const model = await this.open(spec, control);
    return { ...(await checkModel(model, control)), device: model.device };
  }

  close(): Promise<void> {
    return this.local.close();
  }

  async open(spec: ModelSpec, control: Control = {}): Promise<ChatModel & { device?: DeviceReport }> {
    for (const key of ['contextTokens', 'concurrency'] as const) {
      const value = spec[key] ?? 1;
      if (!Number.isSafeInteger(value) || value < 1) throw new InputError(`${key} must be a whole number above 0`);
    }
    const parsed = parseModelName(spec.model);
    const { provider, name } = parsed;
    if (isAgent(provider)) {
      if (!this.openAgent) throw new InputError('A coding agent cannot take this role. Choose a language model.');
      return this.openAgent(spec);
    }
    const gateOf = (place: string): Gate => {
      const gate = this.gates.get(place) ?? { turns: pLimit(CONCURRENCY[provider]), closedUntil: 0 };
      gate.turns.concurrency = spec.concurrency ?? gate.turns.concurrency;
      this.gates.set(place, gate);
      return gate;
    };
    if (!isServed(provider)) {
      const backend = await (provider === 'local'
        ? this.local.open(name, spec, control)
        : this.editorModels?.(name, control));
      if (!backend) throw new InputError("The editor's own models can be used only in the editor.");
      return new SteadyModel(`${provider}:${name}`, backend, gateOf(provider));
    }
    const endpoint = endpointOf(provider, parsed, spec);
    const backend =
      provider === 'ollama'
        ? new OllamaBackend(name, endpoint, spec.contextTokens)
        : new (await import('./providers/sdk')).SdkBackend(provider, name, endpoint, spec.contextTokens);
    return new SteadyModel(endpoint.id, backend, gateOf(endpoint.url.origin), endpoint.redact);
  }
}
