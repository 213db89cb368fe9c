import { spawnSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import { go } from '../../core/evidence/probes/go/language';
import { sourceOf, textOf } from '../../core/evidence/probes/script';
import { SyntaxReader } from '../../core/repo/syntax';
import { cachePath } from '../../core/support/cache-folder';
import { probing, seedsOf } from '../support/probe-project';
import { HAS_GO } from '../support/probing';
import { trialProject } from '../support/trial-project';

const cart = (isWrong: boolean) => `package shop

import ("errors"; "fmt"; "sort")

type Item struct { Name string; cents int }

var calls int

// Total adds up, so Total([]int{4, 5}) is 9.
func Total(prices []int) (int64, error) {
	calls++
	if len(prices) == 0 { return 0, ${isWrong ? 'nil' : 'errors.New("empty")'} }
	return int64(sum(prices)), nil
}
func sum(prices []int) (total int) { for _, price := range prices { total += price }; return }
func Sort(prices []int) { ${isWrong ? '_ = errors.New; _ = sort.Ints' : 'sort.Ints(prices)'} }
func First(prices []int) int { ${isWrong ? 'return 0' : 'return prices[0]'} }
func Cheapest(prices []int) int { ${isWrong ? 'prices[0] = 0; ' : ''}return 1 }
func New() *Item { return &Item{"tea", ${isWrong ? 2 : 1}} }
func Greet() { fmt.Println("${isWrong ? 'bye' : 'hi'}") }
`;
const tests = (row: string) => `package shop

import "testing"

func TestTotal(t *testing.T) {
	cases := []struct { prices []int; want int64 }{
		{[]int{1, 2}, 3},${row}
	}
	for _, one := range cases {
		t.Run("", func(t *testing.T) {
			if got, _ := Total(one.prices); got != one.want { t.Fail() }
		})
	}
}
`;
const SHOP = {
  'go.mod': 'module example.com/shop\n\ngo 1.16\n',
  'cart.go': cart(false),
  'cart_test.go': tests(''),
  'tax/internal/rate/rate.go': 'package rate\n\nconst Usual = 0.2\n',
  'broken/broken.go': 'package broken\n\nvar X int = ""\n',
  'cmd/till/main.go': 'package main\n\nfunc double(n int) int { return 2 * n }\nfunc main() { panic("ran") }\n',
};

describe.skipIf(!HAS_GO)('Go probes', () => {
  it('observes each statement, and lets a bad one cost only itself', async () => {
    const table = [
      ['import ("fmt"; "os"; "example.com/shop"; "example.com/shop/tax/internal/rate")', 'runs'],
      ['import "example.com/shop/broken"', 'raises ImportError'],
      ['func twice(n int) int { return 2 * n }', 'runs'],
      ['prices := []int{2, 1}', 'runs'],
      ['shop.Total(prices)', 'int64(3), nil'],
      ['shop.Total(nil)', 'int64(0), error("empty")'],
      ['shop.Sort(prices)', 'prices becomes []int{1, 2}'],
      ['shop.Sort([]int{9, 8})', 'argument 1 becomes []int{8, 9}'],
      ['shop.New()', '&shop.Item{Name: "tea", cents: 1}'],
      ['map[string][]int{"b": nil, "a": {}}', 'map[string][]int{"a": []int{}, "b": nil}'],
      ['rate.Usual', '0.2'],
      ['fmt.Println(twice(2))', 'prints "4"'],
      ['shop.First(nil)', 'raises runtime.Error'],
      ['shop.Total("x")', expect.stringMatching(/^could not run: it does not compile: cannot use "x"/)],
      ['broken.X', expect.stringMatching(/^could not run: importing broken fails: .*broken\.go:3/)],
      ['first := shop.First(nil)', 'raises runtime.Error'],
      ['first', expect.stringMatching(/^could not run: defining first raises runtime\.Error/)],
      ['for {}', 'hangs'],
      ['os.Exit(3)', 'exits with 3'],
      ['prices', '[]int{1, 2}'],
    ] as [string, unknown][];
    await probing(go, trialProject(SHOP).repo, async ({ file, run }) => {
      const codes = table.map(([code]) => code);
      const outcomes = await file([...codes.slice(0, 3), 'func main() {', ...codes.slice(3), '}'].join('\n'), 1000);
      expect(codes.map((code, index) => [code, outcomes[index]])).toEqual(table);

      const inside = ['Total(nil)', 'calls', 'sum([]int{1, 2})', 'sum(1 2)', 'sum("'].map((code) => ({
        setup: ['package shop'],
        statements: [code],
      }));
      const runs = await run([...inside, { setup: ['package main // cmd/till'], statements: ['double(4)'] }]);
      expect(runs.flatMap((one) => one.outcomes.map(textOf))).toEqual([
        'int64(0), error("empty")',
        '0',
        '3',
        expect.stringContaining('syntax error'),
        expect.stringContaining('left open'),
        '8',
      ]);
    });
  });

  it('finds seeds, and writes tests that pass only on the wanted outcomes', async () => {
    const { repo } = trialProject(SHOP);
    await probing(go, repo, async ({ run, scene }) => {
      const issue = '```go\nprices := []int{-1}\nfmt.Println(shop.Total(prices)) // should be 0\n```';
      const edits = { 'cart_test.go': tests('\n{want: 7, prices: []int{7}},') };
      const found = await scene(issue, [{ symbol: 'sum', file: 'cart.go' }], edits);
      expect(
        (await seedsOf(go, found)).map(({ source, script, stated }) => [source, sourceOf(script), stated?.at(-1)]),
      ).toEqual([
        ['issue', 'import "example.com/shop"\nshop.Total([]int{-1})\n', 'int64(0), nil'],
        ['candidate', 'package shop\nTotal([]int{7})\n', '7'],
        ['test', 'package shop\nTotal([]int{1, 2})\n', '3'],
        ['docs', 'package shop\nTotal([]int{4, 5})\n', undefined],
      ]);

      const calls = ['Total(nil)', 'Sort([]int{2, 1})', 'First(nil)', 'Cheapest([]int{1})', 'New()', 'Greet()'];
      const scripts = calls.map((call) => ({ setup: ['package shop'], statements: [call] }));
      const runs = await run(scripts);
      const expectations = scripts.map((script, index) => ({ script, outcome: runs[index]?.outcomes[0] ?? {} }));
      const written = await go.regressionTests?.(expectations, { ...found, changed: ['cart.go'] });
      expect(written).toMatchObject({ path: 'cart_behaviour_test.go', count: calls.length });
      for (const isWrong of [false, true]) {
        repo.write({ 'cart.go': cart(isWrong), [written?.path ?? '']: written?.text ?? '' });
        const env = { ...process.env, GOCACHE: cachePath('go-build') };
        const { stdout, stderr } = spawnSync('go', ['test', '-v', '-vet=off', '-run=Behaviour'], {
          cwd: repo.root,
          env,
          encoding: 'utf8',
        });
        expect(stdout.match(isWrong ? /--- FAIL: \w+\//g : /--- PASS: \w+\//g), stdout + stderr).toHaveLength(
          calls.length,
        );
      }
    });
  });
});

it('names the line of a syntax error in a Go probe', async () => {
  const syntax = new SyntaxReader();
  await expect(go.split('import "fmt"\n\nfmt.Println(1 2)\n', 'p.go', syntax)).rejects.toThrow('p.go, line 3');
  await syntax.close();
});
