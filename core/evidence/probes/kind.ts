import { sha256 } from '../../support/hash';
import type { EvidenceKind } from '../kind';
import { describeProbes } from './describe';
import { gatherProbes, type Probed, type ProbedGroup } from './gather';
import { codeOf, easeOf, keyOf } from './input';
import { behaviourOf, inputsIn, signsOn } from './reading';
import { SIGN_WEIGHTS, wantedOf } from './signs';

/** What the candidates do on the same inputs. */
export const probes: EvidenceKind<ProbedGroup, Probed> = {
  name: 'probes',

  isAskedFor: ({ probe }) => probe !== undefined,

  async gather(group, { soFar, earlier }) {
    const options = group.request.probe ?? {};
    const now = await gatherProbes(group, options, {
      order: soFar(),
      earlier: earlier?.of.size ? earlier.ofGroup.inputs : [],
    });
    // An expression adds to the last search, if that ran on all these candidates.
    const adds = options.expression !== undefined && [...now.of.keys()].every((id) => earlier?.of.has(id));
    if (!earlier || !adds) return now;
    const [before, { tried, relevant }] = [earlier.ofGroup, now.ofGroup];
    const notes = [...new Set([...before.notes, ...now.ofGroup.notes])];
    return {
      ...now,
      ofGroup: { ...now.ofGroup, tried: before.tried + tried, relevant: before.relevant + relevant, notes },
    };
  },

  restsOn: ({ issue }) => Promise.resolve(sha256(issue)),

  weigh(own, observed) {
    const signs = [...signsOn(own, observed).keys()];
    const reports = own?.findings && { findings: own.findings };
    if (signs.length === 0) return { reports };
    return {
      reports,
      logOdds: signs.reduce((sum, sign) => sum + SIGN_WEIGHTS[sign], 0),
      refutes: signs.includes('misses-wanted'),
      uncalibratedBecause: 'none has been measured for rankings with probes',
    };
  },

  distinctions: (observed) =>
    inputsIn(observed).map(({ input, byId }) => {
      const { number, language, extension, script, base } = input;
      const probe = { language, extension, script };
      return {
        id: `q${number}`,
        key: keyOf(input),
        code: codeOf(input),
        probe,
        base,
        outcomes: byId,
        ease: easeOf(input),
        wanted: wantedOf(input),
        isTyped: input.isTyped,
      };
    }),

  report: (observed, candidates) => ({ behaviour: behaviourOf(observed, candidates) }),

  describe: describeProbes,
};
