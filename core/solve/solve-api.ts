// What the ways in need to generate candidates, and show traces and skills. The facade passes it on as it is.
export type { AttemptFacts, GenerationMode } from '../authors/built-in/attempts';
export type { FailedAttempt, GeneratedCandidate, Generation, GenerationOptions } from '../authors/built-in/generate';
export { agentPrompt, oneShotPrompt, type Briefing } from '../authors/built-in/prompts';
export { provenanceOf, type Provenance } from '../patch/provenance';
export { TRACES, type Trace } from '../llm/trace';
export { partsOf, readTrace, traceMarkdown, tracesOf } from '../llm/trace-reading';
export type { GenerateRequest, RefineRequest, Solution, Solver } from './solve';
export { DEFAULT_LEAST_SUPPORT } from '../authors/skills/merge';
export { problemNotes, type StoredSkill } from '../authors/skills/registry';
export type { Skill } from '../authors/skills/skill';
export type { DistilReport, Skills, SkillsView } from './skills';
