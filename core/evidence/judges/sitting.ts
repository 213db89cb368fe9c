import { runAgent, type AgentLimits, type AgentRun } from '../../llm/agent';
import { ModelError, totalUsage, type ChatModel, type Sampling, type Usage } from '../../llm/chat';
import type { Episode } from '../../llm/episode';
import { TRACES, tracesIn, type Trace } from '../../llm/trace';
import { outgoingTrace } from '../../llm/trace-secrets';
import type { Store } from '../../store/store';
import type { Control } from '../../support/progress';
import type { Difference } from '../distinction';
import type { Pick } from './differences';
import type { JudgeRequest } from './judgement';
import type { Surroundings } from './surroundings';

/** All the runs of one judge on one group of candidates, and what they cost. */
export class Sitting {
  usage: Usage = totalUsage([]);
  readonly traces: string[] = [];
  readonly notes: string[] = [];
  /** The outcomes that it has called right. */
  readonly picks: Pick[] = [];
  /** A fault of the provider that outlasted its retries, so that another request would only meet it again. */
  outage?: string;
  private readonly model: ChatModel;

  constructor(
    readonly request: JudgeRequest,
    readonly control: Control,
    private readonly store?: Store,
    readonly differences: readonly Difference[] = [],
    readonly surroundings?: Surroundings,
  ) {
    const { model } = request;
    this.model = {
      id: model.id,
      contextTokens: model.contextTokens,
      isAgent: model.isAgent,
      complete: (chat, own) =>
        model.complete(chat, own).catch((error: unknown) => {
          if (error instanceof ModelError && error.fault !== 'context') this.outage ??= error.message;
          throw error;
        }),
    };
  }

  /** A cancel is thrown. Any other failure is in the trace. */
  async run<Result>(
    episode: Episode<Result>,
    sampling: Sampling,
    limits: Partial<AgentLimits>,
  ): Promise<AgentRun<Result>> {
    const sink = tracesIn(this.store);
    const keepTrace = async (trace: Trace): Promise<void> => {
      await sink?.(trace);
      if (sink) this.traces.push(trace.id);
    };
    const { signal, onProgress } = this.control;
    const { maxTokens } = this.request;
    const run = await runAgent(this.model, episode, { signal, onProgress, maxTokens, ...sampling, limits, keepTrace });
    this.usage = totalUsage([this.usage, run.trace.usage]);
    signal?.throwIfAborted();
    return run;
  }

  /** A trace only adds to the evidence, so one that is gone or damaged does not stop the judge. */
  async readTrace(id: string | undefined): Promise<Trace | undefined> {
    if (id === undefined) return undefined;
    const trace = await this.store?.read(TRACES, id).catch(() => undefined);
    if (!trace) this.notes.push(`The trace ${id} could not be read, so the grader did not see it.`);
    return trace && outgoingTrace(trace);
  }
}
