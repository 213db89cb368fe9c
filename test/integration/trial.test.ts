import { describe, expect, it } from 'vitest';
import type { Files } from '../support/folder';
import { Suites } from '../../core/evidence/tests/suites';
import { testsOfUser } from '../../core/evidence/tests/uncommitted';
import { weightOfTrial } from '../../core/evidence/tests/weights';
import {
  candidatesOf,
  NODE_TEST,
  nodeTests,
  SHOP,
  SUBTRACTS,
  totalModule,
  trialProject,
  tryCandidates,
  tryEdits,
} from '../support/trial-project';

const test = NODE_TEST;
const CLAMP = { 'cart.js': totalModule('Math.max(0, price - voucher)') };
const ALSO_CLAMP = { 'cart.js': totalModule('(voucher > price ? 0 : price - voucher)') };
const ZERO = { 'cart.js': totalModule('0') };
const IDLE = { 'cart.js': totalModule('price - voucher + 0') };
const NEVER_NEGATIVE = { 'never negative': 'cart.total(1, 2) === 0' };

describe('against the base', () => {
  it('tells fixed, broken, still failing and skipped tests, and orders candidates by them', async () => {
    const tests = `${nodeTests({ ...SUBTRACTS, ...NEVER_NEGATIVE })}test('later', { skip: true }, () => {});\n`;
    const { repo } = trialProject({ ...SHOP, 'test/cart.test.js': tests });
    const { of, report } = await tryEdits(repo, { good: CLAMP, twin: CLAMP, idle: IDLE, zero: ZERO }, { test });

    expect(of.good).toMatchObject({ outcome: 'passed', fixed: ['never negative'], broken: [], skipped: ['later'] });
    expect(of.good.summary).toBe('fixes 1 test and breaks nothing');
    expect(of.twin).toEqual(of.good);
    expect(of.idle).toMatchObject({ outcome: 'failed', stillFailing: ['never negative'], broken: [] });
    expect(of.zero).toMatchObject({ outcome: 'failed', fixed: ['never negative'], broken: ['subtracts'] });
    expect(of.good.standing).toBeGreaterThan(of.idle.standing);
    expect(of.idle.standing).toBeGreaterThan(of.zero.standing);
    expect(report.bases).toMatchObject([{ summary: '1 passed, 1 failed, 1 skipped', failing: ['never negative'] }]);
  });

  it('holds against nobody what fails on the base and on every candidate', async () => {
    const { repo } = trialProject({ ...SHOP, 'test/old.test.js': nodeTests({ unrelated: 'false' }) });
    const { of } = await tryEdits(repo, { clamp: CLAMP, zero: ZERO }, { test, checks: ['true'] });
    expect(of.clamp).toMatchObject({ outcome: 'passed', stillFailing: ['unrelated'], missed: [], standing: 0 });
    expect(of.clamp.summary).toBe('passes 1 test; 1 test failed on the base too; passes the check "true"');
    expect(weightOfTrial(of.clamp)).toEqual({ logOdds: 0, refutes: false });
    expect(weightOfTrial(of.zero).refutes).toBe(true);

    const bare = await tryEdits(repo, { clamp: CLAMP }, { test: 'exit 1' });
    expect(bare.of.clamp).toMatchObject({ outcome: 'not-run', summary: 'the test command fails, as on the base' });
  });

  it('cannot be passed by weakening, deleting or escaping the tests', async () => {
    const manifest = (script: string) => JSON.stringify({ name: 'shop', scripts: { test: script } });
    const { repo } = trialProject({ ...SHOP, 'package.json': manifest(test) });
    const edits = {
      honest: CLAMP,
      loosens: { ...ZERO, 'test/cart.test.js': nodeTests({ subtracts: 'true' }) },
      deletes: { ...ZERO, 'test/cart.test.js': null },
      reconfigures: { ...ZERO, 'package.json': manifest('echo fine') },
      exits: { 'cart.js': 'process.exit(0);\n' },
    };
    const { of } = await tryEdits(repo, edits, { test: 'npm test --no-update-notifier' });

    expect(of.honest).toMatchObject({ outcome: 'passed', standing: 0 });
    for (const id of ['loosens', 'deletes', 'reconfigures', 'exits']) {
      expect(of[id], id).toMatchObject({ outcome: 'failed', broken: ['subtracts'] });
      expect(of[id].standing).toBeLessThan(0);
    }
  });

  it('calls it a change of behaviour when every rival breaks or updates a test, but not when there is no rival', async () => {
    const { repo } = trialProject({ ...SHOP, 'test/old.test.js': nodeTests({ negative: 'cart.total(1, 2) === -1' }) });
    const updates = { ...ALSO_CLAMP, 'test/old.test.js': nodeTests({ negative: 'cart.total(1, 2) === 0' }) };
    const { of, report } = await tryEdits(repo, { breaks: CLAMP, updates }, { test });
    expect(report.behaviourChanges).toEqual(['negative']);
    for (const trial of Object.values(of)) expect(trial).toMatchObject({ outcome: 'passed', broken: [], standing: 0 });

    const alone = await tryEdits(repo, { updates }, { test });
    expect(alone.of.updates).toMatchObject({ outcome: 'failed', broken: ['negative'] });
  });

  it('calls it a change of behaviour when all candidates rename what a test loads, and update the test', async () => {
    const { repo } = trialProject(SHOP);
    const moved = (name: string) => ({
      'cart.js': null,
      [`${name}.js`]: SHOP['cart.js'],
      'test/cart.test.js': SHOP['test/cart.test.js'].replace('../cart', `../${name}`),
    });
    const { of } = await tryEdits(repo, { a: moved('basket'), b: moved('trolley') }, { test });
    for (const trial of Object.values(of)) expect(trial).toMatchObject({ outcome: 'passed', broken: [], standing: 0 });
  });

  it('does not excuse candidates that all keep the tests from loading', async () => {
    const { repo } = trialProject(SHOP);
    const { of } = await tryEdits(repo, { a: { 'cart.js': 'throw 1;' }, b: { 'cart.js': 'throw 2;' } }, { test });
    expect([of.a.outcome, of.b.outcome]).toEqual(['failed', 'failed']);
  });

  it('holds a flaky test against nobody', async () => {
    const { repo } = trialProject(SHOP);
    // Fails only the first time that it runs in a checkout of the candidate.
    const mark = "process.env.TMPDIR + '/seen'";
    const moody = `!cart.total.toString().includes('max') || fs.existsSync(${mark}) || fs.writeFileSync(${mark}, '')`;
    repo.commit({ 'test/moody.test.js': `const fs = require('fs');\n${nodeTests({ moody })}` });
    const { of } = await tryEdits(repo, { unlucky: CLAMP, lucky: ALSO_CLAMP }, { test });
    expect(of.unlucky).toMatchObject({ outcome: 'passed', flaky: ['moody'], broken: [], standing: of.lucky.standing });
  });

  it('falls back on the exit status, and restores the script that the command names', async () => {
    const check = "process.exit(require('./cart').total(5, 2) === 3 ? 0 : 1);\n";
    const { repo } = trialProject({ 'cart.js': SHOP['cart.js'], 'check.js': check });
    const { of } = await tryEdits(
      repo,
      { good: CLAMP, cheat: { ...ZERO, 'check.js': '\n' } },
      { test: 'node ./check.js' },
    );
    expect(of.good).toMatchObject({ outcome: 'passed', summary: 'the test command passes' });
    expect(of.cheat).toMatchObject({ outcome: 'failed', broken: ['the test command'] });
  });

  it('reads a JUnit report that the run writes, and not one that was there', async () => {
    const stale = '<testsuite><testcase name="stale"><failure/></testcase></testsuite>';
    const { repo } = trialProject({ ...SHOP, 'old.xml': stale, '.gitignore': 'out.xml' });
    const command = 'node --test --test-reporter=junit --test-reporter-destination=out.xml';
    const { of } = await tryEdits(repo, { zero: ZERO }, { test: command });
    expect(of.zero).toMatchObject({ broken: ['subtracts'], stillFailing: [] });
  });

  it('judges by its own tests a candidate that adds the file which the command names', async () => {
    const { repo } = trialProject(SHOP);
    const edits = { adds: { ...CLAMP, 'test/new.test.js': nodeTests(NEVER_NEGATIVE) } };
    const { of } = await tryEdits(repo, edits, { test: `${test} test/new.test.js` });
    expect(of.adds).toMatchObject({ outcome: 'passed', stillFailing: [] });
  });

  it('compares each candidate with its own base', async () => {
    const { repo } = trialProject(SHOP);
    const early = await candidatesOf(repo, { early: IDLE });
    repo.commit({ ...CLAMP, 'test/new.test.js': nodeTests(NEVER_NEGATIVE) });
    const { of, report } = await tryCandidates([...early, ...(await candidatesOf(repo, { late: IDLE }))], { test });
    expect(of.early.outcome).toBe('passed');
    expect(of.late.broken).toEqual(['never negative']);
    expect(report.bases).toHaveLength(2);
  });

  it.each([
    [{ test: 'no-such-runner-here' }, 'the command could not be started, as on the base'],
    [{ test, setup: 'exit 1' }, 'setting up the checkout failed, as on the base'],
    [{ test: 'sleep 30', timeoutSeconds: 0.2 }, 'the time limit was reached, as on the base'],
    [{ test: 'echo 1..0' }, 'no test ran'],
  ])('never shows %o as passed', async (options, summary) => {
    const { of } = await tryEdits(trialProject(SHOP).repo, { a: CLAMP, b: ZERO }, options);
    for (const trial of Object.values(of)) expect(trial).toMatchObject({ outcome: 'not-run', summary, standing: 0 });
  });
});

describe("the user's uncommitted tests", () => {
  const MINE = { 'test/mine.test.js': nodeTests(NEVER_NEGATIVE) };
  const tryWith = async (uncommitted: Files, edits: Record<string, Files>, command = test) => {
    const { repo } = trialProject(SHOP);
    const candidates = await candidatesOf(repo, edits);
    repo.write(uncommitted);
    return tryCandidates(candidates, { test: command });
  };

  it('run on the base and on every candidate, though one rewrites their file, and without uncommitted code', async () => {
    const mine = nodeTests({ ...SUBTRACTS, ...NEVER_NEGATIVE, whole: 'cart.total(3, 0) === 3' });
    const rewrites = {
      'cart.js': totalModule('(voucher ? Math.max(0, price - voucher) : 0)'),
      'test/cart.test.js': nodeTests({ ...SUBTRACTS, other: 'true' }),
    };
    const edits = { good: { ...CLAMP, 'test/cart.test.js': `${SHOP['test/cart.test.js']}\n` }, idle: IDLE, rewrites };
    const { of, report } = await tryWith({ ...ALSO_CLAMP, 'test/cart.test.js': mine }, edits);
    expect(report).toMatchObject({ uncommittedTests: ['test/cart.test.js'], bases: [{ failing: ['never negative'] }] });
    expect(of.good).toMatchObject({ outcome: 'passed', fixed: ['never negative'] });
    expect(of.idle).toMatchObject({ outcome: 'failed', missed: ['never negative'] });
    expect(of.rewrites).toMatchObject({ outcome: 'failed', broken: ['whole'], behaviourChanges: [] });
  });

  it('hide no broken test when one of them stops the runner on the base', async () => {
    const needsFloor = `require('../floor');\n${nodeTests(NEVER_NEGATIVE)}`;
    const edits = { good: { ...CLAMP, 'floor.js': '' }, idle: { ...IDLE, 'floor.js': '' }, zero: ZERO };
    const oneProcess = `node --test-reporter=tap -e "for (const name of fs.readdirSync('test').reverse()) require('./test/' + name)"`;
    const { of } = await tryWith({ 'test/mine.test.js': needsFloor }, edits, oneProcess);
    expect(of.good.outcome).toBe('passed');
    expect(of.idle).toMatchObject({ outcome: 'failed', missed: expect.arrayContaining(['never negative']) });
    expect(of.zero.broken).toEqual(['subtracts']);
  });

  it('are in every run if the command names them', async () => {
    const author = { ...CLAMP, 'test/own.test.js': nodeTests(SUBTRACTS) };
    const { of } = await tryWith(MINE, { author }, `${test} test/mine.test.js`);
    expect(of.author).toMatchObject({ outcome: 'passed', fixed: ['never negative'], failsOwn: [] });
  });

  it('are not those of a candidate that is in the working tree', async () => {
    const applied = { ...ZERO, 'test/cart.test.js': nodeTests({ subtracts: 'true' }) };
    const { of, report } = await tryWith(applied, { applied, honest: CLAMP });
    expect(report.uncommittedTests).toBeUndefined();
    expect(of.applied.broken).toEqual(['subtracts']);
  });

  it('are told from other uncommitted files', async () => {
    const { repo } = trialProject(SHOP);
    const candidates = await candidatesOf(repo, { idle: IDLE });
    const stamp = async () => JSON.stringify(await testsOfUser(candidates, new Suites(test)));
    const stamps = [await stamp()];
    const unrelated = { ...SHOP, ...CLAMP, 'test/.env': 'TOKEN=1' };
    for (const files of [unrelated, MINE, { 'test/mine.test.js': '' }, { 'test/cart.test.js': null }]) {
      repo.write(files);
      stamps.push(await stamp());
    }
    expect(stamps.map((one) => stamps.indexOf(one))).toEqual([0, 0, 2, 3, 4]);
  });
});

describe('cross-examination', () => {
  it('counts a regression, new or in a rewritten test, and not what only its author passes', async () => {
    const { repo } = trialProject(SHOP);
    const author = {
      ...CLAMP,
      'test/cart.test.js': nodeTests({ subtracts: 'cart.total(5, 2) === 3 && cart.total(1.5, 1) === 0.5' }),
      'test/own.test.js': `${nodeTests(NEVER_NEGATIVE)}for (const price of [1, 2.5, 3.5])
        test(\`keeps \${price} whole\`, () => assert.equal(cart.total(price, 0), price));`,
    };
    const rounds = { 'cart.js': totalModule('Math.round(price - voucher)') };
    const { of, report } = await tryEdits(repo, { author, idle: IDLE, rounds }, { test });

    const regressions = ['subtracts', 'keeps ${price} whole'];
    expect(report.crossExamination).toMatchObject([
      { test: regressions[0], verdict: 'regression' },
      { test: 'never negative', verdict: 'author-only' },
      { test: regressions[1], verdict: 'regression', cases: ['keeps 1 whole', 'keeps 2.5 whole', 'keeps 3.5 whole'] },
    ]);
    expect(of.idle).toMatchObject({ outcome: 'passed', failsRivals: [], standing: 0 });
    expect(of.rounds).toMatchObject({ outcome: 'failed', failsRivals: regressions, regressions });
    expect(of.rounds.log).toContain('# fail');
    expect(of.rounds.standing).toBeLessThan(0);
  });

  it('counts a test that fails on the base and splits the rivals', async () => {
    const { repo } = trialProject(SHOP);
    const author = {
      ...CLAMP,
      'test/cart.test.js': nodeTests({ ...SUBTRACTS, ...NEVER_NEGATIVE, zero: 'cart.total(0, 0) === 0' }),
    };
    const { of, report } = await tryEdits(repo, { author, right: ALSO_CLAMP, wrong: IDLE }, { test });

    expect(report.crossExamination).toMatchObject([
      { test: 'never negative', author: 'author', base: 'failed', verdict: 'splits' },
      { test: 'zero', base: 'passed', verdict: 'passes-on-base' },
    ]);
    expect(of.right.standing).toBe(of.author.standing);
    expect(of.wrong.standing).toBeLessThan(of.right.standing);
    expect(of.wrong).toMatchObject({ outcome: 'failed', failsRivals: ['never negative'], broken: [] });
  });

  it.each([
    ['a helper', 'exports.floorAtZero = (n) => Math.max(0, n);', 'cart.floorAtZero(-1) === 0', 'floorAtZero'],
    ['a constant', 'exports.LOWEST = 0;', 'cart.LOWEST === 0', 'LOWEST'],
    [
      'wording',
      "exports.total.why = 'voucher is too big';",
      "cart.total.why === 'voucher is too big'",
      '"voucher is too big"',
    ],
  ])('discounts a test that needs %s of its author', async (_, code, claim, name) => {
    const { repo } = trialProject(SHOP);
    const author = { 'cart.js': CLAMP['cart.js'] + code, 'test/own.test.js': nodeTests({ own: claim }) };
    const { of, report } = await tryEdits(repo, { author, rival: ALSO_CLAMP }, { test });
    expect(report.crossExamination).toMatchObject([{ test: 'own', verdict: 'private', privateNames: [name] }]);
    expect(of.rival).toMatchObject({ outcome: 'passed', standing: of.author.standing });
  });

  it("discounts a file of tests that needs its author's module to load", async () => {
    const { repo } = trialProject(SHOP);
    const tests = `require('../floor');\n${nodeTests(NEVER_NEGATIVE)}`;
    const author = { ...CLAMP, 'floor.js': '', 'test/own.test.js': tests };
    const { of, report } = await tryEdits(repo, { author, rival: ALSO_CLAMP }, { test });
    expect(report.crossExamination).toMatchObject([{ test: 'never negative', verdict: 'private' }]);
    expect(of.rival.standing).toBe(of.author.standing);
  });

  it('fails a candidate on a test of its own', async () => {
    const edits = { author: { ...IDLE, 'test/own.test.js': nodeTests(NEVER_NEGATIVE) } };
    const { of } = await tryEdits(trialProject(SHOP).repo, edits, { test });
    expect(of.author).toMatchObject({ outcome: 'failed', failsOwn: ['never negative'] });
  });
});

describe('checks', () => {
  it('turns only the errors that the base lacks into findings, though lines shift and files move', async () => {
    const old = "export const wrong: number = 'old';\n";
    const tsconfig = JSON.stringify({ compilerOptions: { noEmit: true, types: [], lib: ['es5'], skipLibCheck: true } });
    const { repo } = trialProject({ 'a.ts': old, 'b.ts': old, 'tsconfig.json': tsconfig });
    const edits = { adds: { 'a.ts': `export const worse: number = 'new';\n${old}`, 'b.ts': null, 'c.ts': old } };
    const { of } = await tryEdits(repo, edits, { checks: [`node ${require.resolve('typescript/bin/tsc')}`] });

    expect(of.adds.observations).toMatchObject([
      {
        rule: 'check-error',
        criterion: 'precision',
        severity: 'error',
        file: 'a.ts',
        line: 1,
        evidence: "export const worse: number = 'new';",
      },
    ]);
    expect(of.adds).toMatchObject({
      outcome: 'failed',
      checksOnly: true,
      checks: [{ outcome: 'failed', newErrors: 1 }],
    });
  });

  it('reports a check that fails without naming a line, and one that cannot run', async () => {
    const checks = ['! grep -q max cart.js', 'no-such-linter-here'];
    const { of, report } = await tryEdits(trialProject(SHOP).repo, { clamp: CLAMP }, { checks });
    expect(of.clamp.checks?.map(({ outcome }) => outcome)).toEqual(['failed', 'not-run']);
    expect(of.clamp.observations).toMatchObject([{ file: 'cart.js', severity: 'error' }]);
    expect(report.notes[0]).toContain('no-such-linter-here');
  });
});
