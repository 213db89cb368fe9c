import { mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Project } from '../../core/authors/built-in/project';
import { GROUP_SIZE } from '../../core/evidence/judges/reason';
import { TRACES } from '../../core/llm/trace';
import { Repository } from '../../core/repo/repository';
import { SyntaxReader } from '../../core/repo/syntax';
import { Store } from '../../core/store/store';
import { InputError } from '../../core/support/errors';
import { issueOf, planRepositories } from './bugs';
import { attemptsAt, diffOf, editOf, goldOf } from './candidates';
import { demonstrate } from './demonstrations';
import { preferencesOf } from './preferences';
import { hiddenTestOf, TEST_COMMAND, writeRepository } from './repositories';

export interface Sizes {
  tasks: number;
  /** The most training tasks that get traces. */
  demonstrated: number;
  seed: number;
}

type Tables = Record<'tasks' | 'candidates' | 'groups' | 'preferences' | 'demonstrations', object[]>;

const MARKER = 'synthetic.json';
const RANGES: Record<keyof Sizes, [number, number]> = {
  tasks: [5, 10_000],
  demonstrated: [0, 10_000],
  seed: [0, 2 ** 32],
};

export async function writeExampleData(out: string, sizes: Sizes): Promise<void> {
  for (const [name, [least, most]] of Object.entries(RANGES)) {
    const value = sizes[name as keyof Sizes];
    if (!Number.isInteger(value) || value < least || value > most)
      throw new InputError(`--${name} must be a whole number from ${least} to ${most}.`);
  }
  await mkdir(out, { recursive: true });
  const present = await readdir(out);
  if (present.length > 0 && !present.includes(MARKER))
    throw new InputError(`${out} holds other files. Give --out a new or empty folder.`);
  await writeFile(join(out, MARKER), `${JSON.stringify({ version: 1, ...sizes })}\n`);
  for (const folder of ['repos/example', 'traces']) await rm(join(out, folder), { recursive: true, force: true });

  const syntax = new SyntaxReader();
  const tables = await fill(out, sizes, syntax).finally(() => syntax.close());
  for (const [name, rows] of Object.entries(tables))
    await writeFile(join(out, `${name}.jsonl`), rows.map((row) => `${JSON.stringify(row)}\n`).join(''));
  const commands = { version: 1, default: { test: TEST_COMMAND, timeout_seconds: 60 } };
  await writeFile(join(out, 'commands.json'), `${JSON.stringify(commands)}\n`);
}

/** Writes the repositories and the traces, and returns the rows that name them. */
async function fill(out: string, { tasks, demonstrated, seed }: Sizes, syntax: SyntaxReader): Promise<Tables> {
  const tables: Tables = { tasks: [], candidates: [], groups: [], preferences: [], demonstrations: [] };
  const store = new Store(join(out, 'traces'));
  let left = demonstrated;
  for (const plan of planRepositories(tasks, seed)) {
    const [repo, { fold }] = [`example/${plan.name}`, plan];
    const folder = join(out, 'repos', repo);
    const commits = await writeRepository(folder, plan);
    for (const [index, bug] of plan.bugs.entries()) {
      const [task, commit] = [bug.id, commits[index] ?? ''];
      const { change, failing, passing } = hiddenTestOf(plan, bug);
      tables.tasks.push({
        id: task,
        issue: issueOf(bug),
        repo,
        base_commit: commit,
        fold,
        gold_patch: await diffOf(editOf(bug, goldOf(bug))),
        test_patch: await diffOf(change),
        fail_to_pass: failing,
        pass_to_pass: passing,
      });

      const attempts = attemptsAt(bug, seed);
      const ids = attempts.map((_, at) => `${task}-${at + 1}`);
      for (const [at, attempt] of attempts.entries()) {
        const { resolved, style } = attempt;
        tables.candidates.push({ id: ids[at], task, patch: await diffOf(editOf(bug, attempt)), resolved, style });
        if (at % GROUP_SIZE === 0)
          tables.groups.push({ task, pool: 'synthetic', candidates: ids.slice(at, at + GROUP_SIZE) });
      }
      tables.preferences.push(...(await preferencesOf(bug, attempts, fold === 0 ? 'test' : 'train')));

      const repository = fold !== 0 && left-- > 0 ? await Repository.at(folder) : undefined;
      for (const trace of repository ? await demonstrate(bug, attempts, new Project(repository, commit, syntax)) : []) {
        await store.write(TRACES, trace.id, trace);
        tables.demonstrations.push({ task, agent: trace.agent, trace: trace.id });
      }
    }
  }
  return tables;
}
