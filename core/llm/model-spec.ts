export const PROVIDERS = ['openai', 'ollama', 'anthropic', 'local', 'editor'] as const;
export type Provider = (typeof PROVIDERS)[number];

/** The user's choice of a model. Nothing in a repository may supply any of it. */
export interface ModelSpec {
  /** `PROVIDER:NAME` */
  model: string;
  endpoint?: string;
  /** Without it, the provider's usual environment variable is read. */
  apiKey?: string;
  contextTokens?: number;
}
