import { afterAll, expect, test } from 'vitest';
import { Engine } from '../../core/engine';
import { OpenCase } from '../../core/workspace/open-case';
import { CONFINEMENT } from '../support/confinement';
import { byId, scratch } from '../support/fixtures';
import { approving, gradeOf, numberOf, submitting } from '../support/judging';
import { withScriptedServer, type SeenRequest } from '../support/scripted-server';
import { NODE_TEST, nodeTests, SHOP, totalModule } from '../support/trial-project';

const patchjury = new Engine({ device: 'cpu' });
afterAll(() => patchjury.close());

const ISSUE = 'A total is below zero.';
const TOTALS = { max: 'Math.max(0, price - voucher)', plus: 'price + voucher', abs: 'Math.abs(price - voucher)' };
const trial = { ...CONFINEMENT, test: NODE_TEST };

async function shop() {
  const repo = scratch().folder('repo').init(SHOP);
  const workspace = await patchjury.openWorkspace(repo.root);
  const texts = Object.entries(TOTALS).map(([id, total]) => [id, String(repo.diff({ 'cart.js': totalModule(total) }))]);
  const sources = (...ids: string[]) => ids.map((id) => ({ id, text: texts.find(([one]) => one === id)![1]! }));
  return { repo, workspace, sources };
}

test('each kind of evidence outlasts the others and a new candidate, until what it rests on changes', async () => {
  const { repo, workspace, sources } = await shop();
  const open = new OpenCase(workspace);
  const shown = async () => byId((await open.view()).ranking!);
  const script = (request: SeenRequest) =>
    request.text.includes('submit_grades')
      ? submitting(gradeOf(numberOf(request, 'Math.max'), 4), gradeOf(numberOf(request, '+ voucher'), 5))
      : approving('+ voucher')(request);

  await open.edit({ issue: ISSUE, add: sources('max', 'plus') });
  await withScriptedServer(script, async ({ spec }) => {
    const model = await patchjury.models.open(spec);
    await open.rank({}, undefined, { kind: 'reason', model, samples: 1 });
    await open.rank({}, trial);
    await open.rank({}, undefined, { kind: 'grade', model });
  });
  await open.edit({ add: sources('abs') });
  await open.rank();
  const { max, plus, abs } = await shown();
  expect(plus).toMatchObject({
    trial: { outcome: 'failed' },
    judgement: { votes: { correct: 1 }, grade: { score: 5 } },
  });
  expect(max).toMatchObject({
    trial: { outcome: 'passed' },
    judgement: { votes: { correct: 0 }, grade: { score: 4 } },
  });
  expect(plus!.probability).toBeLessThan(max!.probability);
  expect([abs?.trial?.outcome, abs?.judgement?.votes]).toEqual(['not-run', undefined]);

  await open.edit({ remove: ['plus'] });
  await open.rank();
  await open.edit({ add: [{ ...sources('plus')[0]!, id: 'back' }] });
  await open.rank();
  expect((await shown()).back?.trial?.outcome).toBe('failed');

  repo.write({ 'test/mine.test.js': nodeTests({ mine: 'true' }) });
  await open.rank();
  expect((await shown()).max).toMatchObject({ judgement: { grade: { score: 4 } } });
  expect((await shown()).max?.trial).toBeUndefined();
  await open.edit({ issue: 'Something else.' });
  await open.rank();
  expect((await shown()).max?.judgement).toBeUndefined();
});

test('several issues are open at once, each with its own evidence and decisions', async () => {
  const { repo, workspace, sources } = await shop();
  const first = () => workspace.rank({ issue: ISSUE, sources: sources('max', 'plus') });
  await workspace.rank({ issue: ISSUE, sources: sources('max', 'plus'), trial });
  const other = await workspace.rank({ issue: 'Take the distance.', sources: sources('abs') });
  expect(other.trial).toBeUndefined();

  const rejected = await workspace.decider().reject(['max']);
  expect(rejected.notes).toEqual([expect.stringContaining(ISSUE)]);
  await expect(workspace.decider().reject(['max', 'abs'])).rejects.toThrow('No one ranking holds');
  await expect(workspace.decider().choose('nobody')).rejects.toThrow('nothing was recorded');
  const again = await first();
  expect(again.candidates.map(({ id, chance }) => `${id} ${chance}`)).toEqual(['plus unlikely', 'max rejected']);
  expect(again.noneLooksRight).toBe(true);

  await workspace.feedback.withdraw(rejected.recorded!);
  expect((await first()).candidates[0]?.id).toBe('max');
  const unranked = { id: 'new', text: String(repo.diff({ 'new.js': 'exports.a = 1;\n' })) };
  expect((await workspace.apply(unranked)).notes).toEqual([expect.stringContaining('No decision was recorded')]);

  repo.commit({ 'cart.js': `// Totals.\n${SHOP['cart.js']}` });
  expect((await first()).trial).toBeUndefined();
});

test('a rejection in the editor reorders at once', async () => {
  const { workspace, sources } = await shop();
  const open = new OpenCase(workspace);
  await open.edit({ issue: ISSUE, add: sources('max', 'abs') });
  await open.rank();
  const [best, next] = (await open.view()).ranking!.candidates.map(({ id }) => id);
  await open.decider().reject([best!]);
  expect((await open.view()).ranking).toMatchObject({ summary: `${next} is the only contender.` });
});

test('only a patch that changes no code is kept from contending', async () => {
  const query =
    'def query():\n    """Finds them.\n\n    All of them.\n    """\n    return """\n    select a\n    from t\n    """\n';
  const repo = scratch().folder('repo').init({ 'db/q.py': query, 'requirements.txt': 'a==1\n', 'README.md': 'A\n' });
  const changes = {
    comment: { 'db/q.py': `# Queries.\n${query}` },
    docstring: { 'db/q.py': query.replace('All of them', 'Some of them') },
    docs: { 'README.md': 'B\n' },
    test: { 'tests/test_q.py': 'def test_q():\n    assert 1\n' },
    script: { 'reproduce.py': 'print(1)\n' },
    string: { 'db/q.py': query.replace('select a', 'select b') },
    requirement: { 'requirements.txt': 'a==2\n' },
    module: { 'helpers.py': 'def one():\n    return 1\n' },
  };
  const sources = Object.entries(changes).map(([id, files]) => ({ id, text: String(repo.diff(files)) }));
  const { ranking } = await (
    await patchjury.openWorkspace(repo.root)
  ).assess({ issue: 'The query is wrong.', sources });
  const contenders = ranking.candidates.filter(({ probability }) => probability > 0);
  expect(contenders.map(({ id }) => id).sort()).toEqual(['module', 'requirement', 'string']);
});

test('a ranking that began before the tests ended does not undo their results', async () => {
  const { workspace, sources } = await shop();
  const open = new OpenCase(workspace);
  await open.edit({ issue: ISSUE, add: sources('max', 'plus') });
  let tested: Promise<void> | undefined;
  const script = async (request: SeenRequest) => {
    await (tested ??= open.rank({}, trial));
    return approving('+ voucher')(request);
  };
  await withScriptedServer(script, async ({ spec }) =>
    open.rank({}, undefined, { kind: 'reason', model: await patchjury.models.open(spec), samples: 1 }),
  );
  expect(byId((await open.view()).ranking!).plus).toMatchObject({
    trial: { outcome: 'failed' },
    judgement: { votes: { correct: 1 } },
  });
});
