import type { DeviceReport } from '../inference/session';
import type { Control } from '../support/progress';
import { ModelError, type ChatModel, type Fault, type Usage } from './chat';
import { CHECK_REQUEST } from './prompts';

export interface ModelCheck {
  model: string;
  milliseconds: number;
  /** Set if it did not answer. */
  fault?: Fault;
  callsTools: boolean;
  /** What is wrong, and the mend. */
  problem?: string;
  usage?: Usage;
  /** Where a `local` model ran. */
  device?: DeviceReport;
}

/** The tool's description alone has more words. */
const FEWEST_TOKENS_WITH_TOOLS = 70;
/** Enough to load a large model. Someone is waiting, and an agent's patience would last much longer. */
const MOST_SECONDS = 180;

export async function checkModel(model: ChatModel, control: Control): Promise<ModelCheck> {
  const started = Date.now();
  const base = (): ModelCheck => ({ model: model.id, milliseconds: Date.now() - started, callsTools: false });
  const clock = AbortSignal.timeout(MOST_SECONDS * 1000);
  const signal = control.signal ? AbortSignal.any([control.signal, clock]) : clock;
  control.onProgress?.(`Trying ${model.id}`);
  try {
    const { calls, usage } = await model.complete(CHECK_REQUEST, { ...control, signal });
    if (calls.length > 0) return { ...base(), callsTools: true, usage };
    // llama-server does this without a word.
    const problem =
      !model.isAgent && usage.inputTokens < FEWEST_TOKENS_WITH_TOOLS
        ? 'The server left the tools out of the prompt. Give it a chat template that has tools, or use another model.'
        : 'It did not call the tool that it was asked to. Use a stronger model, or generate in one-shot mode.';
    return { ...base(), problem, usage };
  } catch (error) {
    const tooSlow = `It took more than ${MOST_SECONDS} s. See whether the machine is overloaded, or use a smaller model.`;
    if (clock.aborted) return { ...base(), fault: 'stalled', problem: tooSlow };
    if (!(error instanceof ModelError)) throw error;
    return { ...base(), fault: error.fault, problem: error.message };
  }
}
