// A bundle of its own, so that a command that uses no language model does not even parse the SDK.
export { createAnthropic } from '@ai-sdk/anthropic';
export { createOpenAI } from '@ai-sdk/openai';
export { createOpenAICompatible } from '@ai-sdk/openai-compatible';
export { APICallError } from '@ai-sdk/provider';
