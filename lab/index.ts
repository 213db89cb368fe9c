// All that the research commands may import.
export { Lab } from './lab';

export { readJsonLines, type JsonLine } from '../core/support/json-lines';
export { serve, Thread } from '../core/support/thread';
export { DEFAULT_CHECK_SECONDS, type CheckOptions } from './curriculum/checks';
export { STAGES } from './curriculum/proposal';
export { SOURCES, type SourceName } from './curriculum/source';
export { importSweBench } from './data/import/swe-bench';
export { LOCATE_METRICS } from './eval/locate-scores';
export { PROBE_SETS } from './eval/probes/groups';
export { SLICE_NAMES } from './eval/locate-slices';

export type { Bridge } from './bridge/bridge';
export type { CreditReport } from './credit/evaluate';
export type { GateCounts } from './curriculum/gates';
export type { TaskReport } from './curriculum/task-maker';
export type { GroupReport, LocateReport } from './eval/evaluate-locate';
export type { PoolReport } from './eval/evaluate-ranking';
export type { AgentRuns, LocateMeasurement } from './eval/locate-methods';
export type { Estimate } from './eval/metrics';
export type { ProbeMeasurement } from './eval/probes/measure';
export type { ProbesReport } from './eval/probes/score';
export type { EvolveOptions, Plan } from './evolve/plan';
export type { EvolveResult, RoundReport, SolveCounts } from './evolve/report';
export type { BatchChoice, FeatureRequest, RankMeasurement, RewardsRequest } from './lab';
