import * as z from 'zod/mini';
import type { ProbeFile } from '../../../core/evidence/probes/request';
import { InputError } from '../../../core/support/errors';
import { readRecords } from '../../../core/support/json-lines';
import { shuffled } from '../../../core/support/shuffle';
import { readLabelledData, tableIn, type LabelledCandidate, type LabelledIssue } from '../../data/labelled-data';

export const PROBE_SETS = ['groups', 'probes', 'cases'] as const;

export interface GroupChoice {
  data: string;
  /** `groups`: one mixed group of each issue in `pool`. `probes`: groups that come with a file. `cases`: whole rows. */
  set: (typeof PROBE_SETS)[number];
  pool?: string;
  /** Only issues whose id or repository holds one of these. */
  only?: string[];
  sample?: number;
  /** Gives each candidate a test that a model wrote, in place of those that agents leave. */
  generatedTests?: boolean;
}

export interface ProbeGroup {
  issue: LabelledIssue;
  candidates: LabelledCandidate[];
  file?: ProbeFile;
  /** For each candidate, a patch or a script. */
  tests?: (GeneratedTest | undefined)[];
}

const probeRow = z.object({ task: z.string(), candidates: z.array(z.string()), probe: z.string() });
const generatedTest = z.object({
  task: z.string(),
  kind: z.string(),
  text: z.string(),
  author: z.optional(z.string()),
});
export type GeneratedTest = z.infer<typeof generatedTest>;

/** The same groups on every call. */
export async function probeGroups(choice: GroupChoice): Promise<ProbeGroup[]> {
  const { data, only, sample } = choice;
  const isWanted = ({ issue: { id, repo } }: ProbeGroup): boolean =>
    only?.some((part) => `${id} ${repo ?? ''}`.includes(part)) ?? true;
  const groups = shuffled((await groupsOfSet(choice)).filter(isWanted), ({ issue }) => issue.id, 'probes').slice(
    0,
    sample,
  );
  if (groups.length === 0) throw new InputError(`${data} has no such group to measure.`);
  if (!choice.generatedTests) return groups;
  const tests = await readRecords(tableIn(data, 'generated-tests'), generatedTest);
  return groups.map((group) => {
    const { issue, candidates } = group;
    const own = tests.filter(
      ({ task, author }) => task === issue.id && !candidates.some(({ system }) => system === author && !!author),
    );
    const dealt = shuffled(own, ({ text }) => text, issue.id);
    return { ...group, tests: candidates.map((_, at) => dealt[at]) };
  });
}

async function groupsOfSet({ data, set, pool = 'strong-4' }: GroupChoice): Promise<ProbeGroup[]> {
  if (set === 'cases')
    return (await readLabelledData(tableIn(data, set))).map((issue) => ({ issue, candidates: issue.candidates }));
  const issues = await readLabelledData(data);
  if (set === 'groups') {
    return issues.flatMap((issue) => {
      const mixed = issue.groups
        .filter((group) => group.pool === pool)
        .map(({ members }) => members.flatMap((member) => issue.candidates[member] ?? []))
        .filter((group) => new Set(group.map(({ resolved }) => resolved)).size === 2);
      const [candidates] = shuffled(mixed, (group) => group.map(({ id }) => id).join(), 'probes');
      return candidates ? { issue, candidates } : [];
    });
  }
  return (await readRecords(tableIn(data, set), probeRow)).map(({ task, candidates: ids, probe }) => {
    const issue = issues.find(({ id }) => id === task);
    const candidates = ids.flatMap((id) => issue?.candidates.find((one) => one.id === id) ?? []);
    if (!issue || candidates.length < ids.length)
      throw new InputError(`${data}: the probe for "${task}" names what it lacks.`);
    return { issue, candidates, file: { name: 'probe.py', text: probe } };
  });
}
