import { appendFileSync, readFileSync } from 'node:fs';
import { afterAll, afterEach, beforeEach, describe, expect, it } from 'vitest';
import type { ExportRequest } from '../../core/feedback/export';
import { Engine } from '../../core/engine';
import { mergeExports } from '../../core/feedback/export';
import { OpenCase } from '../../core/workspace/open-case';
import type { Workspace } from '../../core/workspace/workspace';
import { readLabelledData } from '../../lab/data/labelled-data';
import { logPath, readDecisions } from '../../core/feedback/log';
import { withProvenance } from '../../core/patch/provenance';
import { CART, cartRepository, ISSUE, VERSIONS } from '../support/cart';
import { Folder } from '../support/folder';
import { killWriters } from '../support/kill-writers';
import { CONFINEMENT } from '../support/confinement';

const patchjury = new Engine({ device: 'cpu' });
let outer: Folder;
let repo: Folder;
let workspace: Workspace;

beforeEach(async () => {
  outer = Folder.temporary();
  repo = cartRepository(outer);
  workspace = await patchjury.openWorkspace(repo.root, { workingFolder: outer.root });
});
afterEach(() => outer.remove());
afterAll(() => patchjury.close());

type Row = Record<'prompt' | 'chosen' | 'rejected' | 'completion', string> & Record<string, unknown>;

const source = (id: string) => ({ id, location: id });
const THREE = ['clamp.patch', 'swapped.patch', 'stray.patch'];
const rank = (ids = THREE, issue = ISSUE) => workspace.rank({ issue, sources: ids.map(source) });
const recorded = async () => (await readDecisions(workspace.store!)).decisions;
const rows = async (format: ExportRequest['format'], more: Partial<ExportRequest> = {}) =>
  JSON.parse(JSON.stringify((await workspace.feedback.export({ format, ...more })).rows)) as Row[];
const nameOf = (diff: string) => (diff.includes('abs(') ? 'stray' : diff.includes('max(0') ? 'swapped' : 'clamp');
const labels = async (more = {}) =>
  Object.fromEntries(
    (await rows('kto', more)).map((row) => [nameOf(row.completion), `${row.label} ${row.source} ${row.basis}`]),
  );

describe('recording', () => {
  it('records an apply with the ranking as shown, and an undo withdraws only that', async () => {
    const ranking = await rank();
    await workspace.decider().reject(['./stray.patch'], 'approach');
    await workspace.apply(source('./clamp.patch'));
    const [, applied] = await recorded();
    expect(applied).toMatchObject({ kind: 'apply', via: 'command-line', subjects: ['clamp.patch'] });
    expect(applied!.shown).toMatchObject({
      base: repo.git('rev-parse', 'HEAD').trim(),
      models: { verifier: ranking.verifier.id },
      candidates: ranking.candidates.map(({ id, probability, verifierProbability }) => ({
        id,
        probability,
        verifierProbability,
      })),
    });
    expect(await labels()).toEqual({ clamp: 'true choice apply', stray: 'false choice reject:approach' });
    const pairs = await rows('dpo');
    expect(pairs.map((row) => `${nameOf(row.chosen)} ${nameOf(row.rejected)} ${row.rejected_basis}`).sort()).toEqual([
      'clamp stray reject:approach',
      'clamp swapped passed-over',
    ]);
    expect(pairs[0]!.prompt).toContain(ISSUE.trim());
    expect(pairs[0]!.prompt).toContain('return subtotal - self.voucher');
    expect(pairs[0]!.prompt).not.toContain('max(');

    await workspace.feedback.turn(false);
    await workspace.undo();
    expect(await labels()).toEqual({ stray: 'false choice reject:approach' });
    expect(await rows('dpo')).toEqual([]);
    outer.write({ 'exported.diff': pairs[0]!.chosen });
    repo.git('apply', outer.path('exported.diff'));
    expect(repo.read('cart.py')).toBe(VERSIONS.clamp);
  });

  it('records a part, what was opened, and a dismissal in the editor', async () => {
    const noisy = VERSIONS.clamp.replace('class Cart', 'print("debug")\nclass Cart');
    outer.write({ 'noisy.patch': repo.diff({ 'cart.py': noisy }) });
    const openCase = new OpenCase(workspace);
    await openCase.edit({ issue: ISSUE, add: ['noisy.patch', 'stray.patch'].map(source) });
    await openCase.rank();
    await openCase.decider().markOpened('noisy.patch');
    const finding = (await openCase.view()).ranking!.candidates.flatMap(({ findings }) => findings)[0]!;
    await workspace.dismiss(finding.fingerprint);
    const hunk = (await openCase.piecesOf('noisy.patch')).files[0]!.hunks.at(-1)!;
    await openCase.applySelection({ picks: [{ candidate: 'noisy.patch', hunks: [hunk.id] }] });

    expect(await recorded()).toMatchObject([
      { kind: 'dismiss', finding: { rule: finding.rule } },
      { kind: 'apply-part', via: 'editor', subjects: ['noisy.patch'] },
    ]);
    expect(await openCase.decider().outcomes()).toContainEqual({ id: 'noisy.patch', outcome: 'partly' });
    const pairs = await rows('dpo');
    expect(pairs).toMatchObject([{ basis: 'apply-part', opened: 'yes', rejected_opened: 'no' }]);
    expect(pairs[0]!.chosen).not.toContain('debug');
    expect(await rows('dpo', { skipUnopened: true })).toEqual([]);
    await workspace.restoreDismissed();
    expect(await recorded()).toHaveLength(1);
  });

  it('applies even if nothing can be recorded', async () => {
    await rank();
    repo.folder('.git/patchjury/decisions/log.jsonl');
    const { notes } = await workspace.apply(source('clamp.patch'));
    expect(notes.join()).toContain('could not be recorded');
    expect(repo.read('cart.py')).toBe(VERSIONS.clamp);
  });

  it.each([['--no-ff'], ['--squash']])('notices git merge %s once, and not a checkout', async (how) => {
    repo.branch('small', { 'cart.py': VERSIONS.clamp });
    repo.branch('large', { 'cart.py': `${VERSIONS.clamp}\nLIMIT = 0\n` });
    await rank(['small', 'large']);
    repo.git('checkout', '-q', 'small');
    expect(await workspace.feedback.noticeMerges()).toEqual([]);
    repo.git('checkout', '-q', 'main');
    repo.commit({ 'notes.txt': 'Unrelated\n' }).git('merge', '-q', how, 'large');
    repo.commit({}).git('branch', '-D', 'large');
    await rank(['stray.patch'], 'Another issue');
    await Promise.all([workspace.feedback.noticeMerges(), workspace.feedback.noticeMerges()]);
    expect(await recorded()).toMatchObject([{ kind: 'merged', via: 'git', subjects: ['large'] }]);
    expect(await rows('kto')).toMatchObject([{ label: true, source: 'survival' }]);
  });
});

it('follows an accepted patch through a commit, a rename and a revert', async () => {
  await rank();
  await workspace.apply(source('stray.patch'));
  repo.git('checkout', '.');
  await workspace.apply(source('clamp.patch'));
  const survival = async () => (await workspace.feedback.view({ limit: 1 })).decisions.map((one) => one.survival);
  expect(await survival()).toMatchObject([{ committed: 0, present: 0 }]);
  repo.commit({}).git('mv', 'cart.py', 'basket.py');
  repo.commit({});
  expect(await survival()).toMatchObject([{ committed: 1, present: 1, branch: 'main' }]);
  expect(await labels()).toEqual({ clamp: 'true survival kept' });
  expect(await labels({ passedOverAsBad: true })).toMatchObject({ stray: 'false choice passed-over' });
  repo.git('revert', '--no-edit', 'HEAD~1');
  expect(await survival()).toMatchObject([{ committed: 1, present: 0 }]);
  expect(await labels()).toEqual({ clamp: 'false survival removed' });
});

describe('the store', () => {
  it('names damaged and newer records, and keeps them', async () => {
    await rank();
    await workspace.decider().choose('clamp.patch');
    const path = logPath(workspace.store!);
    appendFileSync(path, '{"format":99,"data":{}}\n{"format":1,"da');
    const before = readFileSync(path, 'utf8');
    await workspace.decider().choose('swapped.patch');
    const { notes, total } = await workspace.feedback.view();
    expect(notes).toEqual([expect.stringMatching(/^Line 2 .* newer/), expect.stringMatching(/^Line 3 .* damaged/)]);
    expect(total).toBe(2);
    expect(readFileSync(path, 'utf8').startsWith(before)).toBe(true);
    expect(await labels()).toEqual({ swapped: 'true choice choose' });
  });

  it('loses no acknowledged record when writers are killed', async () => {
    await rank();
    const acknowledged = await killWriters(outer, repo, 'clamp.patch', { writers: 2, kills: 4 });
    expect(acknowledged.length).toBeGreaterThanOrEqual(4);
    expect((await recorded()).map(({ id }) => id)).toEqual(expect.arrayContaining(acknowledged));
  });

  it('tells once, records nothing while off, and deletes the patches too', async () => {
    expect(await workspace.feedback.takeNotice()).toContain('records');
    expect(await workspace.feedback.takeNotice()).toBeUndefined();
    await rank();
    await workspace.decider().rejectAll();
    await rank(['broken.patch'], 'Another issue');
    await workspace.feedback.turn(false);
    expect((await workspace.decider().choose('broken.patch')).recorded).toBeUndefined();
    expect(await workspace.feedback.deleteAll()).toBe(1);
    expect(await workspace.feedback.isOn()).toBe(false);
    const left = JSON.stringify(repo.snapshot('.git/patchjury'));
    expect(left).not.toMatch(/abs\(int|voucher, 0\)/);
    expect(left).toContain('Another issue');
  });
});

describe('exports', () => {
  it('labels by tests, and does not take a fault of style for a wrong fix', async () => {
    repo.commit({ 'check.sh': "grep -q 'max(' cart.py\n" });
    await workspace.rank({ issue: ISSUE, sources: THREE.map(source), trial: { ...CONFINEMENT, test: 'sh check.sh' } });
    await workspace.decider().reject(['swapped.patch'], 'consistency');
    expect(await labels()).toEqual({
      clamp: 'true tests fixes-tests',
      swapped: 'false choice reject:consistency',
      stray: 'false tests fails-tests',
    });
    outer.write({ 'groups.jsonl': JSON.stringify((await rows('groups'))[0]) });
    const [group] = await readLabelledData(outer.path('groups.jsonl'));
    const resolved = Object.fromEntries(group!.candidates.map((one) => [nameOf(one.patch), one.resolved]));
    expect(resolved).toEqual({ clamp: true, swapped: true, stray: false });
  });

  it('leaves out secrets, private files and provenance', async () => {
    const [inIssue, inCode, inPatch] = ['A', 'B', 'C'].map((letter) => `ghp_${`${letter}1b`.repeat(12)}`);
    repo.commit({ 'cart.py': `${CART}TOKEN = "${inCode}"\n` });
    const diff = repo.diff({ 'cart.py': `${VERSIONS.clamp}TOKEN = "${inPatch}"\n`, '.env': 'DOOR=sesame\n' });
    outer.write({ 'leaky.patch': withProvenance(diff.toString(), { diagnosis: 'My diagnosis', model: 'a:b' }) });
    await rank(['leaky.patch', 'stray.patch'], `${ISSUE} ${inIssue}`);
    await workspace.decider().choose('leaky.patch');
    for (const format of ['dpo', 'kto', 'groups'] as const) {
      const text = JSON.stringify(await rows(format));
      expect(text).toContain('+TOKEN = \\"[REDACTED]');
      expect(text).not.toMatch(/ghp_|sesame|My diagnosis/);
    }
  });

  it('merges a team’s exports, with each issue on one side of the split', async () => {
    const save = async (name: string) =>
      outer.write({ [name]: (await rows('kto')).map((row) => JSON.stringify(row)).join('\n') }).path(name);
    await rank();
    await workspace.decider().choose('clamp.patch');
    await workspace.decider().reject(['stray.patch', 'swapped.patch']);
    const mine = await save('mine.jsonl');
    await workspace.feedback.deleteAll();
    await rank(THREE, ISSUE.replaceAll('\n', '\r\n'));
    await workspace.decider().choose('swapped.patch');
    await workspace.decider().reject(['stray.patch']);
    const files = [mine, mine, await save('theirs.jsonl')];

    const merged = await mergeExports(files, { format: 'kto', heldOut: 0.5 });
    expect(merged.rows.map((row) => nameOf(String(row.completion))).sort()).toEqual(['clamp', 'stray']);
    expect(merged.notes).toEqual([expect.stringContaining('1 label')]);
    const [own] = await rows('kto', { heldOut: 0.5 });
    expect(merged.rows.map(({ split }) => split)).toEqual([own!.split, own!.split]);
    await expect(mergeExports(files, { format: 'dpo' })).rejects.toThrow(/mine.jsonl, line 1|theirs.jsonl, line 1/);
  });
});

it('chooses and exports on the command line', async () => {
  await rank();
  const first = repo.run(['choose', 'clamp.patch']);
  expect(first.stderr).toContain('never committed');
  expect(repo.run(['reject', 'other.patch'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('clamp.patch'),
  });
  const { stdout, stderr } = repo.run(['export', '--format', 'kto', '--chat']);
  expect(JSON.parse(stdout)).toMatchObject({ completion: [{ role: 'assistant' }], label: true, opened: 'unknown' });
  expect(stderr).toBe('');
  expect(repo.git('status', '--porcelain')).toBe('');
});
