import * as z from 'zod/mini';
import { InputError } from '../../../core/support/errors';
import { readJsonRecords } from '../../../core/support/json-file';
import { optional, parseWith } from '../../../core/support/schema';
import type { Task } from '../../tasks/task';

const testNames = optional(z.union([z.array(z.string()), z.string()]));
const instance = z.object({
  instance_id: z.string(),
  problem_statement: z.string(),
  repo: optional(z.string()),
  base_commit: optional(z.string()),
  patch: optional(z.string()),
  test_patch: optional(z.string()),
  FAIL_TO_PASS: testNames,
  PASS_TO_PASS: testNames,
});

export async function readSweBenchTasks(file: string): Promise<Task[]> {
  if (/\.(parquet|arrow)$/i.test(file)) {
    throw new InputError(`${file} is not JSON. In Python, load_dataset(…).to_json("tasks.jsonl") converts it.`);
  }
  const records = await readJsonRecords(file);
  if (records.length === 0) throw new InputError(`${file} holds no task.`);
  return records.map(({ value, where }) => {
    const row = parseWith(instance, value, where);
    return {
      id: row.instance_id,
      issue: row.problem_statement,
      repo: row.repo,
      base_commit: row.base_commit,
      gold_patch: row.patch,
      test_patch: row.test_patch,
      fail_to_pass: listIn(row.FAIL_TO_PASS, `${where}: "FAIL_TO_PASS"`),
      pass_to_pass: listIn(row.PASS_TO_PASS, `${where}: "PASS_TO_PASS"`),
    };
  });
}

/** The published sets hold each list as a string of JSON. */
function listIn(given: string | string[] | undefined, where: string): string[] | undefined {
  if (typeof given !== 'string') return given;
  try {
    return z.array(z.string()).parse(JSON.parse(given.trim() || '[]'));
  } catch {
    throw new InputError(`${where} is not a list of test names`);
  }
}
