// What the ways in need to generate candidates, and show traces and skills. The facade passes it on as it is.
export type { AttemptFacts, GenerationMode } from '../generate/attempts';
export type { FailedAttempt, GeneratedCandidate, Generation, GenerationOptions } from '../generate/generate';
export { agentPrompt, oneShotPrompt, type Briefing } from '../generate/prompts';
export { provenanceOf, type Provenance } from '../generate/provenance';
export { TRACES, type Trace } from '../llm/trace';
export { partsOf, readTrace, traceMarkdown, tracesOf } from '../llm/trace-reading';
export type { GenerateRequest, RefineRequest, Solution, Solver } from './solve';
export { DEFAULT_LEAST_SUPPORT } from '../skills/merge';
export { problemNotes, type StoredSkill } from '../skills/registry';
export type { Skill } from '../skills/skill';
export type { DistilReport, Skills, SkillsView } from './skills';
