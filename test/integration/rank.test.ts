import { spawnSync } from 'node:child_process';
import { readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CART, ISSUE, VERSIONS } from '../support/cart';
import { byId, cart, jsonLines, scratch, tinyPatch } from '../support/fixtures';
import { Folder, PROJECT } from '../support/folder';

const patches = (...names: string[]) => names.map((name) => `../${name}.patch`);

describe('the ranking', () => {
  test('puts what the others agree with first, and what cannot be used last, each with its reason', () => {
    const { outer, repo } = cart();
    outer.write({
      'stale.patch': outer.read('clamp.patch').replace('-        return', '-        yield'),
      'junk.patch': 'Sorry.\n',
    });
    const ranking = repo.json('rank', [
      '--issue',
      '../issue.md',
      ...patches('junk', 'stale', 'broken', 'stray', 'swapped', 'clamp'),
    ]);

    expect(ranking.candidates.map(({ status }) => status)).toEqual([
      'ranked',
      'ranked',
      'ranked',
      'breaks-syntax',
      'does-not-apply',
      'unreadable',
    ]);
    const [best, , stray, broken, stale, junk] = ranking.candidates;
    expect(best).toMatchObject({ rank: 1, calibrated: true, checked: true, findings: [] });
    expect(best.reasons.map(({ text }) => text).join()).toContain('change `Cart.total` in similar ways');
    expect(stray.id).toBe('../stray.patch');
    expect(stray.approach).not.toBe(best.approach);
    expect(stray.probability).toBeLessThan(best.probability);
    expect(broken.findings).toMatchObject([{ rule: 'broken-syntax', file: 'cart.py', line: 29 }]);
    expect(stale).toMatchObject({
      probability: 0,
      errorLine: 5,
      error: expect.stringContaining('no line "yield subtotal'),
    });
    expect(junk).toMatchObject({ rank: 6, errorLine: 1 });
  });

  test('does not depend on the order given, or on how the issue was saved', () => {
    const { outer, repo } = cart();
    outer.write({ 'utf16.md': Buffer.from(`\uFEFF${ISSUE.replaceAll('\n', '\r\n')}`, 'utf16le') });
    const forward = repo.json('rank', ['--issue', '-', ...patches('clamp', 'swapped', 'stray')], { input: ISSUE });
    expect(repo.json('rank', ['--issue', '../utf16.md', ...patches('stray', 'swapped', 'clamp')])).toEqual(forward);
    expect(repo.json('rank', patches('clamp', 'swapped', 'stray')).candidates).not.toEqual(forward.candidates);
  });

  test('shows identical patches as one row and counts them as agreement, but a repeated source once', () => {
    const { repo } = cart();
    repo.branch('same', { 'cart.py': VERSIONS.clamp });
    const alone = byId(repo.json('rank', patches('clamp', 'stray')));
    const repeated = byId(repo.json('rank', [...patches('clamp', 'stray', 'clamp'), '../repo/../clamp.patch']));
    const agreed = byId(repo.json('rank', [...patches('clamp', 'stray'), 'same']));

    expect(Object.keys(repeated)).toHaveLength(2);
    expect(repeated['../clamp.patch'].probability).toBe(alone['../clamp.patch'].probability);
    expect(agreed.same).toMatchObject({
      rank: 1,
      identicalTo: ['../clamp.patch'],
      probability: agreed['../clamp.patch'].probability,
    });
    expect(agreed.same.probability).toBeGreaterThan(alone['../clamp.patch'].probability);
    expect(agreed['../stray.patch'].rank).toBe(3);
    expect(repo.run(['rank', ...patches('clamp', 'stray'), 'same']).stdout).toContain('../clamp.patch = same');
  });

  test('is marked uncalibrated for a lone candidate and for a language that it was not measured on', () => {
    const folder = scratch().write({
      'a.patch': tinyPatch('return 1'),
      'b.patch': tinyPatch('return 1', 'a.rb'),
      'c.patch': tinyPatch('return 2', 'a.rb'),
    });
    expect(folder.json('rank', ['a.patch']).candidates).toMatchObject([
      { calibrated: false, uncalibratedBecause: expect.stringContaining('no rival') },
    ]);
    expect(folder.run(['rank', 'b.patch', 'c.patch']).stdout).toMatch(/^[^%]*not measured on ruby[^%]*$/);
  });

  test('outside a repository says what it did not check, and points out a patch for another task', () => {
    const folder = scratch().write({
      'a.patch': tinyPatch('return 1'),
      'b.patch': tinyPatch('return 2'),
      'c.patch': tinyPatch('return 1', 'x/y.py'),
    });
    const ranking = folder.json('rank', ['.']);
    expect(ranking.notes.join()).toContain('was not checked');
    expect(byId(ranking)).toMatchObject({
      './a.patch': { checked: false, notes: [] },
      './c.patch': { notes: [expect.stringContaining('perhaps it is for another task')] },
    });
  });

  test('only a file that parsed cleanly can be broken, and only by a parser that knows its language', () => {
    const sound = {
      'a.py': 'def f():\n    return (1)\n',
      'a.js': 'f((1));\n',
      'a.ts': 'const a: number = (1);\n',
      'a.tsx': 'const a = <b>{(1)}</b>;\n',
      'a.go': 'package a\nvar a = (1)\n',
      'A.java': 'class A { int a = (1); }\n',
      'a.rs': 'fn f() -> u8 { (1) }\n',
      'a.rb': 'a = (1)\n',
      'a.php': '<?php $a = (1);\n',
    };
    const tools: Record<string, string> = {
      'a.go': 'gofmt',
      'A.java': 'javac',
      'a.rs': 'rustfmt',
      'a.rb': 'ruby',
      'a.php': 'php',
    };
    const hasParser = (name: string) =>
      !tools[name] || spawnSync('sh', ['-c', `command -v ${tools[name]}`]).status === 0;
    const exempt = { 'a.cpp': 'int a = (1);\n', 'a.cs': 'class A { int a = (1); }\n', 'bad.py': 'def (:\nx = (1)\n' };
    const outer = scratch();
    const repo = outer.folder('repo').init({ ...sound, ...exempt });
    const expected: Record<string, string> = {};
    const add = (name: string, files: Record<string, string>, status: string) => {
      outer.write({ [`p/${name}.patch`]: repo.diff(files) });
      expected[`../p/${name}.patch`] = status;
    };
    for (const [name, text] of Object.entries({ ...sound, ...exempt })) {
      add(
        `open-${name}`,
        { [name]: text.replace('(1)', '(1') },
        name in sound && hasParser(name) ? 'breaks-syntax' : 'ranked',
      );
      add(`fine-${name}`, { [name]: text.replace('(1)', '(2)') }, 'ranked');
    }
    add('new-file', { 'fixture.py': 'def (:\n' }, 'ranked');
    add('empty-block', { 'a.py': 'def f():\nx = 1\n' }, 'breaks-syntax');
    add('stray-indent', { 'a.py': 'def f():\n    x = 1\n      y = 2\n' }, 'breaks-syntax');
    add('one-liners', { 'a.py': 'def f(): x = 1; y = 2\nif x:\n    # note\n    pass\n  # odd comment\n' }, 'ranked');
    const { candidates } = repo.json('rank', ['../p']);
    expect(Object.fromEntries(candidates.map(({ id, status }) => [id, status]))).toEqual(expected);
  });

  test('of the example in the README puts a right patch first', () => {
    const repo = scratch().init({ 'examples/cart/cart.py': CART });
    const example = join(PROJECT, 'examples', 'cart');
    const { candidates } = repo.json('rank', ['--issue', join(example, 'issue.md'), join(example, 'patches')]);
    expect(candidates.map(({ id }) => /agent-(\d)/.exec(id)?.[1]).join('')).toMatch(/^(243|324)15$/);
  });
});

describe('bad input', () => {
  const fails = (folder: Folder, args: string[], message: string) => {
    const { status, stderr } = folder.run(args);
    expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringContaining(message) });
  };

  test('is exit status 2, with the cause', () => {
    const { repo } = cart();
    fails(repo, ['rank'], 'Name at least one candidate');
    fails(repo, ['rank', '--colour'], "unknown option '--colour'");
    fails(repo, ['rank', '--issue', 'none.md', '../clamp.patch'], 'none.md does not exist');
    fails(repo, ['rank', '--repo', 'nowhere', '../clamp.patch'], 'nowhere is not a folder');
    fails(repo, ['rank', '--base', 'nope', '../clamp.patch'], 'The base nope is not a commit');
    fails(repo, ['rank', '--issue', '-', '-'], 'not both');
    fails(repo, ['rank', 'none.patch'], 'no such file, folder or git revision');
  });

  test('past a limit is refused, naming the limit', () => {
    const folder = scratch().write({
      'a.patch': tinyPatch('return 1'),
      'big.patch': '',
      'big.md': 'x'.repeat(2 ** 20 + 1),
    });
    truncateSync(folder.path('big.patch'), 2 ** 33);
    for (let index = 0; index < 256; index++) folder.write({ [`many/${index}.patch`]: tinyPatch(`return ${index}`) });
    fails(folder, ['rank', 'a.patch', 'big.patch'], 'big.patch is larger than the limit of 10 MB');
    fails(folder, ['rank', '--issue', 'big.md', 'a.patch'], 'limit of 1 MB');
    fails(folder, ['rank', 'many', 'a.patch'], '257 candidates were given, and the limit is 256');
    expect(folder.json('rank', ['many']).candidates).toHaveLength(256);
  });

  test('control characters do not reach the terminal, and JSON keeps the text', () => {
    const name = 'a\x1b]0;title\x07\u009b\u202E.patch';
    const folder = scratch().write({
      [name]: tinyPatch('return 1', 'x\x1b[2J/y.py'),
      'b.patch': tinyPatch('return 2', '../\x1b[31m'),
    });
    for (const args of [
      ['rank', '.'],
      ['rank', '--format', 'json', '.'],
      ['rank', `--${name}`],
      ['apply', name],
    ]) {
      const { stdout, stderr } = folder.run(args);
      expect((stdout + stderr).replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202E]/u);
    }
    expect(folder.json('rank', [name]).candidates[0].id).toBe(name);
  });

  test('a verifier of another feature version, or no model at all, is refused', () => {
    const model = readFileSync(join(PROJECT, 'models', 'verifier.onnx'), 'latin1');
    const other = Buffer.from(model.replace(/(feature_version..)\d/s, '$11'), 'latin1');
    const folder = scratch().write({
      'a.patch': tinyPatch('return 1'),
      'other.onnx': other,
      'text.onnx': jsonLines([{}]),
    });
    fails(
      folder,
      ['rank', '--verifier', 'other.onnx', 'a.patch'],
      'needs feature version 1, and this Patchjury computes version 2',
    );
    fails(folder, ['rank', '--verifier', 'text.onnx', 'a.patch'], 'is not an ONNX model');
    fails(folder, ['rank', '--verifier', 'none.onnx', 'a.patch'], 'does not exist');
  });
});
