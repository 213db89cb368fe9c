import type { Observed } from '../kind';
import type { ShownCandidate } from '../reports';
import type { KeptInput, Probed, ProbedGroup } from './gather';
import { codeOf, differsFromBase, easeOf, isExample, splitOf, splits, type Input } from './input';
import { rowOf, type Behaviour } from './report';
import { sourceOf, textOf, type Outcome } from './script';
import { signOf, wantedOf, type Sign } from './signs';

export type Probing = Observed<ProbedGroup, Probed>;

const KEPT = 'The probes are kept from an earlier run.';

/** The kept inputs with the present candidates' outcomes. */
export function inputsIn({ ofGroup, of }: Probing): { input: Input & KeptInput; byId: Map<string, Outcome> }[] {
  return ofGroup.inputs.flatMap((kept) => {
    const byId = new Map(
      [...of].flatMap(([id, { outcomes }]) => {
        const own = outcomes[kept.number];
        return own ? [[id, own] as const] : [];
      }),
    );
    return byId.size > 0 ? { input: { ...kept, outcomes: [...byId.values()] }, byId } : [];
  });
}

/** Each sign against a candidate, with the first input that shows it. */
export function signsOn(own: Probed | undefined, observed: Probing): Map<Sign, Input & KeptInput> {
  const signs = new Map<Sign, Input & KeptInput>();
  for (const { input } of own ? inputsIn(observed) : []) {
    const outcome = own?.outcomes[input.number];
    const sign = outcome && signOf(input, outcome);
    if (sign && !signs.has(sign)) signs.set(sign, input);
  }
  return signs;
}

export function behaviourOf(observed: Probing, candidates: readonly ShownCandidate[]): Behaviour {
  const { ofGroup, of, isKept } = observed;
  const all = inputsIn(observed).sort((a, b) => easeOf(b.input) - easeOf(a.input) || a.input.number - b.input.number);
  const differing = all.filter(({ input }) => splits(input));
  const leads = ({ input }: (typeof all)[number]): boolean =>
    differing.find((other) => splitOf(other.input.outcomes) === splitOf(input.outcomes))?.input === input;
  const examples = all.filter(({ input }) => !splits(input) && (isExample(input) || differsFromBase(input)));
  const typed = all.filter(({ input }) => input.isTyped);
  const rows = [...new Set([...typed, ...differing.filter(leads), ...examples, ...differing])].map(
    ({ input, byId }) => ({
      id: `q${input.number}`,
      ...rowOf(
        codeOf(input),
        input.base,
        candidates.map(({ id }) => [id, byId.get(id) ?? { notRun: causeFor(id) ?? '' }]),
      ),
      script: sourceOf(input.script),
      source: input.source,
      wanted: wantedOf(input),
      isTyped: input.isTyped,
    }),
  );

  function causeFor(id: string): string | undefined {
    const own = of.get(id);
    if (own) return own.problem ?? (ofGroup.tried + all.length === 0 ? 'no input was found that runs' : undefined);
    return candidates.find((one) => one.id === id)?.status === 'ranked'
      ? 'it came after the probes ran'
      : 'it cannot be used';
  }
  const groups = new Map<string, string[]>();
  for (const { id } of candidates.filter((one) => causeFor(one.id) === undefined)) {
    const texts = JSON.stringify(differing.map(({ byId }) => textOf(byId.get(id) ?? {})));
    groups.set(texts, [...(groups.get(texts) ?? []), id]);
  }
  const notRun = candidates.flatMap(({ id }) => {
    const cause = causeFor(id);
    return cause === undefined ? [] : { id, cause };
  });
  const { tried, relevant, notes, prober } = ofGroup;
  return {
    rows,
    alike: [...groups.values()],
    tried: Math.max(tried, all.length),
    relevant,
    notRun,
    prober,
    notes: isKept ? [KEPT, ...notes] : notes,
  };
}
