import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { Terminal, type TerminalOptions } from '../../core/terminal/terminal';
import { Folder, PROJECT } from '../support/folder';

const SECRET = 'hunter2';
const CART = `import os

class Cart:
    def total(self, items):
        return sum(item.price for item in items)  # a+b

    def add(self, item):
        self.items[0] = {item}

def helper(x):
    return x * 2
`;
const FILES = {
  'src/cart.py': CART,
  'src/util/text.py': 'def slug(text):\n    return text.lower()\n',
  'src/util/two words.js': 'export const total = 1;\n',
  'tests/test_cart.py': 'from cart import Cart\ndef test_total(): pass\n',
  'data.txt': 'pear:10:b\napple:9:a\nApple:100:c\napple:9:a\napple:9:a\n\nnoon\n',
  'end.txt': 'no newline',
  'empty.txt': '',
  '.github/ci.yml': 'run: total\n',
};

const outer = Folder.temporary();
afterAll(() => outer.remove());

async function open(folder: Folder, options?: TerminalOptions) {
  const terminal = await Terminal.open(folder.root, options);
  onTestFinished(() => terminal.close());
  return terminal;
}

const hasGnuTools = spawnSync('sed', ['--version']).stdout?.includes('GNU');

describe.runIf(hasGnuTools)('prints what bash and the GNU tools print', () => {
  const folder = outer.folder('plain').write(FILES);
  let terminal: Terminal;
  beforeAll(async () => {
    terminal = await Terminal.open(folder.root);
    return () => terminal.close();
  });

  test.each(
    String.raw`cat src/cart.py end.txt
cat -n src/cart.py | sed -n '3,5p'
nl src/cart.py; nl -ba data.txt | tail -3
head -3 src/cart.py data.txt; head -n -5 data.txt; head -c 7 data.txt
tail -n 2 data.txt; tail -n +6 data.txt; tail -n 0 data.txt; tail -99 end.txt
wc -l src/cart.py; wc src/*.py data.txt; cat data.txt | wc -l; cat data.txt | wc; wc -l < data.txt
sort data.txt; sort -r data.txt; sort -u data.txt; sort -f data.txt
sort -t: -k2,2n data.txt; sort -t: -k2 -nr data.txt; sort -t : -k3,3r -k1 data.txt
sort data.txt | uniq -c | sort -rn | head -2; uniq -d data.txt; uniq -u data.txt
cut -d: -f1,3 data.txt; cut -c2-4 data.txt; cut -s -d ':' -f 2- data.txt
sed -n '2,4p;$p' data.txt; sed -n -e 1p -e '4,2p' data.txt; sed 2q data.txt; sed '2,$d' data.txt
sed -n '/class Cart/,/^def /p' src/cart.py; sed -n '/def total/,+1p' src/cart.py
sed -n '/def/{=;p}' src/cart.py; sed -n '/^$/!p' src/cart.py; sed -n '0,/pear/p' data.txt
sed 's/\(a\)pple/<\1&>/g' data.txt; sed -nE 's|^ +def (\w+)\(.*|\1|p' src/cart.py
grep -n 'def ' src/cart.py; grep -c total src/cart.py data.txt; grep -v a data.txt
grep -rn 'total\|slug' . | sort; grep -rl total | sort; grep -rL total src tests | sort
grep -rn --include='*.py' --exclude-dir=tests -i 'CART' . | sort
grep -r --include=*.{py,js} total src/ | sort; grep --include='*.py' total src/util/* src/cart.py
grep 'total(self' src/cart.py; grep 'a+b' src/cart.py; grep '{item}' src/cart.py; grep '\[0]' src/cart.py
grep -E '^(class|def) [[:alpha:]]+' src/cart.py; grep -E '= {item}' src/cart.py; grep 'p\{2\}' data.txt
grep -A1 -B 1 -n helper src/cart.py; grep -1 add src/cart.py; grep -n -A1 def src/cart.py src/util/text.py
grep -ow 'item' src/cart.py; grep -F 'x * 2' src/cart.py; grep -x noon data.txt; grep -m1 -H apple data.txt
grep '\(o\)\1' data.txt; grep -P '\d{3}(?=:)' data.txt; grep '\<add\>' src/cart.py; grep "self\.items\[" src/cart.py
grep -h -e slug -e helper src/util/text.py src/cart.py; egrep 'pear|noon' data.txt; grep '[]{]' src/cart.py
grep -q total src/cart.py && echo yes || echo no; grep -q nothing data.txt && echo yes || echo no
grep nothing data.txt
grep total missing.py 2>/dev/null
find . -name '*.py' | sort; find src -type d | sort; find . -maxdepth 1 -type f -iname 'E*' | sort
find . -type f \( -name '*.js' -o -name "*.yml" \) | sort; find src/ -not -path '*/util/*' | sort
find . -path ./src -prune -o -name '*.py' -print; find . -empty; find . -type f -size +100c; find . -mindepth 3 | sort
find . -regex '.*/[a-z]+\.\(py\|js\)' | sort; find . -name '[!a-d]*.t?t' | sort
find . -name '*.py' | sort | xargs grep -n 'def t'; find src -type f -print0 | xargs -0 grep -l total | sort
ls src/*.py | xargs -I {} head -1 {}; echo a b c | xargs -n 2
ls; ls -A; ls src tests data.txt; ls -R src; ls -d */; ls -F src; ls -r src/util
cd src/util && ls ../*.py && cat "two words.js" two\ words.js; cd ../..
(cd src; ls); ls tests; cd src | cat; ls tests # a comment
echo src/{cart,util/{a,b}}.py '{a,b}' "*.txt" *.txt \*.txt none* {} s*/*/t[a-e]* .g*
echo -n "a \"b\" \s" 'c'd; echo -e 'x\ny'; echo $'a\tb' end$
cat missing 2>&1 | wc -l; cat data.txt >/dev/null; ! true || echo negated`.split('\n'),
  )('%s', async (line) => {
    const real = spawnSync('bash', ['--norc', '-c', line], {
      cwd: folder.root,
      env: { PATH: process.env.PATH, LC_ALL: 'C' },
    });
    expect(real.stderr.toString()).toBe('');
    const expected = [real.stdout.toString().replace(/\n$/, ''), real.status ? `[exit status ${real.status}]` : ''];
    expect(await terminal.run(line)).toBe(expected.filter(Boolean).join('\n'));
  });
});

describe('in a repository', () => {
  outer.write({ 'outside/secret.txt': SECRET });
  const repo = outer.folder('repo').init({
    ...FILES,
    '.gitignore': 'local/\n*.key\n',
    '.env.production': SECRET,
    'moved/secret.txt': 'tracked',
    'out.txt': { link: '../outside/secret.txt' },
    away: { link: outer.path('outside') },
    'alias.py': { link: 'src/cart.py' },
    'key.txt': { link: 'id.key' },
    'logo.png': Buffer.from([1, 0, 2]),
    'windows.py': Buffer.from('\uFEFFdef wide():\r\n    pass\r\n', 'utf16le'),
    'slow.txt': `${'a'.repeat(60)}!\n`,
    'long.txt': `${'x'.repeat(1000)}\n${'line\n'.repeat(300_000)}`,
  });
  repo.write({ '.env': SECRET, 'id.key': SECRET, 'local/notes.txt': SECRET, moved: { link: '../outside' } });
  repo.write({ 'new.py': 'def fresh(): pass\n' }).git('config', 'user.secret', SECRET);
  let terminal: Terminal;
  beforeAll(async () => {
    terminal = await Terminal.open(repo.path('src'), { unsaved: new Map([['id.key', SECRET]]) });
    return () => terminal.close();
  });

  test.each([
    ['rg slug', 'src/util/text.py\n1:def slug(text):'],
    [
      'rg -n "def (slug|fresh)" -t py /repo | cat',
      './new.py:1:def fresh(): pass\n./src/util/text.py:1:def slug(text):',
    ],
    ["rg --files -g '*cart*' | rg -v test", 'src/cart.py'],
    ['rg -l total --hidden --glob=*.yml', '.github/ci.yml'],
    ['ls src/**/*.py', 'src/cart.py\nsrc/util/text.py'],
    ["head -1 'src\\cart.py' 2>NUL", 'import os'],
    ["grep -n 'wide():$' windows.py", '1:def wide():'],
    ['cd src; pwd; cd', '/repo/src'],
    ['cat alias.py', 'cat: alias.py: Symbolic links are not followed. Use /repo/src/cart.py\n[exit status 1]'],
    ['cat logo.png', 'cat: logo.png: Not shown, as it is binary\n[exit status 1]'],
    ['true', '[no output]'],
  ])('%s', async (line, output) => expect(await terminal.run(line)).toBe(output));

  test.each([
    ['echo x > made.txt', 'read-only'],
    ['cat data.txt >> src/cart.py', 'read-only'],
    ['sed -i s/a/b/ data.txt', 'sed -n'],
    ["sed -n 'w made.txt' data.txt", 'only print'],
    ["sed 's/a/b/w made.txt' data.txt", 'only the flags'],
    ["sed '1e pwd' data.txt", 'only print'],
    ["sed '1r ../outside/secret.txt' data.txt", 'only print'],
    ['sort -o made.txt data.txt', 'writes'],
    ['uniq data.txt made.txt', 'write'],
    ['find . -delete', 'not available'],
    ['find . -exec cat {} \\;', 'xargs'],
    ['touch made.txt', 'has only rg, grep'],
    ['echo made.txt | xargs touch', 'has only rg, grep'],
    ['rg --pre cat total', 'runs a program'],
    ['rg -nz total', 'runs a program'],
    ['rg -f ../outside/secret.txt', '-e'],
    ['grep -rf ../outside/secret.txt', '-e'],
    ['cat $(ls)', 'xargs'],
    ['echo "`pwd`"', 'Substitution'],
    ['cat <(ls)', 'Substitution'],
    ['echo $HOME', 'no variables'],
    ['RIPGREP_CONFIG_PATH=data.txt rg a', 'no variables'],
    ['for f in *; do cat f; done', 'xargs'],
    ['cat ../outside/secret.txt 2>/dev/null', 'under /repo'],
    ['cat < ../outside/secret.txt', 'under /repo'],
    [`rg . ${outer.path('outside')}`, 'under /repo'],
    ["cat '..\\outside\\secret.txt'", 'under /repo'],
    ['cat ../*/secret.txt', 'under /repo'],
    ['cd ..', 'under /repo'],
    ['cat out.txt', 'symbolic link'],
    ['cat key.txt', 'symbolic link'],
    ['rg -L . away', 'symbolic link'],
    ['cat away/secret.txt', 'symbolic link'],
    ['cat moved/secret.txt', 'symbolic link'],
    ['cat .git/config', 'private'],
    ['grep . src/../.env', 'private'],
    ['cat .env.production', 'private'],
    ['cat "data.txt', 'Syntax error'],
    ["sed -nE '/^(a+)+$/p' slow.txt", 'too long'],
    [`echo ${'{a,b}'.repeat(40)}`, 'braces'],
    [`sed '${'s/.*/&&&&&&&&/;'.repeat(12)}' slow.txt`, 'too long'],
  ])('refuses %s', async (line, advice) => {
    const output = await terminal.run(line);
    expect(output).toMatch(/^Refused: /);
    expect(output).toContain(advice);
    expect(output).not.toContain(SECRET);
  });

  test.each([
    'cat id.key local/notes.txt *.key local/* .e*',
    'rg -uuu --no-ignore --hidden -L hunter',
    "rg -g '*.key' -g .env -g 'local/**' hunter . id.key",
    'grep -R hunter .',
    'find . -type f | xargs grep hunter',
  ])('leaves ignored files unread: %s', async (line) => {
    const output = await terminal.run(line);
    expect(output).toContain('[exit status');
    expect(output).not.toContain(SECRET);
  });

  test('caps lines, output and pipes', async () => {
    const output = await terminal.run('cat long.txt');
    expect(output.length).toBeLessThan(12_100);
    expect(output).toMatch(/^x{400} \[600 more characters\]\n[^]*\[\d+ more lines not shown/);
    expect(await terminal.run(`rg line ${'long.txt '.repeat(9)} | wc -l`)).toContain('stopped after 8 MB');
    expect(await terminal.run("grep -E '^(a+)+$' slow.txt; find . -name '*a*a*a*a*a*a*a*a*b'")).toBe('[no output]');
  });

  test('stops at its time limit, and on a cancel', async () => {
    const endless = 'cat long.txt | head -40000 | xargs -I {} rg {} long.txt -c';
    expect(await (await open(repo, { seconds: 0.2 })).run(endless)).toContain('Refused: It took more than 0.2 seconds');
    await expect(terminal.run(endless, { signal: AbortSignal.timeout(100) })).rejects.toThrow();
  });

  test('no command line throws, writes, or shows a secret or a real path', async () => {
    const before = outer.snapshot();
    const words =
      String.raw`-n -r -e -f -E -i -c -l -A -1 -uu -g -I -k -t -d -o -- - --files -name -regex -size ! \( \) . .. / * ** .* ~
      ../outside/secret.txt .env id.key out.txt away/ moved/* data.txt src 1,3p s/a/b/ /a/,+1p { } {} {a,b} [ [a ] ' " \ $ $'\0'
      '' '(' '\' '[[:a:]' | | && || ; & < > 2>&1 ( ) # 0 1 99999999999 é constructor __proto__`.split(/\s+/);
    const names = 'rg grep find ls cat sed head tail wc sort uniq nl cut xargs cd echo'.split(' ');
    const word = fc.oneof({ arbitrary: fc.constantFrom(...words), weight: 9 }, fc.string({ unit: 'binary-ascii' }));
    const command = fc
      .tuple(fc.constantFrom(...names), fc.array(word, { maxLength: 4 }))
      .map((all) => all.flat().join(' '));
    const line = fc.oneof(
      { arbitrary: fc.array(command, { minLength: 1, maxLength: 2 }).map((all) => all.join(' | ')), weight: 9 },
      fc.string({ unit: 'binary' }),
    );
    const small = await open(repo, { unsaved: new Map([['long.txt', 'short\n']]) });
    await fc.assert(
      fc.asyncProperty(line, async (text) => {
        expect(await small.run(`cd; ${text}`)).not.toMatch(new RegExp(`${SECRET}|patchjury-`));
      }),
      { numRuns: Number(process.env.PROPERTY_RUNS ?? 400) },
    );
    expect(outer.snapshot()).toEqual(before);
  });

  test('shows unsaved text, and keeps its folder between commands', async () => {
    const edited = await open(repo, { unsaved: new Map([['src/cart.py', 'edited\n']]) });
    expect(await edited.run('cd src')).toBe('[in /repo/src]');
    expect(await edited.run('rg -N edited . ../data.txt')).toBe('./cart.py\nedited\n[in /repo/src]');
  });

  test('shows a commit of a bare repository with extra files, and writes nothing there', async () => {
    outer.git('clone', '-q', '--bare', 'repo', 'bare');
    const bare = outer.folder('bare');
    const before = bare.snapshot();
    const atCommit = await open(bare, { base: 'main', extras: new Map([['case/issue.md', 'def extra\n']]) });
    expect(await atCommit.run("rg -l 'def (extra|slug|fresh)|hunter' -uu")).toBe('case/issue.md\nsrc/util/text.py');
    expect(await atCommit.run('cat away/secret.txt')).toMatch(/^Refused/);
    expect(bare.snapshot()).toEqual(before);
    await expect(Terminal.open(bare.root, { base: 'nowhere' })).rejects.toThrow('nowhere is not a commit');
  });

  test('heeds .gitignore in a folder that is no repository', async () => {
    const folder = outer.folder('loose').write({ '.gitignore': '*.key', 'a.key': SECRET, '.env': SECRET, 'a.py': '' });
    expect(await (await open(folder)).run('ls -a')).toBe('.gitignore\na.py');
  });

  test('removes its copy when closed, and that of a killed process', async () => {
    const temporary = outer.folder('tmp').root;
    vi.stubEnv('TMPDIR', temporary);
    onTestFinished(() => void vi.unstubAllEnvs());
    const copies = () => readdirSync(temporary).filter((name) => name.startsWith('patchjury-'));
    const script = `require('./core/terminal/terminal.ts').Terminal.open(process.argv[1]).then(() => {
      console.log('open'); process.stdin.resume(); })`;
    const child = spawn(process.execPath, ['--require', 'tsx/cjs', '-e', script, repo.root], { cwd: PROJECT });
    await once(child.stdout, 'data');
    child.kill('SIGKILL');
    await once(child, 'exit');
    expect(copies()).toHaveLength(1);
    await (await Terminal.open(repo.root)).close();
    expect(copies()).toEqual([]);
  });
});
