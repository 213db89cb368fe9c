import { provenanceOf } from '../patch/provenance';

const AGENTS = 'aider amp claude cline codex copilot cursor devin gemini goose jules opencode openhands qwen windsurf';
const AGENT_NAME = new RegExp(`(?<![a-z])(?:${AGENTS.replaceAll(' ', '|')})(?![a-z])`, 'g');
const LONGEST_NAME = 100;

/** The model in a generated patch's header, else the last agent that its file, branch or worktree is named after. */
export function makerOf(id: string, patch: unknown): string | undefined {
  const model = typeof patch === 'string' ? provenanceOf(patch)?.model : undefined;
  return model?.slice(0, LONGEST_NAME).toWellFormed() ?? id.toLowerCase().match(AGENT_NAME)?.at(-1);
}
