import type { GenerationMode } from '../../core/authors/author';
import type { AgentOptions } from '../../core/llm/agent';
import type { ModelSpec } from '../../core/llm/model-spec';
import type { CheckOptions } from '../curriculum/checks';
import type { SourceName } from '../curriculum/source';
import type { RoundReport } from './report';

/** What decides a run's results, and so may not change when it is resumed. */
export interface Plan {
  test: string;
  setup?: string;
  /** The size of the curriculum, and how many new tasks a round tries for. */
  tasks: number;
  validationTasks: number;
  /** At each task, and of the task generator at each theme. */
  attempts: number;
  sources: SourceName[];
  mode: GenerationMode;
  seed: number;
  selectBy: 'gradient' | 'pass-rate';
  /** The weights to train: a folder, or a name on the Hugging Face hub. */
  policy?: string;
}

export interface TrainingOptions {
  /** The `training` folder of a clone. By default, that of this package. */
  folder?: string;
  setting?: 'tiny' | 'full';
  /** TOML, laid over that of the `socratic` recipe. */
  config?: string;
}

export interface EvolveOptions extends CheckOptions, Pick<AgentOptions, 'limits' | 'maxTokens'> {
  plan: Plan;
  out: string;
  rounds: number;
  resume?: boolean;
  base?: string;
  /** Trusted tasks, as lines of `tasks validate`. Without them, some are mined or made and held out. */
  validation?: string;
  /** Solves, distils and proposes. Without it the policy does, in this process, with each round's new weights. */
  model?: ModelSpec;
  contextTokens?: number;
  training?: TrainingOptions;
  /** For this call. What was finished within it is kept. */
  budget?: { minutes?: number; tokens?: number };
  onNote?: (note: string) => void;
  onRound?: (report: RoundReport) => void | Promise<void>;
}
