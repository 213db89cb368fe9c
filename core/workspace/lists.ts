import type { EarlierCase } from '../case/earlier-cases';
import { describeSandbox, type SandboxReport } from '../checkout/sandbox/find-sandbox';
import type { Criterion } from '../evidence/review/finding';
import { suggestCommands } from '../evidence/tests/suggest';
import type { Outcome } from '../feedback/rounds';
import type { Remote } from '../repo/remotes';
import type { Question } from '../verdict/ranking';
import type { OpenCase } from './open-case';
import { openQuestionsIn } from './probing';
import type { AuthorRecord } from '../feedback/authors';
import type { Suggestion } from './suggestions';
import type { Workspace } from './workspace';
import type { WorktreeState } from './worktree-changes';

export interface TrialAdvice {
  /** Read from the project's files, to be offered and never run unasked. */
  tests: string[];
  checks: string[];
  /** What the code would run in, which the user must be told before a trial. */
  sandbox: SandboxReport;
}

export interface Standing {
  isRecording: boolean;
  outcomes: { id: string; outcome: Outcome; criterion?: Criterion }[];
  /** What plain git has merged since the last look, in words. */
  merges: string[];
  /** That recording is on. It is given once in a repository, so a client must show it. */
  notice?: string;
  gitDirectory?: string;
}

export interface Lists {
  attempts: Suggestion[];
  /** Which agent wins here. */
  authors: AuthorRecord[];
  commands: TrialAdvice;
  earlierCases: EarlierCase[];
  followedWorktrees: WorktreeState[];
  outcomes: Standing;
  /** The open ones of the latest ranking that has any, from the command line or else the editor. */
  questions: Question[];
  remotes: Remote[];
}

export const LISTS: { [Name in keyof Lists]: (openCase: OpenCase, workspace: Workspace) => Promise<Lists[Name]> } = {
  attempts: (openCase) => openCase.suggestions(),
  authors: (_, { feedback }) => feedback.authors(),
  commands: async (_, { folder }) => ({ ...(await suggestCommands(folder)), sandbox: await describeSandbox() }),
  earlierCases: (openCase) => openCase.earlier.list(),
  followedWorktrees: (openCase) => openCase.worktrees(),
  async outcomes(openCase, { feedback, repository }) {
    const merges = await feedback.noticeMerges();
    const outcomes = await openCase.decider().outcomes();
    const notice = outcomes.length > 0 ? await feedback.takeNotice() : undefined;
    return { isRecording: await feedback.isOn(), merges, outcomes, notice, gitDirectory: repository?.commonDirectory };
  },
  questions: (_, workspace) => openQuestionsIn(workspace),
  remotes: (openCase) => openCase.remotes(),
};
