import type { Usage } from '../../server/protocol';

/** The core's advice names flags of the command line. */
const MENDS: [RegExp, string][] = [
  [/--context-tokens/g, 'the setting patchjury.models.contextTokens'],
  [/No key was sent\..*?(holds it\.|$)/g, 'No key was sent. Give one in Choose Model.'],
  [/, or the endpoint of another server \(--endpoint\)/g, ', or one given in Choose Model'],
  [/, or lower the concurrency/g, ', or ask for fewer candidates'],
  [/ \(--[a-z-]+\)/g, ''],
];

export function inEditorWords(text: string): string {
  return MENDS.reduce((said, [flag, words]) => said.replace(flag, words), text);
}

export function tokensOf({ inputTokens, outputTokens, cost }: Usage): string {
  const tokens = inputTokens + outputTokens;
  return `${tokens > 0 ? tokens.toLocaleString('en') : 'uncounted'} tokens${cost ? ` ($${cost.toFixed(2)})` : ''}`;
}

export function tokensInFull({ inputTokens, outputTokens }: Usage): string {
  return `${inputTokens.toLocaleString('en')} sent, ${outputTokens.toLocaleString('en')} received`;
}
