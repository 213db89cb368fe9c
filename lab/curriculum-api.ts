// What the ways in need to make tasks and run the loop. The facade passes it on as it is.
export { DEFAULT_CHECK_SECONDS, type CheckOptions } from './curriculum/checks';
export type { GateCounts, Verdict } from './curriculum/gates';
export { STAGES, type Proposal, type Stage } from './curriculum/proposal';
export { SOURCES, type SourceName } from './curriculum/source';
export type { MakeOptions, TaskMaker, TaskReport, ValidateOptions } from './curriculum/task-maker';
export type { EvolveOptions, Plan } from './evolve/plan';
export type * from './evolve/report';
