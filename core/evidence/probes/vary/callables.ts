import { posix } from 'node:path';
import { definitionsOf, type Definition } from '../../../repo/definitions';
import { isConstructor } from '../../../repo/references';
import { decoratorsOf, parametersOf, type Parameter } from '../../../repo/signatures';
import { fieldOf, statementsOf, type SyntaxNode, type SyntaxTree } from '../../../repo/syntax-tree';
import { filled } from './literals';
import { cutOutside, type Slot } from './types';

export interface Callable {
  path: string;
  /** That of the class, for a constructor. */
  name: string;
  /** Absent for a constructor. */
  owner?: string;
  form: 'function' | 'constructor' | 'method' | 'static' | 'property';
  isPublic: boolean;
  parameters: (Parameter & Slot)[];
  returns: string;
}

const LITERAL = String.raw`b?'[^'\n]*'|b?"[^"\n]*"|-?\b\d+(?:\.\d+)?\b|\b(?:True|False|None|true|false|null)\b`;
const LITERALS = new RegExp(LITERAL, 'g');
const MOST_CHOICES = 16;

const escaped = (name: string): string => name.replaceAll('$', '\\$');

function choicesOf(name: string, body: string): string[] {
  const subject = String.raw`(?<!typeof )(?<![\w$])${escaped(name)}\b['"]?\]?(?:\.\w*[lL]ower\w*\(\))?`;
  const compared = new RegExp(
    String.raw`${subject}\s*(?:(?:[=!]==?|is(?: not)?|[<>]=?)\s*(${LITERAL})|(?:not )?in\s*[([{]([^)\]}]*))`,
    'g',
  );
  const isSwitched = new RegExp(String.raw`\b(switch|match)\s*\(?${escaped(name)}\b`).test(body);
  const texts = [...body.matchAll(compared), ...(isSwitched ? body.matchAll(/\bcase ([^:\n]+):/g) : [])];
  return [...new Set(texts.flatMap(([, one, many]) => (one ?? many)?.match(LITERALS) ?? []))].slice(0, MOST_CHOICES);
}

const USES: readonly [string, string][] = [
  [
    String.raw`$\??\.(r?split|[lr]?strip|trim|replace|starts[wW]ith|ends[wW]ith|lower|upper|to(Lower|Upper)Case|match|charAt|encode)\(|isinstance\($, str\)`,
    'str',
  ],
  [String.raw`$\??\.(items|keys)\(|Object\.(keys|entries)\($\)`, 'dict'],
  [
    String.raw`$\??\.(append|push|map|filter|forEach|sort)\(|\bfor\b.*\b(in|of) $(?![.([\w])|\b(iter|list|tuple|sorted)\($\)`,
    'list',
  ],
  [String.raw`$\(`, 'Callable'],
  [String.raw`range\($\)|$ [-+*/%<>]=? \d`, 'int'],
];

function usedAs(name: string, body: string): string | undefined {
  return USES.find(([use]) => new RegExp(filled(use, String.raw`(?<![\w$.])${escaped(name)}`)).test(body))?.[1];
}

/** What a file declares a named type to be. */
function declarationOf(name: string, text: string): string | undefined {
  const start = new RegExp(
    String.raw`^(?:export )?(?:type ${name}(?:<.*>)? =|interface ${name}\b[^{]*(?=\{)|${name}(?:: [\w.]*TypeAlias)? =(?= [\w.]*(?:Literal|Union|Optional)\[))`,
    'm',
  ).exec(text);
  const rest =
    start &&
    text
      .slice(start.index + start[0].length)
      .slice(0, 4000)
      .replace(/\/\*[^]*?\*\/|\/\/.*/g, '');
  return rest ? cutOutside(rest.trimStart(), /;|\n(?!\s*\|)/y)[0] : undefined;
}

function writtenOut(type: string, text: string): string {
  return type.replace(/(?<![\w.'"])[A-Z]\w+(?![\w<['"])/g, (name) => declarationOf(name, text) ?? name);
}

function keysOf({ name, rest }: Parameter, type: string, pattern: string, body: string): Slot[] {
  const keys = new Map<string, Slot>();
  const note = (key: string, more: Partial<Slot>): void => {
    if (/^[a-z]\w*$/i.test(key))
      keys.set(key, { name: key, type: '', choices: choicesOf(key, body), ...keys.get(key), ...more });
  };
  const own = escaped(name);
  const fields = (text = ''): string[] => cutOutside(text.trim(), /[,;\n]/y).map((field) => field.trim());
  for (const field of fields(/^\s*\{([^]*)\}/.exec(type)?.[1])) {
    const [, key = '', keyType] = /^(?:readonly )?(\w+)\??:([^]*)/.exec(field) ?? [];
    note(key, { type: keyType?.trim() });
  }
  const unpacked = /^\{([^]*)\}$/.exec(pattern) ?? new RegExp(String.raw`\{([^{}]*)\}\s*=\s*${own}\b`).exec(body);
  for (const field of fields(unpacked?.[1])) {
    const [, key = '', defaultValue] = /^(\w+)[^=]*(?:=\s*([^]*))?/.exec(field) ?? [];
    note(key, { defaultValue });
  }
  if (rest === 'named' || /^_?(opt|conf|setting|param|flag|hint)|Options$/.test(name)) {
    const read = new RegExp(
      String.raw`\b${own}(?:\.(?:get|pop|setdefault)\(\s*['"](\w+)['"](?:,\s*(${LITERAL}))?|\[['"](\w+)|\??\.(\w+)\b(?!\())`,
      'g',
    );
    for (const [, got, defaultValue, indexed, member] of body.matchAll(read))
      note(got ?? indexed ?? member ?? '', defaultValue ? { defaultValue } : {});
  }
  return [...keys.values()];
}

function formOf(definition: Definition, tree: SyntaxTree): Callable['form'] {
  if (isConstructor(definition)) return 'constructor';
  if (!definition.owner) return 'function';
  const lead = decoratorsOf(definition, tree) + (tree.textOf(definition.node).split('(')[0] ?? '');
  return /@\w*property\b|\bget \w/.test(lead)
    ? 'property'
    : /@(static|class)method|\bstatic /.test(lead)
      ? 'static'
      : 'method';
}

function isExported({ name, owner, isPublic }: Definition, tree: SyntaxTree): boolean {
  if (tree.grammar === 'python') return isPublic && !owner?.startsWith('_');
  if (tree.grammar === 'go') return isPublic && !/^\p{Ll}/u.test(owner ?? '');
  const outer = owner ?? name;
  const isListed = new RegExp(
    String.raw`\b(module\.exports|exports\.\w+)\s*=\s*(\{[^}]*)?\b${escaped(outer)}\b|\bexport (default |\{[^}]*)${escaped(outer)}\b`,
  ).test(tree.source.text);
  const isOuterPublic = isListed || definitionsOf(tree).some((one) => one.fullName === outer && one.isPublic);
  return isOuterPublic && (!owner || isPublic);
}

/** The definition must be in the tree's focus. */
export function callableOf(path: string, definition: Definition, tree: SyntaxTree): Callable {
  const { callable, name, owner } = definition;
  const body = tree.textOf(fieldOf(callable, 'body')).replace(/^\s*r?("""|''')[^]*?\1/, '');
  const nodes = statementsOf(fieldOf(callable, 'parameters'));
  const namesIn = (node: SyntaxNode): string[] =>
    tree.grammar === 'go'
      ? node.children.filter(({ field }) => field === 'name').map((child) => tree.textOf(child))
      : [/[\w$]+/.exec(tree.textOf(node))?.[0] ?? ''];
  const typeOf = (node: SyntaxNode | undefined): string => tree.textOf(node).replace(/^:\s*|^"|"$/g, '');
  const parameters = parametersOf(definition, tree).map((parameter) => {
    const node = nodes.find((one) => namesIn(one).includes(parameter.name));
    const type = writtenOut(typeOf(fieldOf(node, 'type')), tree.source.text);
    const pattern = tree.textOf(fieldOf(node, 'pattern') ?? fieldOf(node, 'left') ?? node);
    const isUnpacked = pattern.startsWith('{');
    const keys = keysOf(parameter, type, pattern, body);
    return {
      ...parameter,
      type,
      keys,
      usedAs: usedAs(parameter.name, body),
      choices: isUnpacked ? [] : choicesOf(parameter.name, body),
    };
  });
  const form = formOf(definition, tree);
  const returns = typeOf(fieldOf(callable, 'return_type') ?? fieldOf(callable, 'result'));
  const named = form === 'constructor' ? { name: owner ?? name } : { name, owner };
  return {
    path,
    ...named,
    form,
    isPublic: isExported(definition, tree) && !/(^|\/)(_|_?internals?\/)/.test(posix.dirname(path) + '/'),
    parameters,
    returns,
  };
}
