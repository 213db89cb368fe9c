import type { Usage } from '../llm/chat';
import type { Ending } from '../llm/trace';
import type { Execution } from './execution';

export const NO_MATCH = 'Nothing here matches the issue. Add a name, a message or a stack trace from the code.';

/** A file, a class, or a function. The field names are those of CodeScout's `localization_finish`. */
export interface Location {
  file: string;
  class_name?: string;
  function_name?: string;
}

export interface RankedFile {
  file: string;
  /** That the fix changes it. */
  probability: number;
  /** Strongest first, and never empty. Each reads on from the name: "frame 2 of the traceback". */
  reasons: string[];
}

export interface RankedLocation extends Location, RankedFile {
  line: number;
  end_line: number;
}

/** Where an issue points. Each list is best first, and all are empty if the issue matches nothing. */
export interface Localization {
  files: RankedFile[];
  classes: RankedLocation[];
  /** Functions and methods. */
  locations: RankedLocation[];
  /** The short set that is most likely to be exactly right. */
  confident: Location[];
  /** What was passed over, and why there is no answer if there is none. */
  notes: string[];
  /** Present if the agent was asked for. */
  agent?: LocatorRun;
}

export const NOWHERE: Localization = { files: [], classes: [], locations: [], confident: [], notes: [] };

export interface LocatorRun {
  model: string;
  ending: Ending | 'not-run';
  /** Why it did not finish, and what would mend that. */
  problem?: string;
  /** Those of the model's locations that exist. They lead the lists. */
  chosen: Location[];
  usage: Usage;
  /** The id of its trace, if that was stored. */
  trace?: string;
}

export interface LocateRequest {
  issue: string;
  /** The revision to look in. The working tree by default. */
  base?: string;
  /** Text to read in place of the disk's, by path. */
  unsaved?: ReadonlyMap<string, string>;
  /** The file that the issue came from, which would otherwise be its own best match. */
  issueFile?: string;
  /** What the issue's example did when it was run. */
  execution?: Execution;
  /** A retrained model's folder, in place of the one that ships. */
  model?: string;
  /** `bm25` ranks by plain BM25, as the baseline for measurements. */
  method?: 'learned' | 'bm25';
  /** Turns on the semantic stage: a text encoder's folder, or its name on the model hub, which is then downloaded. */
  encoder?: string;
}
