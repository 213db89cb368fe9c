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

  gather: (group, { soFar, earlier }) =>
    gatherProbes(group, group.request.probe ?? {}, {
      order: soFar(),
      earlier: earlier?.of.size ? earlier.ofGroup.inputs : [],
    }),

  restsOn: ({ issue }) => Promise.resolve(sha256(issue)),

  weigh(own, observed) {
    const signs = [...signsOn(own, observed).keys()];
    if (signs.length === 0) return {};
    return {
      logOdds: signs.reduce((sum, sign) => sum + SIGN_WEIGHTS[sign], 0),
      refutes: signs.includes('misses-wanted'),
      uncalibratedBecause: 'the weight of what the probes show is a choice',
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
      };
    }),

  report: (observed, candidates) => ({ behaviour: behaviourOf(observed, candidates) }),

  describe: describeProbes,
};
