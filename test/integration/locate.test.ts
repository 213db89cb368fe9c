import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { jsonLines, parseLines } from '../support/fixtures';
import { COUPON_ISSUE, COUPONS, filesOf, filler, REDEEM, shop } from '../support/shop';

test('locate gives ten of each with reasons, as JSON and as text, and passes over the issue file', () => {
  const related = Array.from({ length: 12 }, (_, at) => [
    `shop/offer${at}.py`,
    `def offer${at}():\n    return 'coupon'\n`,
  ]);
  const { repo, env } = shop({ ...filler(3), ...Object.fromEntries(related) });
  repo.write({ 'issue.md': COUPON_ISSUE });
  const result = repo.folder('shop').json('locate', ['--issue', '../issue.md'], { env });

  expect(result.locations[0]).toMatchObject({ ...REDEEM, line: 5, end_line: 8 });
  expect(result.confident).toContainEqual(REDEEM);
  expect(filesOf(result)[0]).toBe(REDEEM.file);
  for (const unrelated of ['issue.md', ...Object.keys(filler(3))]) expect(filesOf(result)).not.toContain(unrelated);
  expect(Math.min(result.files.length, result.locations.length)).toBeGreaterThanOrEqual(10);
  for (const { reasons } of [...result.files, ...result.classes, ...result.locations]) expect(reasons[0]).toMatch(/\w/);

  const { stdout } = repo.run(['locate', '--issue', 'issue.md'], { env });
  expect(stdout).toMatch(/^Start here\n {2}CouponBook\.redeem_coupon {2}shop\/coupons\.py:5\n/);
  expect(stdout).toMatch(/\nFunctions\n +\d+% {2}CouponBook\.redeem_coupon .*\n +\w/);
});

test('a file in no known language is ranked as a file, and its name cannot steer the terminal', () => {
  const name = process.platform === 'win32' ? 'nginx.conf' : 'nginx\x1b[2J.conf';
  const { repo, env, locate } = shop({ [name]: 'proxy_read_timeout 5s;\nclient_max_body_size 1m;\n' });
  const issue = 'Uploads fail because `client_max_body_size` is too small';
  expect(filesOf(locate(issue))[0]).toBe(name);
  expect(repo.run(['locate', '--issue', '-'], { input: issue, env }).stdout).not.toContain('\x1b');
});

test('an issue that matches nothing says so', () => {
  const { repo, env, locate } = shop();
  const issue = 'The zeppelin is not in the hangar when it should be';
  expect(locate(issue)).toEqual({ files: [], classes: [], locations: [], confident: [], notes: [expect.any(String)] });
  expect(repo.run(['locate', '--issue', '-'], { input: issue, env })).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/match/),
  });
});

test('bad usage and unusable input are named, with status 2', () => {
  const { repo, env } = shop();
  const stdin = ['--issue', '-'];
  const cases: [string[], string, RegExp][] = [
    [stdin, ' \r\n', /empty/],
    [stdin, '<!-- Describe the coupon bug -->\n', /empty/],
    [stdin, 'x'.repeat(2 ** 20 + 1), /limit of 1 MB/],
    [[], '', /--issue/],
    [['--issue', 'absent.md'], '', /absent\.md/],
    [[...stdin, '--base', 'nowhere'], COUPON_ISSUE, /nowhere/],
    [[...stdin, '--repo', 'absent'], COUPON_ISSUE, /absent is not a folder/],
    [[...stdin, '--locator', 'absent'], COUPON_ISSUE, /absent/],
    [[...stdin, '--repos', '.'], COUPON_ISSUE, /--batch/],
    [['--batch', '-', '--repos', 'absent'], '', /absent is not a folder/],
  ];
  for (const [args, input, message] of cases) {
    const { status, stdout, stderr } = repo.run(['locate', ...args], { input, env });
    expect
      .soft({ args, status, stdout, stderr })
      .toEqual({ args, status: 2, stdout: '', stderr: expect.stringMatching(message) });
  }
});

test('a batch answers every row in order, from a bare repository that it does not write to', () => {
  const { outer, repo, env } = shop();
  const base_commit = repo.git('rev-parse', 'HEAD').trim();
  repo.commit({ 'shop/coupons.py': null, 'shop/vouchers.py': COUPONS });
  outer.git('clone', '-q', '--bare', repo.root, 'repos/acme/bare');
  const row = { issue: COUPON_ISSUE, repo: 'acme/bare', base_commit };
  const rows = [
    { ...row, id: 'old' },
    { ...row, id: 'new', repo: 'acme/shop', base_commit: 'HEAD' },
    ...[
      { issue: '' },
      { issue: 7 },
      { repo: 'acme/absent' },
      { repo: '../shop' },
      { repo: null },
      { base_commit: 'f00d' },
    ].map((fault, id) => ({ ...row, id, ...fault })),
  ];
  outer.write({ 'rows.gz': gzipSync(`{"id":\n${jsonLines(rows)}`) });
  const before = outer.snapshot('repos/acme/bare');
  const { status, stdout } = outer.run(['locate', '--batch', 'rows.gz', '--repos', 'repos'], { env });

  expect(status).toBe(0);
  expect(parseLines(stdout).map(({ id, error, files }) => [id, error ?? files[0].file])).toEqual([
    [null, expect.stringContaining('line 1 is not valid JSON')],
    ['old', 'shop/coupons.py'],
    ['new', 'shop/vouchers.py'],
    ...[/empty/, /"issue"/, /no repository/, /owner\/name/, /no repo/, /no commit f00d/].map((message, id) => [
      id,
      expect.stringMatching(message),
    ]),
  ]);
  expect(outer.snapshot('repos/acme/bare')).toEqual(before);

  const input = jsonLines([{ id: 'here', issue: COUPON_ISSUE }, rows[0]]);
  const [here, elsewhere] = parseLines(repo.run(['locate', '--batch', '-'], { input, env }).stdout);
  expect([here.files[0].file, elsewhere.error]).toEqual(['shop/vouchers.py', expect.stringContaining('--repos')]);
});
