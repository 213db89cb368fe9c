import type { Assignment, GenerationMode } from '../../core/authors/author';
import { fixOf, setUpAttempt } from '../../core/authors/built-in/attempts';
import { Project } from '../../core/authors/built-in/project';
import { NO_FOCUS } from '../../core/locate/focus';
import type { Locator } from '../../core/locate/locator';
import type { SyntaxReader } from '../../core/repo/syntax';
import type { EpisodeRequest, OpenEpisode } from './environment';
import { Rollout } from './rollout';
import { Shared } from './shared';

interface GeneratorOutcome {
  masked: false;
  patch: string | null;
  diagnosis: string;
}

/** Mini-SE's environment, and the one-shot prompt. Episodes of one task share its localization and parsed files. */
export class Generating {
  private readonly groundwork = new Shared<Pick<Assignment, 'project' | 'localization'>>();

  constructor(
    private readonly locator: Locator,
    private readonly syntax: SyntaxReader,
  ) {}

  async open(
    mode: GenerationMode,
    { task: { issue }, place, turns, contextTokens }: EpisodeRequest,
  ): Promise<OpenEpisode> {
    const { repository, commit } = place;
    const loan = await this.groundwork.borrow(`${commit} ${issue}`, async () => ({
      project: new Project(repository, commit, this.syntax),
      localization: await this.locator.locate(repository.root, { issue, base: commit }),
    }));
    try {
      const assignment = { ...loan.value, issue, focus: NO_FOCUS, mode, wantsTest: false };
      const attempt = await setUpAttempt(assignment, { start: 0, contextTokens, turns });
      const rollout = new Rollout(attempt.episode, { turns: attempt.turns });
      const outcome = async (): Promise<GeneratorOutcome> => {
        const fix = await fixOf(await rollout.finish(), attempt.draft);
        return { masked: false, patch: fix?.diff ?? null, diagnosis: fix?.diagnosis ?? '' };
      };
      return { rollout, outcome, release: () => loan.release() };
    } catch (error) {
      await loan.release();
      throw error;
    }
  }
}
