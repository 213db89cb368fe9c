import { readdir, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import * as z from 'zod/mini';
import { InputError, unlessMissing } from '../../../core/support/errors';
import { readJsonRecords, readTextFile } from '../../../core/support/json-file';

/** Undefined where the harness gave none. */
export type Verdicts = (instance: string) => { resolved: boolean; traceback?: string } | undefined;

const ids = z.array(z.string());
const runSummary = z.object({ resolved_ids: ids, unresolved_ids: ids });
const leaderboardResults = z.object({ resolved: ids, no_logs: z.optional(ids), no_generation: z.optional(ids) });
const byInstance = z.record(z.string(), z.object({ resolved: z.boolean() }));

const LARGEST_LOG_MB = 64;
const LONGEST_TRACEBACK = 8000;
const FIRST_FAILURE = /^(Traceback \(most recent call last\):|=+ (FAILURES|ERRORS) =+)/m;

/** A run's summary, a leaderboard's results.json, an instance's report.json, or a folder of logs that holds those. */
export async function readVerdicts(path: string): Promise<Verdicts> {
  if ((await unlessMissing(stat(path)))?.isDirectory()) return verdictsInLogs(path);
  const parts = (await readJsonRecords(path)).map(({ value, where }) => verdictsOf(value, where));
  if (parts.length === 0) throw new InputError(`${path} is empty.`);
  return (instance) => parts.map((part) => part(instance)).findLast(Boolean);
}

function verdictsOf(value: unknown, where: string): Verdicts {
  const summary = runSummary.safeParse(value).data;
  if (summary) {
    const [resolved, unresolved] = [new Set(summary.resolved_ids), new Set(summary.unresolved_ids)];
    return (id) => (resolved.has(id) || unresolved.has(id) ? { resolved: resolved.has(id) } : undefined);
  }
  const results = leaderboardResults.safeParse(value).data;
  if (results) {
    const resolved = new Set(results.resolved);
    const untested = new Set([...(results.no_logs ?? []), ...(results.no_generation ?? [])]);
    return (id) => (untested.has(id) ? undefined : { resolved: resolved.has(id) });
  }
  const reports = new Map(Object.entries(byInstance.safeParse(value).data ?? {}));
  if (reports.size > 0) return (id) => reports.get(id);
  throw new InputError(`${where} is no SWE-bench report: it has no "resolved_ids", and no "resolved".`);
}

async function verdictsInLogs(folder: string): Promise<Verdicts> {
  const names = (await readdir(folder, { recursive: true })).filter((name) => basename(name) === 'report.json');
  if (names.length === 0) throw new InputError(`${folder} holds no report.json.`);
  const verdicts = new Map<string, ReturnType<Verdicts>>();
  for (const file of names.sort().map((name) => join(folder, name))) {
    for (const { value } of await readJsonRecords(file)) {
      for (const [id, { resolved }] of Object.entries(byInstance.safeParse(value).data ?? {})) {
        if (verdicts.has(id)) throw new InputError(`${folder} holds several reports on ${id}. Give one run's folder.`);
        verdicts.set(id, { resolved, traceback: resolved ? undefined : await tracebackBeside(file) });
      }
    }
  }
  return (id) => verdicts.get(id);
}

/** It only adds to the verdict, so a log that is missing or too large is passed over. */
async function tracebackBeside(report: string): Promise<string | undefined> {
  const log = await readTextFile(join(dirname(report), 'test_output.txt'), LARGEST_LOG_MB).catch(() => '');
  const start = log.search(FIRST_FAILURE);
  return start === -1 ? undefined : log.slice(start, start + LONGEST_TRACEBACK);
}
