import { baseOf, examineAll, type Base } from '../../../core/evidence/examine';
import type { RankTools } from '../../../core/evidence/kind';
import { LANGUAGES } from '../../../core/evidence/probes/languages';
import { playersOf } from '../../../core/evidence/probes/players';
import type { ProbeOptions } from '../../../core/evidence/probes/request';
import { PROBE_LIMITS, textOf } from '../../../core/evidence/probes/script';
import { withStage } from '../../../core/evidence/probes/stage';
import { roleOf } from '../../../core/patch/file-roles';
import { patchFromChanges } from '../../../core/patch/from-changes';
import type { FileChange } from '../../../core/patch/tree';
import { pairsOf, writePatch } from '../../../core/patch/write';
import type { FoundCommit } from '../../../core/repo/repositories-folder';
import type { Control } from '../../../core/support/progress';
import { distinctionsIn } from '../../../core/verdict/decide';
import { gatherEvidence } from '../../../core/verdict/gather';
import type { Testimony } from '../../../core/verdict/testimony';
import type { GeneratedTest, ProbeGroup } from './groups';

/** All that scoring a group needs, so that the choice of questions can be measured without running anything again. */
export interface Played {
  format: 1;
  id: string;
  resolved: boolean[];
  testimony: Testimony;
  /** What the real fix does, by the key of each input. */
  truth: Record<string, string>;
  seconds: number;
  /** Absent if no difference was found. */
  secondsToFirst?: number;
}

/** Probes a group. The real fix is read only afterwards, and runs the inputs that were kept. */
export async function play(
  { issue, candidates, file, tests }: ProbeGroup,
  found: FoundCommit,
  tools: RankTools,
  options: ProbeOptions,
  control: Control,
): Promise<Played> {
  const base = baseOf(found);
  const patches = await Promise.all(candidates.map(({ patch }, at) => withTest(patch, tests?.[at], base, tools)));
  const given = patches.map((patch, at) => ({ id: String(at), patch, bases: [base] }));
  const start = Date.now();
  let secondsToFirst: number | undefined;
  const testimony = await gatherEvidence(issue.issue ?? '', given, tools, {
    signal: control.signal,
    onProgress: (message) => {
      if (message.startsWith('They differ')) secondsToFirst ??= (Date.now() - start) / 1000;
    },
    probe: { ...options, search: !file, files: file && [file] },
    isLikeShipped: true,
    scoresOnly: true,
  });
  const seconds = (Date.now() - start) / 1000;

  const open = distinctionsIn(testimony).filter(({ outcomes }) => new Set([...outcomes.values()].map(textOf)).size > 1);
  const fix = playersOf(
    await examineAll([{ id: 'fix', patch: issue.gold_patch ?? '', bases: [base] }], tools.syntax, {}),
  );
  const truth: Played['truth'] = {};
  if (open.length > 0 && fix.length > 0) {
    await withStage(base.origin, fix, options, { signal: control.signal }, async ({ candidates: [actor] }) => {
      for (const language of LANGUAGES) {
        const own = open.flatMap(({ key, probe }) => (probe?.language === language.name ? { key, ...probe } : []));
        const runs = await actor?.run(
          language,
          own.map(({ script }) => script),
          { statementMs: PROBE_LIMITS.statementMs },
        );
        own.forEach(({ key }, at) => (truth[key] = textOf(runs?.[at]?.outcomes.at(-1) ?? {})));
      }
    });
  }
  return {
    format: 1,
    id: issue.id,
    resolved: candidates.map(({ resolved }) => resolved),
    testimony,
    truth,
    seconds,
    secondsToFirst,
  };
}

/** The patch as if its author had also left this test. Where either does not apply, the patch stays as it is. */
async function withTest(
  patch: string,
  test: GeneratedTest | undefined,
  base: Base,
  { syntax }: RankTools,
): Promise<string> {
  if (!test) return patch;
  const changesOf = async (text: string): Promise<FileChange[] | undefined> =>
    (await examineAll([{ id: '', patch: text, bases: [base] }], syntax, {}))[0]?.fitted?.changes;
  const script: FileChange = { path: 'test_generated.py', after: { mode: '100644', content: Buffer.from(test.text) } };
  const [own, added] = [await changesOf(patch), test.kind === 'test-patch' ? await changesOf(test.text) : [script]];
  if (!own || !added) return patch;
  const tests = patchFromChanges(added).files.filter((one) => ['test', 'scratch'].includes(roleOf(one)));
  const extra = added.filter(
    ({ path }) => tests.some((one) => one.path === path) && !own.some((one) => one.path === path),
  );
  return writePatch(pairsOf([...own, ...extra]));
}
