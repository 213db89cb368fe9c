import { describe, expect, test } from 'vitest';
import { takeThinking } from '../../core/llm/clean-reply';
import { applyText } from '../support/apply-text';

const lines = (words: string) => words.replaceAll(' ', '\n') + '\n';
const HEADER = '--- a/f\n+++ b/f\n';
const FILE = { f: lines('a b c d e f g h i j') };
const diff = (range: string, body: string) => `${HEADER}@@ ${range} @@\n${lines(body).replaceAll('=', ' ')}`;
const fenced = (text: string) => `\`\`\`diff\n${text}\`\`\`\n`;
const block = (search: string, replace: string, hints = '') =>
  `f\n<<<<<<< SEARCH\n${hints}${lines(search)}=======\n${lines(replace)}>>>>>>> REPLACE\n`;
const ENVELOPE = '*** Begin Patch\n*** Update File: f\n@@\n-a\n+A\n';
const WHOLE = diff('-1,3 +1,3', '=a -b +B =c');
const AFTER = { f: FILE.f.replace('b', 'B') };

describe('a patch that is cut off', () => {
  test.each([
    ['after removed lines', diff('-1,4 +1,4', '=a -b -c')],
    ['after removed lines, under counts that are too small', diff('-1,1 +1,1', '=a =b -c')],
    ['among added lines', diff('-1,4 +1,4', '=a -b -c +B')],
    ['inside an added line', diff('-1,3 +1,3', '=a -b +Bet').trimEnd()],
    ['between the edits of a hunk', diff('-1,9 +1,10', '=a =b =c -d +D =e')],
    ['before the edits of its last hunk', `${WHOLE}@@ -6,3 +6,3 @@\n f\n`],
    ['inside a new file', '--- /dev/null\n+++ b/n\n@@ -0,0 +1,3 @@\n+one\n'],
    ['before the lines of a new file', 'diff --git a/n b/n\nnew file mode 100644\nindex 0000000..5626abf\n'],
    ['before the edits of a renamed file', 'diff --git a/f b/g\nsimilarity index 80%\nrename from f\nrename to g\n'],
    ['inside a name', `${WHOLE}diff --git a/f b/so`],
    ['inside the next header', `${WHOLE}--- a/g\n`],
    ['at the first sign of the next header', `${WHOLE}-`],
    ['and then fenced', fenced(diff('-1,4 +1,4', '=a -b -c'))],
    ['by a tool that says so', `${diff('-1,4 +1,4', '=a -b -c +B')}[output truncated]\n`],
    ['inside its fence', `\`\`\`diff\n${HEADER}@@\n a\n-b\n`],
    ['between hunks inside its fence', `\`\`\`diff\n${WHOLE}`],
    ['between blocks inside their fence', `\`\`\`\n${block('b', 'B')}`],
    ['inside the marker of a block', `${block('b', 'B')}f\n<<<<<<< SEA`],
    ['inside a block', block('b', 'B').slice(0, -10)],
    ['inside an envelope', ENVELOPE],
    ['and begun again', `${ENVELOPE}${ENVELOPE.replace('-a', '-c')}*** End Patch\n`],
    ['inside binary content', 'diff --git a/n b/n\nnew file mode 100644\nGIT binary patch\nliteral 3\nKcmYdHN(KM\n'],
    ['inside the thinking', `<think>\n${fenced(WHOLE)}`],
  ])('%s is refused', (_, patch) => expect(applyText(patch, FILE)).rejects.toThrow(/cut (off|short)/));

  test.each([
    ['too large, with whole context', diff('-1,6 +1,8', '=a -b +B =c')],
    ['beyond the end of the file', diff('-1,20 +1,23', '=a -b +B')],
    ['too large, in a closed fence', fenced(diff('-1,4 +1,6', '=a -b +B'))],
    ['too large on one side and too small on the other', diff('-1,1 +1,6', '=a -b +B')],
    ['right but for the last context', diff('-1,3 +1,3', '=a -b +B')],
  ])('is told from counts that are %s', async (_, patch) => expect(await applyText(patch, FILE)).toEqual(AFTER));

  test.each([`${WHOLE}\`\`\`\n`, `${fenced(WHOLE)}Then:\n\`\`\`sh\nnpm te`, `\`\`\`diff\n${WHOLE}\`\`\`</answer>`])(
    'is told from the stray fence of %j',
    async (patch) => expect(await applyText(patch, FILE)).toEqual(AFTER),
  );
});

describe('a patch that is applied twice', () => {
  test.each([
    ['appends', diff('-8,3 +8,4', '=h =i =j +k'), FILE.f],
    ['appends a bracket', diff('-8,3 +8,4', '=h =i =j +}'), FILE.f],
    ['prepends', diff('-1,3 +1,4', '+z =a =b =c'), FILE.f],
    ['inserts with no context', diff('-3,0 +4,2', '+x +y'), FILE.f],
    ['appends with no place', `${HEADER}@@\n+k\n`, FILE.f],
    ['has a wrong line of context', diff('-1,4 +1,5', '=a =b +x =c =wrong'), FILE.f],
    ['changes one of two twins', diff('-1,3 +1,3', '=a -b +B =c'), lines('a b c - a b c')],
    ['deletes a line that is also elsewhere', diff('-1,3 +1,2', '=a -b =c'), lines('a b c d b e')],
    ['keeps what it searches for', block('c', 'before c after'), FILE.f],
    ['indents', 'f\n<<<<<<< SEARCH\nc\n=======\n  c\n>>>>>>> REPLACE\n', FILE.f],
    ['was indented to fit', diff('-1,4 +1,5', '=a =b +x =c =d'), '\ta\n\tb\n\tc\n\td\n'],
    ['is an envelope', '*** Begin Patch\n*** Update File: f\n@@\n c\n+x\n*** End Patch\n', FILE.f],
    [
      'has a twin above its anchor',
      '*** Begin Patch\n*** Update File: f\n@@ g\n-x\n+y\n*** End Patch\n',
      lines('f x g x'),
    ],
    ['adds a file', '--- /dev/null\n+++ b/n\n@@ -0,0 +1 @@\n+one\n', FILE.f],
    ['adds a file with an empty search', 'n.txt\n<<<<<<< SEARCH\n=======\none\n>>>>>>> REPLACE\n', FILE.f],
  ])('and %s is refused', async (_, patch, f) => {
    const once = await applyText(patch, { f });
    await expect(applyText(patch, once)).rejects.toThrow('already has this change');
  });

  test.each([
    [diff('-2,3 +2,4', '=x =x =x +x'), 'a x x x', 'a x x x x'],
    [diff('-1,2 +1,3', '=a +x =x'), 'a x x b', 'a x x x b'],
    [block('a', 'a }'), 'a } b', 'a } } b'],
  ])('is told from %j, which repeats a line', async (patch, before, after) =>
    expect(await applyText(patch, { f: lines(before) })).toEqual({ f: lines(after) }),
  );
});

describe("a model's thinking", () => {
  const DRAFT = diff('-9,2 +9,2', '=i -j +J');
  test.each([
    ['<think>\n', '</think>\n'],
    ['', '</think>\n'],
    ['', 'No, that is wrong.</think>'],
    ['Let me see. <think>\n', '</think>\n'],
    ['<thinking>Perhaps:\n', 'No. </thinking> '],
    ['<reasoning>\n', '</reasoning>\n'],
    ['<seed:think>\n', '</seed:think>\n'],
    ['[THINK]\n', '[/THINK]'],
    ['<|begin_of_thought|>\n', '<|end_of_thought|>\n'],
    ['<|channel|>analysis<|message|>\n', '<|end|><|start|>assistant<|channel|>final<|message|>'],
  ])('between %j and %j is ignored', async (opening, closing) => {
    for (const draft of [fenced(DRAFT), DRAFT, block('j', 'J'), `\`\`\`diff\n${DRAFT}`])
      for (const answer of [fenced(WHOLE), WHOLE, block('b', 'B')])
        expect(await applyText(opening + draft + closing + answer, FILE), draft + answer).toEqual(AFTER);
  });

  test('is never the patch', () =>
    expect(applyText(`<think>\n${DRAFT}</think>\nI give up.`, FILE)).rejects.toThrow("outside the model's thinking"));

  test.each([
    diff('-1,2 +1,3', '=</think> +<think> =b'),
    diff('-1,2 +1,3', '</think> +<think> =b'),
    fenced(diff('-1,2 +1,3', '=</think> +<think> =b')).replace(/^(?=.)/gm, '  '),
    block('</think> b', '</think> <think> b'),
    '*** Begin Patch\n*** Update File: f\n@@\n </think>\n+<think>\n b\n*** End Patch\n',
  ])('is told from the tags in %j', async (patch) => {
    for (const reply of [patch, `<think>\nHm.\n</think>\n${patch}`, `${patch}\nThis keeps the </think> tag.\n`])
      expect(await applyText(reply, { f: lines('</think> b') })).toEqual({ f: lines('</think> <think> b') });
    expect(takeThinking(patch).text).toBe(patch);
  });
});

describe('line hints in a SEARCH block', () => {
  const twins = { f: lines('a x b x c x') };
  test.each([
    ':start_line:4\n-------\n',
    ':start_line: 4\n:end_line: 4\n-------\n',
    ':end_line:4\n',
    ':start_line:4\r\n',
  ])('%j choose between equal matches', async (hints) =>
    expect(await applyText(block('x', 'y', hints), twins)).toEqual({ f: lines('a x b y c x') }),
  );

  test('count the lines of the file before the first block', async () => {
    const patch = block('a', 'a 1 2', ':start_line:1\n') + block('x', 'y', ':start_line:4\n');
    expect(await applyText(patch, twins)).toEqual({ f: lines('a 1 2 x b y c x') });
  });

  test('may be wrong where the match is the only one', async () =>
    expect(await applyText(block('b', 'B', ':start_line:70\n-------\n'), FILE)).toEqual(AFTER));

  test('are told from an underline', async () =>
    expect(await applyText(block('------- a', '~~~ a'), { f: lines('T ------- a') })).toEqual({ f: lines('T ~~~ a') }));
});
