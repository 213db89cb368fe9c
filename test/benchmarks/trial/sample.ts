import { join } from 'node:path';
import * as z from 'zod/mini';
import { git } from '../../../core/repo/git';
import { Repository } from '../../../core/repo/repository';
import { sha256 } from '../../../core/support/hash';
import { readRecords } from '../../../core/support/json-lines';
import { readLabelledData, tableIn, type LabelledIssue } from '../../../lab/data/labelled-data';

const SEED = 'trial-2';
const POOL = 'strong-4';
const REPOSITORIES = ['django/django', 'sympy/sympy'];
// Those that run on Python 3.9.
const DJANGO_VERSIONS = /^VERSION = \((2, 2|3|4),/m;

const generatedTest = z.object({
  task: z.string(),
  source: z.string(),
  kind: z.string(),
  text: z.string(),
  tests: z.optional(z.array(z.string())),
  author: z.optional(z.string()),
});

export interface Sampled {
  issue: LabelledIssue;
  project: 'django' | 'sympy';
  repository: Repository;
  commit: string;
  group: LabelledIssue['candidates'];
  /** In a seeded order. */
  generated: z.infer<typeof generatedTest>[];
}

export const shuffled = <T>(items: T[], keyOf: (item: T) => string) =>
  items
    .map((item) => ({ item, key: sha256(`${SEED} ${keyOf(item)}`) }))
    .sort((a, b) => a.key.localeCompare(b.key))
    .map(({ item }) => item);

/** The first issues in a seeded order, each with one of its groups that holds both right and wrong patches. */
export async function sample(data: string, repos: string, count: number): Promise<Sampled[]> {
  const issues = (await readLabelledData(data)).filter(({ repo }) => REPOSITORIES.includes(repo ?? ''));
  const tests = await readRecords(tableIn(data, 'generated-tests'), generatedTest);
  const chosen: Sampled[] = [];
  for (const issue of shuffled(issues, ({ id }) => id)) {
    const mixed = issue.groups
      .filter(({ pool }) => pool === POOL)
      .map(({ members }) => members.map((member) => issue.candidates[member]))
      .filter((group) => new Set(group.map(({ resolved }) => resolved)).size === 2);
    const [group] = shuffled(mixed, (one) => one.map(({ id }) => id).join());
    if (!group) continue;
    const repository = await Repository.at(join(repos, issue.repo ?? ''));
    const commit = await repository?.commitOf(issue.base_commit ?? '');
    if (!repository || !commit) throw new Error(`${repos} lacks the base commit of ${issue.id}.`);
    const project = issue.repo === 'django/django' ? 'django' : 'sympy';
    const version = () => git(repository.root, ['show', `${commit}:django/__init__.py`]);
    if (project === 'django' && !DJANGO_VERSIONS.test(String(await version()))) continue;
    // The scripts print what they see and seldom assert it, so only the test patches are of use.
    const usable = tests.filter(
      ({ task, kind, author }) =>
        task === issue.id && kind === 'test-patch' && !group.some(({ system }) => author && system === author),
    );
    const generated = shuffled(usable, ({ source }) => `${issue.id} ${source}`);
    if (chosen.push({ issue, project, repository, commit, group, generated }) === count) break;
  }
  return chosen;
}
