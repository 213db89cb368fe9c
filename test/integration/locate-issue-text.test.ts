import { expect, test } from 'vitest';
import type { Localization } from '../../core';
import { jsonLines, parseLines } from '../support/fixtures';
import { COUPON_ISSUE, REDEEM, shop } from '../support/shop';

/** One process for many issues. */
function locateAll({ repo, env }: ReturnType<typeof shop>, issues: string[]): Localization[] {
  const input = jsonLines(issues.map((issue, id) => ({ id, issue })));
  return parseLines(repo.run(['locate', '--batch', '-'], { input, env }).stdout);
}

test('line endings, encodings and template comments change nothing', () => {
  const { locate } = shop();
  const windows = `\uFEFF${COUPON_ISSUE.replaceAll('\n', '\r\n')}`;
  const template = `<!--\nSay what \`parcel_weight\` in shop/shipping.py returns.\n-->\n${COUPON_ISSUE}<!-- Invoice.render_footer -->`;
  const expected = locate();
  for (const issue of [windows, Buffer.from(windows, 'utf16le'), Buffer.from(windows, 'utf16le').swap16(), template]) {
    expect(locate(issue)).toEqual(expected);
  }
});

test('code names are found in Korean and Chinese prose, and errors in long logs', () => {
  const log = (from: number) =>
    Array.from(
      { length: 4000 },
      (_, n) => `\x1b[32mINFO\x1b[0m worker ${(from + n * 7919).toString(36)} took a request\n`,
    ).join('');
  const error = 'ValueError: this coupon has expired already\n';
  const trace = 'Traceback (most recent call last):\n  File "/srv/shop/coupons.py", line 7, in redeem_coupon\n';
  const issues = {
    korean: '마지막 날에 redeem_coupon을 호출하면 오류가 납니다',
    chinese: '最后一天调用CouponBook.redeem_coupon时会报错，请修复。',
    'error at the end': `Checkout fails\n\n\`\`\`\n${log(0)}${error}\`\`\``,
    'error in the middle': `Checkout fails\n\n\`\`\`\n${log(0)}${error}${log(1)}\`\`\``,
    'trace in the middle': `Checkout fails\n\n\`\`\`\n${log(0)}${trace}${log(1)}\`\`\``,
  };
  const results = locateAll(shop(), Object.values(issues));
  Object.keys(issues).forEach((name, index) => expect.soft(results[index].locations[0], name).toMatchObject(REDEEM));
});

// Each file has a function on lines 3 to 5 and another on lines 6 to 8. The trace is in the second.
const braces = (head: string, define: (name: string) => string, tail = '') =>
  `${head}\n${['first', 'second'].map((name) => `${define(name)} {\n  work();\n}\n`).join('')}${tail}`;
const RUNTIMES: [runtime: string, path: string, source: string, trace: string][] = [
  [
    'Python',
    'pkg/@/engine.py',
    '\n\ndef first():\n    work()\n\ndef second():\n    work()\n',
    'Traceback (most recent call last):\n  File "C:\\venv\\Lib\\site-packages\\pkg\\right\\engine.py", line 7, in second\n    work()\nKeyError: 0',
  ],
  [
    'Node',
    'lib/@/engine.js',
    braces('\n', (name) => `function ${name}()`),
    'TypeError: boom\n    at Object.second (/app/node_modules/pkg/lib/right/engine.js:7:3)\n    at node:internal/main/run_main_module:28:49',
  ],
  [
    'Java',
    'src/main/java/org/@/Engine.java',
    braces('\nclass Engine {', (name) => `void ${name}()`, '}\n'),
    'java.lang.NullPointerException\n\tat org.right.Engine.second(Engine.java:7)\n\tat java.base/java.lang.Thread.run(Thread.java:833)',
  ],
  [
    'Go',
    'internal/@/engine.go',
    braces('package engine\n', (name) => `func ${name}()`),
    'panic: boom\n\ngoroutine 1 [running]:\nexample.com/app/internal/right.second(0xc000010000)\n\t/home/u/app/internal/right/engine.go:7 +0x1d',
  ],
  [
    'Rust',
    'src/@/engine.rs',
    braces('\n', (name) => `fn ${name}()`),
    "thread 'main' panicked at src/right/engine.rs:7:3:\nboom\nstack backtrace:\n   0: app::right::engine::second\n             at ./src/right/engine.rs:7:3",
  ],
  [
    'C#',
    'App/@/Engine.cs',
    braces('\nclass Engine {', (name) => `void ${name}()`, '}\n'),
    'System.NullReferenceException: boom\n   at App.Engine.second() in C:\\My Work\\App\\right\\Engine.cs:line 7',
  ],
  [
    'Ruby',
    'lib/@/engine.rb',
    '\n\ndef first\n  work\nend\ndef second\n  work\nend\n',
    "/gems/app-1.2/lib/right/engine.rb:7:in 'Object#second': boom (RuntimeError)\n\tfrom main.rb:1:in '<main>'",
  ],
  [
    'PHP',
    'src/@/Engine.php',
    braces('<?php\n', (name) => `function ${name}()`),
    'PHP Fatal error:  Uncaught Exception: boom\nStack trace:\n#0 /var/www/src/right/Engine.php(7): work()\n#1 {main}',
  ],
  [
    'C++',
    'src/@/engine.cpp',
    braces('\n', (name) => `void ${name}()`),
    '==1==ERROR: AddressSanitizer: SEGV\n    #0 0x55d0c1 in second() /build/src/right/engine.cpp:7:3\n    #1 0x7f12ab in __libc_start_main',
  ],
];

test('a stack trace of each runtime leads to its frame, among files and functions that are alike', () => {
  const files = RUNTIMES.flatMap(([, path, source]) =>
    ['left', 'right', 'wrong'].map((folder) => [path.replace('@', folder), source]),
  );
  const results = locateAll(
    shop(Object.fromEntries(files)),
    RUNTIMES.map(([, , , trace]) => `It crashes\n\n\`\`\`\n${trace}\n\`\`\``),
  );
  RUNTIMES.forEach(([runtime, path], index) =>
    expect.soft(results[index].locations[0], runtime).toMatchObject({
      file: path.replace('@', 'right'),
      function_name: 'second',
      reasons: expect.arrayContaining([expect.stringMatching(/frame/)]),
    }),
  );
});
