import type { Usage } from '../../core/llm/chat';
import type { TaskReport } from '../curriculum/task-maker';

// These types are the JSON that `patchjury evolve` prints and stores. Add to them freely; never rename or remove a field.

export interface SolveCounts {
  tasks: number;
  attempts: number;
  resolved: number;
}

export interface Weighed {
  id: string;
  source?: string;
  pass_rate: number;
  /** The cosine with the validation tasks' gradient, or 1 - 2|p - 0.5|. */
  score: number;
  /** Scales its advantages. 0 leaves it out of training. */
  weight: number;
}

export interface RoundReport {
  version: 1;
  round: number;
  model: string;
  /** Before this round's update. */
  solved: { curriculum: SolveCounts; validation: SolveCounts; new: SolveCounts };
  skills: { total: number; added: string[]; strengthened: string[] };
  gates: TaskReport;
  selected_by: 'gradient' | 'pass-rate';
  /** Best first. The next round's curriculum is the first of these. */
  tasks: Weighed[];
  /** Of the task generator's tries: the gate times the score. */
  generator_rewards: number[];
  /** Absent if no weights were updated. */
  training?: {
    solver_rollouts: number;
    generator_rollouts: number;
    steps: number;
    largest_change: number;
    model: string;
  };
  usage: Usage;
  notes: string[];
}

export interface EvolveResult {
  rounds: RoundReport[];
  /** Which budget ended it early. */
  stopped?: 'minutes' | 'tokens';
  /** The folder of the latest weights, if any were trained. */
  model?: string;
  skills: string;
  tasks: string;
}
