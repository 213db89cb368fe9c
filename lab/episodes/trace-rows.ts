import { existsSync } from 'node:fs';
import { tracesOf } from '../../core/llm/trace-reading';
import { Repository } from '../../core/repo/repository';
import { Store } from '../../core/store/store';
import { InputError } from '../../core/support/errors';
import type { Control } from '../../core/support/progress';
import { chatMessageOf, chatToolOf, upToLastReply, type ChatMessage, type ChatTool } from './chat-form';

export interface TraceRow {
  id: string;
  model: string;
  messages: ChatMessage[];
  tools: ChatTool[];
  result: unknown;
}

/** A folder that was given to `--traces`, or else the repository that holds it. */
export async function storeAt(path: string): Promise<Store> {
  const own = new Store(path);
  if (existsSync(`${own.folder}/traces`)) return own;
  const repository = await Repository.find(path);
  if (!repository) throw new InputError(`${path} holds no traces, and is in no git repository.`);
  return new Store(repository.commonDirectory);
}

/** One agent's finished traces, as rows for supervised training. */
export async function traceRows(path: string, agent: string, { onProgress }: Control): Promise<TraceRow[]> {
  const rows: TraceRow[] = [];
  for await (const trace of tracesOf(await storeAt(path))) {
    if (trace instanceof InputError) onProgress?.(`Passed over a trace: ${trace.message}`);
    else if (trace.agent === agent && trace.ending === 'finished') {
      const { id, model, messages, tools, result } = trace;
      rows.push({
        id,
        model,
        messages: upToLastReply(messages).map(chatMessageOf),
        tools: tools.map(chatToolOf),
        result,
      });
    }
  }
  return rows;
}
