import { InputError } from '../support/errors';

const SERVED = ['openai', 'ollama', 'anthropic'] as const;
const AGENTS = ['agent', 'acp', 'command'] as const;
export const PROVIDERS = [...AGENTS, ...SERVED, 'local', 'editor'] as const;
export type Provider = (typeof PROVIDERS)[number];

/** The user's choice of a model. Nothing in a repository may supply any of it. */
export interface ModelSpec {
  /** `PROVIDER:NAME`, or `PROVIDER:NAME@URL` with an endpoint of its own. */
  model: string;
  /** `URL`, or `URL#VARIABLE` to name the environment variable that holds its key. */
  endpoint?: string;
  /** For `endpoint`, or the provider's own host. Without it the environment is read. */
  apiKey?: string;
  contextTokens?: number;
  /** How many requests its endpoint gets at a time. */
  concurrency?: number;
  /** The user agreed that a `local` model be downloaded. */
  download?: boolean;
}

export interface ModelName {
  provider: Provider;
  name: string;
  ownEndpoint?: string;
}

export function isServed(provider: Provider): provider is (typeof SERVED)[number] {
  return SERVED.some((one) => one === provider);
}

/** A program of the user's that works in a folder by itself. */
export function isAgent(provider: Provider): provider is (typeof AGENTS)[number] {
  return AGENTS.some((one) => one === provider);
}

export function parseModelName(model: string): ModelName {
  const provider = PROVIDERS.find((known) => model.startsWith(`${known}:`));
  const rest = model.slice(`${provider ?? ''}:`.length);
  const at = provider && isServed(provider) ? rest.search(/@https?:\/\//i) : -1;
  const name = (at < 0 ? rest : rest.slice(0, at)).trim();
  if (!provider || !name) {
    throw new InputError(
      `A model is named PROVIDER:NAME, such as agent:claude or ollama:qwen3-coder. The providers are ${PROVIDERS.join(', ')}.`,
    );
  }
  return { provider, name, ownEndpoint: at < 0 ? undefined : rest.slice(at + 1) };
}
