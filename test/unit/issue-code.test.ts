import { describe, expect, it } from 'vitest';
import { resultInComment, snippetsIn } from '../../core/evidence/probes/issue-code';

const codeIn = (issue: string): string[] => snippetsIn(issue).map(({ code }) => code);

describe('the code in an issue', () => {
  it.each([
    ['a fence', 'See:\r\n```JS\r\nf(1)\r\n```', ['f(1)']],
    ['a fence in a list', '1. Run\n   ```\n   if (a)\n     f(1)\n   ```\n2. Wait', ['if (a)\n  f(1)']],
    ['a quoted fence', '> ```\n> f(1)\n> ```', ['f(1)']],
    ['a fence that is never closed', '```py\nf(1)', ['f(1)']],
    ['Trac', '{{{\n#!python\nf(1)\n}}}\nand {{{g(2)}}}', ['f(1)', 'g(2)']],
    ['an indented block', 'Try this:\n\n    a + b\n    f(a)\n\nIt fails.', ['a + b\nf(a)']],
    [
      'no fence',
      'Given this model\nclass A(Model):\n\tx = F(\n\t)\nA.objects.all()\nit is not what we get.',
      ['class A(Model):\n\tx = F(\n\t)\nA.objects.all()'],
    ],
    [
      'calls in a sentence',
      'Both `f(1)` and a.g(h(2), "x").y fail, unlike `f`, g() or file(s).',
      ['f(1)', 'a.g(h(2), "x").y'],
    ],
    ['a notebook’s cell', 'In [1]: a = f()\n        a\nOut[1]: 2', ['a = f()\na']],
    ['a bracket too many', 'Try `f (g(1)))` with `deep=True`.', ['f (g(1))']],
    ['a traceback', 'Traceback:\n File "a.py", line 1, in f\n\treturn g(1)\n File "a.py", line 2\n\ta = b[0]', []],
    ['a template’s comment', '<!-- such as `f(1)` -->', []],
  ])('is found with %s', (_, issue, code) => {
    expect(codeIn(issue)).toEqual(code);
  });

  it.each([
    ['>>> def f():\n...     return 1\n>>> f()\n1', undefined],
    ['In [1]: def f():\n   ...:     return 1\n\nIn [2]: f()\nOut[2]: 1', undefined],
    ['> def f():\n...     return 1\n> f()\n1', undefined],
    ['$ def f():\n>     return 1\n$ f()\n1', 'shell'],
  ])('is parted from the output in %j', (session, language) => {
    const snippets = snippetsIn(`\`\`\`\n${session}\n\`\`\``);
    expect(snippets.map(({ number }) => number)).toEqual(session.startsWith('In') ? [1, 2] : [undefined, undefined]);
    expect(snippets.map((snippet) => ({ ...snippet, number: undefined }))).toEqual([
      { code: 'def f():\n    return 1', form: 'prompt', block: 0, language },
      { code: 'f()', form: 'prompt', block: 0, language, shown: '1' },
    ]);
  });

  it.each([
    ['`f(1)` gives 2, but it should return `[3]`.', '[3]'],
    ['```\nf(1)\n```\nThis returns 2 instead of 3.', '3'],
    ['```\nf(1)\n```\n### Actual\n```\n2\n```\n### Expected\n```\n3\n```', '3'],
    ['I would expect:\n>>> f(1)\n3', '3'],
    ['It should work, but I get:\n>>> f(1)\n2', undefined],
    ['`f(1)` should be faster.', undefined],
  ])('has what %j wants', (issue, wanted) => {
    expect(snippetsIn(issue)[0]?.wanted).toBe(wanted);
  });

  it.each([
    ['// => 3', { shown: '3' }],
    ['# gives f(2) (should be f(3))', { shown: 'f(2)', wanted: 'f(3)' }],
    ['// expected "a", got "b"', { wanted: '"a"' }],
    ['# this one is slow', {}],
  ])('has the result in %j', (comment, result) => {
    expect(resultInComment(comment)).toEqual(result);
  });
});
