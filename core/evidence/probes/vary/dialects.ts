import type { LanguageName } from '../script';

export type Kind =
  | 'string'
  | 'number'
  | 'boolean'
  | 'nothing'
  | 'list'
  | 'map'
  /** A key and its value, or a named argument. */
  | 'entry'
  | 'call'
  | 'name'
  | 'member'
  | 'index'
  | 'operation'
  | 'unary'
  | 'function'
  | 'binding'
  | 'definition'
  | 'import'
  | 'other';

/** What varying needs to know of a language. In a form, `$` stands for a value. */
export interface Dialect {
  name: Exclude<LanguageName, 'shell'>;
  /** Of the file as which scripts are parsed. */
  extension: string;
  /** The project's files in this language. */
  files: RegExp;
  /** Keeps a statement from running into the next. */
  separator: string;
  kinds: ReadonlyMap<string, Kind>;
  builtins: ReadonlySet<string>;
  booleans: readonly [no: string, yes: string];
  nothings: readonly string[];
  /** A value of the wrong type does not compile. */
  isTyped: boolean;
  /** Those that libraries define for their own objects. */
  operators: readonly string[];
  /** Other ways to look at a result. */
  sides: readonly string[];
  /** Other ways to pass the same items. */
  sequences: readonly string[];
  /** Numbers at the edge of what the language holds. */
  extremes: readonly string[];
  declare(name: string, value: string): string;
}

const words = (text: string): string[] => text.split(/\s+/);

function kinds(types: Partial<Record<Kind, string>>): Map<string, Kind> {
  return new Map(Object.entries(types).flatMap(([kind, list]) => words(list).map((type) => [type, kind as Kind])));
}

const PYTHON: Dialect = {
  name: 'python',
  extension: 'py',
  files: /\.py$/,
  separator: '\n',
  kinds: kinds({
    string: 'string',
    number: 'integer float',
    boolean: 'true false',
    nothing: 'none',
    list: 'list tuple set',
    map: 'dictionary',
    entry: 'pair keyword_argument',
    call: 'call',
    name: 'identifier',
    member: 'attribute',
    index: 'subscript',
    operation: 'binary_operator comparison_operator boolean_operator',
    unary: 'unary_operator not_operator',
    function: 'lambda list_comprehension set_comprehension dictionary_comprehension generator_expression',
    binding: 'assignment augmented_assignment named_expression for_statement for_in_clause',
    definition: 'function_definition class_definition',
    import: 'import_statement import_from_statement future_import_statement',
  }),
  builtins: new Set(
    words(`abs all any bool bytearray bytes callable chr complex dict dir divmod enumerate filter float format frozenset
      getattr hasattr hash int isinstance issubclass iter len list map max memoryview min next object open ord pow print
      range repr reversed round set slice sorted str sum super tuple type vars zip Exception TypeError ValueError`),
  ),
  booleans: ['False', 'True'],
  nothings: ['None'],
  isTyped: false,
  operators: ['+', '*', '-', '/', '**'],
  sides: [
    'str($)',
    'type($).__name__',
    'list($)',
    'len($)',
    'bool($)',
    'repr($)',
    'list(reversed($))',
    'next($, None)',
  ],
  sequences: ['iter($)', 'tuple($)', '(item for item in $)', 'list($)'],
  extremes: ['10**20', "float('inf')", "float('nan')", '1e-10'],
  declare: (name, value) => `${name} = ${value}`,
};

const JAVASCRIPT: Dialect = {
  name: 'javascript',
  extension: 'ts',
  files: /\.[cm]?[jt]sx?$/,
  separator: '\n;\n',
  kinds: kinds({
    string: 'string template_string',
    number: 'number',
    boolean: 'true false',
    nothing: 'null undefined',
    list: 'array',
    map: 'object',
    entry: 'pair',
    call: 'call_expression new_expression',
    name: 'identifier shorthand_property_identifier shorthand_property_identifier_pattern',
    member: 'member_expression',
    index: 'subscript_expression',
    operation: 'binary_expression',
    unary: 'unary_expression',
    function: 'arrow_function function_expression generator_function method_definition',
    binding: 'variable_declarator assignment_expression augmented_assignment_expression for_in_statement',
    definition: `function_declaration generator_function_declaration class_declaration enum_declaration`,
    import: 'import_statement',
  }),
  builtins: new Set(
    words(`Array BigInt Boolean Buffer Date Error Infinity JSON Map Math NaN Number Object Promise RegExp Set String
      Symbol TypeError URL URLSearchParams Uint8Array WeakMap console process require`),
  ),
  booleans: ['false', 'true'],
  nothings: ['null', 'undefined'],
  isTyped: false,
  operators: [],
  sides: ['String($)', 'JSON.stringify($)'],
  sequences: [],
  extremes: ['NaN', 'Infinity', '-Infinity', 'Number.MAX_SAFE_INTEGER', '-0'],
  declare: (name, value) => `const ${name} = ${value}`,
};

const GO: Dialect = {
  name: 'go',
  extension: 'go',
  files: /\.go$/,
  separator: '\n',
  kinds: kinds({
    string: 'interpreted_string_literal raw_string_literal',
    number: 'int_literal float_literal',
    boolean: 'true false',
    nothing: 'nil',
    list: 'literal_value',
    entry: 'keyed_element',
    call: 'call_expression',
    name: 'identifier package_identifier type_identifier',
    member: 'selector_expression',
    index: 'index_expression',
    operation: 'binary_expression',
    unary: 'unary_expression',
    function: 'func_literal',
    binding: 'short_var_declaration assignment_statement var_spec const_spec range_clause',
    definition: 'function_declaration method_declaration type_spec',
    import: 'import_declaration package_clause',
  }),
  builtins: new Set(
    words(`any append bool byte cap copy delete error float32 float64 int int8 int16 int32 int64 len make max min new
      panic println rune string uint uint8 uint16 uint32 uint64 _`),
  ),
  booleans: ['false', 'true'],
  nothings: [],
  isTyped: true,
  operators: [],
  sides: [],
  sequences: [],
  extremes: [],
  declare: (name, value) => `${name} := ${value}`,
};

export const DIALECTS: Partial<Record<LanguageName, Dialect>> = { python: PYTHON, javascript: JAVASCRIPT, go: GO };
