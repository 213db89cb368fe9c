import type { Outcome } from '../script';
import { isPrinting, watchedIn } from './program';
import { listIn, tokensOf } from './tokens';

const SPECIAL_FLOAT = /^(?:float32\()?(NaN|[+-]Inf|-0)(?:\.0)?\)?$/;

/** The statements that check one outcome. `isWritable` says whether a literal would compile where the test is. */
export function checksOf(
  code: string,
  variables: readonly string[],
  { value, printed, raises, changes = '', ends, notRun }: Outcome,
  isWritable: (literal: string) => boolean,
): string[] | undefined {
  if (
    ends !== undefined ||
    notRun !== undefined ||
    [value, printed, changes].some((text) => /… #\w{8}$/.test(text ?? ''))
  )
    return undefined;
  const { held, watched, call } = watchedIn(code, variables, false, 'argument');
  if (raises) {
    const isOther = `_, isRuntime := cause.(runtime.Error); cause == nil || ${raises.type === 'panic' ? '' : '!'}isRuntime`;
    const check = [
      '\tcause := recover()',
      `\tif ${isOther} {`,
      `\t\tt.Errorf("recovered %v, want a ${raises.type}", cause)`,
      '\t}',
    ];
    return ['defer func() {', ...check, '}()', code.endsWith(')') ? code : `_ = ${code}`];
  }
  const compare = (actual: string, text: string): string[] | undefined => {
    const fails = (condition: string): string[] => [
      `if ${condition} {`,
      `\tt.Errorf("${actual} is %#v, want %s", ${actual}, ${text.includes('`') ? JSON.stringify(text) : `\`${text}\``})`,
      '}',
    ];
    const [, type = '', quoted] = /^(error|\*?\w+\.\w+)\((".*")\)$/.exec(text) ?? [];
    const special = SPECIAL_FLOAT.exec(text)?.[1];
    if (text === 'nil') return fails(`${actual} != nil`);
    if (special) return fails(`fmt.Sprint(${actual}) != "${special}"`);
    if (quoted) return fails(type === 'error' ? `fmt.Sprint(${actual}) != ${quoted}` : `text(${actual}) != ${quoted}`);
    const words = tokensOf(text)
      .map((token) => (/^"/.test(token.text) ? '""' : token.text))
      .join('');
    const isCode = !/error\(|\[(func|chan|cycle|uintptr|unsafe)|^yields|…|\b(NaN|Inf)\b|\w\.\w+\(""|&(?![\w.]+\{)/.test(
      words,
    );
    return isCode && isWritable(text) ? fails(`!reflect.DeepEqual(${actual}, ${text})`) : undefined;
  };

  const values = isPrinting(code) ? [] : listIn(value ?? '');
  const results = values.map((_, index) => (values.length > 1 ? `got${index + 1}` : 'got'));
  const before = [...held];
  const after = values.map((text, index) => compare(results[index] ?? '', text));
  for (const [index, { label, name }] of watched.entries()) {
    const change = changes.split(/; (?=[\w ]+ becomes )/).find((one) => one.startsWith(`${label} becomes `));
    if (change) after.push(compare(name, change.slice(`${label} becomes `.length)));
    else {
      before.push(`before${index + 1} := text(${name})`);
      after.push([
        `if after := text(${name}); after != before${index + 1} {`,
        `\tt.Errorf("${label} has become %s", after)`,
        '}',
      ]);
    }
  }
  if (printed) {
    before.push(
      'output, _ := os.Create(filepath.Join(t.TempDir(), "output"))',
      'stdout, stderr := os.Stdout, os.Stderr',
    );
    before.push('os.Stdout, os.Stderr = output, output');
    after.unshift([
      'os.Stdout, os.Stderr = stdout, stderr',
      'output.Close()',
      'printed, _ := os.ReadFile(output.Name())',
    ]);
    after.push([`if string(printed) != ${JSON.stringify(printed)} {`, '\tt.Errorf("it prints %q", printed)', '}']);
  }
  const checks = after.filter((lines) => lines !== undefined);
  if (checks.length < after.length) return undefined;
  return [...before, results.length > 0 ? `${results.join(', ')} := ${call}` : call, ...checks.flat()];
}

/** For a test that needs it. */
export const TEXT = `text := func(value interface{}) string {
	if marshaler, ok := value.(interface{ MarshalText() ([]byte, error) }); ok {
		if bytes, err := marshaler.MarshalText(); err == nil {
			return string(bytes)
		}
	}
	return fmt.Sprintf("%+v", value)
}`;
