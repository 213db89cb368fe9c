import { existsSync } from 'node:fs';
import { ADAPTATIONS, resetAdaptation, type Adaptation } from '../evidence/verifier/adaptation';
import type { Store } from '../store/store';
import { InputError } from '../support/errors';
import { plural } from '../support/text';
import { Thread } from '../support/thread';
import { SHIPPED_CALIBRATION } from '../evidence/verifier/calibration';
import { TUNING } from './adapt-fit';
import type { learn } from './adapt-gate';
import { lessonOf } from './adapt-lessons';
import { reportOn, type AdaptationReport } from './adapt-report';
import { decisionStore, logPath, readDecisions, withLogLock } from './log';
import { roundsOf } from './rounds';

// Agents and tastes change, and a handful of weights gains nothing from more.
const MOST_ROUNDS = 500;

/** The layer that adapts a repository's rankings to its decisions. */
export class Adapter {
  constructor(
    private readonly store: Store,
    private readonly verifier: string,
    private readonly isShipped: boolean,
  ) {}

  /** The last fit. */
  async status(): Promise<AdaptationReport> {
    return reportOn(this.verifier, await decisionStore(this.store).read(ADAPTATIONS, this.verifier));
  }

  /** Fits anew. That replaces the last fit, also where it turns the layer off. */
  async fit(): Promise<AdaptationReport> {
    const { store, verifier } = this;
    const { decisions, problems: notes } = await readDecisions(store);
    const ranked = decisions.filter(({ kind, shown }) => shown && kind !== 'dismiss' && kind !== 'answer');
    const own = ranked.filter(({ shown }) => shown?.models.verifier === verifier);
    if (own.length < ranked.length)
      notes.push(`Left out: ${plural(ranked.length - own.length, 'decision')} on the scores of another verifier.`);
    const rounds = roundsOf(own).slice(-MOST_ROUNDS);
    const count = rounds.reduce((sum, round) => sum + round.decisions.length, 0);
    if (count < own.length) notes.push(`Only the latest ${MOST_ROUNDS} groups were used.`);
    if (count === 0) {
      await decisionStore(store).remove(ADAPTATIONS, verifier);
      return reportOn(verifier, undefined, [...notes, 'There are no decisions to fit to yet.']);
    }
    const tuning = this.isShipped ? { ...TUNING, usual: SHIPPED_CALIBRATION } : TUNING;
    const time = new Date().toISOString();
    // A fit takes seconds, in which a server must go on answering.
    const fitter = new Thread<Parameters<typeof learn>, ReturnType<typeof learn>>('adapt-worker.js');
    const learnt = await fitter.run([rounds.map(lessonOf), tuning]).finally(() => fitter.terminate());
    const adaptation: Adaptation = { verifier, time, decisions: count, ...learnt };
    await withLogLock(store, async () => {
      // No layer may outlive what it was fitted to.
      if (!existsSync(logPath(store))) throw new InputError('The decisions were deleted during the fit.');
      await decisionStore(store).write(ADAPTATIONS, verifier, adaptation);
    });
    return reportOn(verifier, adaptation, notes);
  }

  /** Removes the layers of all verifiers. */
  async reset(): Promise<AdaptationReport> {
    const wasFitted = await withLogLock(this.store, () => resetAdaptation(decisionStore(this.store)));
    return reportOn(this.verifier, undefined, wasFitted ? ['The layer was removed. Your decisions are kept.'] : []);
  }
}
