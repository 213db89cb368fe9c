import { onTestFinished } from 'vitest';
import { Lab, type RewardsRequest } from '../../lab';
import { CONFINEMENT } from './confinement';
import type { Json } from './scripted-server';

/** A bridge in this process, closed with the test. Results pass through JSON, as a trainer's do. */
export async function openBridge(options: RewardsRequest = {}) {
  const lab = new Lab({ device: 'cpu' });
  const bridge = await lab.rewards({ ...CONFINEMENT, ...options });
  onTestFinished(async () => {
    await bridge.close();
    await lab.close();
  });
  return async (method: string, params?: unknown): Promise<Json> =>
    JSON.parse(JSON.stringify(await bridge.call(method, params)));
}

export function calling(name: string, input: object) {
  return `<tool_call>\n${JSON.stringify({ name, arguments: input })}\n</tool_call>`;
}
