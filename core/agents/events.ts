import { totalUsage, type Usage } from '../llm/chat';
import { isRecord } from '../llm/loose-json';
import type { Report } from './agent';

/** Reads one line of an agent's JSON. `soFar` is what it has reported until then. */
export type EventReader = (event: unknown, soFar: { says: string; usage: Usage }) => Report;

/** The value at a path such as `item.type`. The formats are not ours, so any part may be missing. */
function at(value: unknown, path: string): unknown {
  return path.split('.').reduce((inner, key) => (isRecord(inner) ? inner[key] : undefined), value);
}

function textAt(value: unknown, ...paths: string[]): string | undefined {
  return paths.map((path) => at(value, path)).find((one) => typeof one === 'string');
}

function sumAt(value: unknown, ...paths: string[]): number {
  return paths.reduce((sum, path) => sum + (Number(at(value, path)) || 0), 0);
}

function stepOf(tool: string | undefined, input: unknown): string {
  const subject = textAt(input, 'file_path', 'filePath', 'path', 'command', 'pattern', 'query');
  return [tool, subject].filter(Boolean).join(' ');
}

/** Claude Code's `stream-json`, which Cursor's follows. */
export const claudeEvents: EventReader = (event) => {
  const type = textAt(event, 'type');
  if (type === 'assistant') {
    const parts = [at(event, 'message.content')].flat();
    const call = parts.find((part) => textAt(part, 'type') === 'tool_use');
    return call ? { step: stepOf(textAt(call, 'name'), at(call, 'input')) } : { says: textAt(parts[0], 'text') };
  }
  if (type === 'tool_call' && textAt(event, 'subtype') === 'started') {
    const [name, call] = Object.entries(at(event, 'tool_call') ?? {})[0] ?? [];
    return { step: stepOf(name?.replace(/ToolCall$/, ''), at(call, 'args')) };
  }
  if (type !== 'result') return {};
  const cost = at(event, 'total_cost_usd');
  const inputs = ['input_tokens', 'cache_read_input_tokens', 'cache_creation_input_tokens', 'inputTokens'];
  const usage = {
    inputTokens: sumAt(at(event, 'usage'), ...inputs),
    outputTokens: sumAt(event, 'usage.output_tokens', 'usage.outputTokens'),
    ...(typeof cost === 'number' && { cost }),
  };
  const said = textAt(event, 'result');
  return at(event, 'is_error') ? { usage, error: said ?? textAt(event, 'subtype') } : { usage, says: said };
};

export const codexEvents: EventReader = (event, { usage }) => {
  const [type, item] = [textAt(event, 'type'), textAt(event, 'item.type')];
  if (type === 'turn.failed') return { error: textAt(event, 'error.message') };
  if (type === 'turn.completed') {
    const own = { inputTokens: sumAt(event, 'usage.input_tokens'), outputTokens: sumAt(event, 'usage.output_tokens') };
    return { usage: totalUsage([usage, own]) };
  }
  if (type === 'item.started' && item === 'command_execution') return { step: stepOf('run', at(event, 'item')) };
  if (type !== 'item.completed') return {};
  if (item === 'file_change') return { step: stepOf('edit', [at(event, 'item.changes')].flat()[0]) };
  return item === 'agent_message' ? { says: textAt(event, 'item.text') } : {};
};

export const geminiEvents: EventReader = (event, { says }) => {
  const type = textAt(event, 'type');
  if (type === 'tool_use') return { step: stepOf(textAt(event, 'tool_name'), at(event, 'parameters')), says: '' };
  if (type === 'message' && textAt(event, 'role') === 'assistant')
    return { says: (at(event, 'delta') ? says : '') + (textAt(event, 'content') ?? '') };
  if (type !== 'result') return {};
  return {
    usage: { inputTokens: sumAt(event, 'stats.input_tokens'), outputTokens: sumAt(event, 'stats.output_tokens') },
    error: textAt(event, 'error.message'),
  };
};

export const openCodeEvents: EventReader = (event, { usage }) => {
  const type = textAt(event, 'type');
  if (type === 'text') return { says: textAt(event, 'part.text') };
  if (type === 'tool_use') return { step: stepOf(textAt(event, 'part.tool'), at(event, 'part.state.input')) };
  if (type === 'error') {
    const status = sumAt(event, 'error.data.statusCode');
    return { error: [status, textAt(event, 'error.data.message', 'error.name')].filter(Boolean).join(' ') };
  }
  if (type !== 'step_finish') return {};
  const [tokens, cost] = [at(event, 'part.tokens'), sumAt(event, 'part.cost')];
  const own = {
    inputTokens: sumAt(tokens, 'input', 'cache.read', 'cache.write'),
    outputTokens: sumAt(tokens, 'output', 'reasoning'),
    ...(cost > 0 && { cost }),
  };
  return { usage: totalUsage([usage, own]) };
};
