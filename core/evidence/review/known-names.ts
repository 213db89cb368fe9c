import globals from 'globals';

const words = (text: string): Set<string> => new Set(text.split(/\s+/));

const PYTHON = words(`abs aiter all anext any ascii bin bool breakpoint bytearray bytes callable chr classmethod compile
  complex copyright delattr dict dir divmod enumerate eval exec exit filter float format frozenset getattr globals hasattr
  hash help hex id input int isinstance issubclass iter len list locals map max memoryview min next object oct open ord
  pow print property quit range repr reversed round set setattr slice sorted staticmethod str sum super tuple type vars
  zip unicode basestring long xrange unichr raw_input reveal_type _ Ellipsis NotImplemented BaseException
  BaseExceptionGroup Exception ExceptionGroup GeneratorExit KeyboardInterrupt StopAsyncIteration StopIteration SystemExit
  Warning`);
const PYTHON_ERRORS = words(`Arithmetic Assertion Attribute BlockingIO BrokenPipe Buffer ChildProcess Connection
  ConnectionAborted ConnectionRefused ConnectionReset EOF Environment FileExists FileNotFound FloatingPoint IO Import
  Indentation Index Interrupted IsADirectory Key Lookup Memory ModuleNotFound Name NotADirectory NotImplemented OS Overflow
  Permission ProcessLookup Recursion Reference Runtime Syntax System Tab Timeout Type UnboundLocal Unicode UnicodeDecode
  UnicodeEncode UnicodeTranslate Value Windows ZeroDivision`);
const PYTHON_WARNINGS = words(
  'Bytes Deprecation Encoding Future Import PendingDeprecation Resource Runtime Syntax Unicode User',
);

const SCRIPT_ENVIRONMENTS = [
  globals.builtin,
  globals.browser,
  globals.node,
  globals.worker,
  globals.jest,
  globals.mocha,
  globals.vitest,
  globals.jasmine,
  globals.jquery,
  globals.amd,
];
const SCRIPT_EXTRAS = words('arguments Bun Deno cy Cypress chrome React JSX NodeJS');

export function isBuiltIn(name: string, isPython: boolean): boolean {
  if (/^__\w+__$/.test(name)) return true;
  if (!isPython) return SCRIPT_EXTRAS.has(name) || SCRIPT_ENVIRONMENTS.some((names) => Object.hasOwn(names, name));
  const [, stem = '', kind] = /^(.+)(Error|Warning)$/.exec(name) ?? [];
  return PYTHON.has(name) || (kind === 'Error' ? PYTHON_ERRORS : PYTHON_WARNINGS).has(stem);
}

/** Standard names that need an import, how they look in use, and what else could bring them in. */
const STANDARD: Record<string, { use: RegExp; brought: (name: string) => RegExp }> = {
  go: {
    use: /(?<![\w.])(fmt|errors|strings|strconv|bytes|os|io|time|sort|sync|math|context|regexp|reflect|filepath|json|http|slices|maps)\.[A-Z]/g,
    brought: (name) => new RegExp(String.raw`["/]${name}(/v\d+)?"|\b${name}(,| +[:"*\w[])`),
  },
  java: {
    use: /(?<![\w.])((?:Array|Linked)?List|(?:Hash|Tree|LinkedHash)?(?:Map|Set)|Arrays|Collections|Objects|Optional|Collectors|Pattern|IOException|BigDecimal|BigInteger|Locale)\b/g,
    brought: (name) => new RegExp(String.raw`import .*\.(${name}|\*);|\b(class|interface|enum|record) ${name}\b`),
  },
  rust: {
    use: /(?<![\w:])((?:Hash|BTree)(?:Map|Set)|VecDeque|Arc|Rc|RefCell|Mutex|PathBuf|Duration|Cow)\s*(?:<|::)/g,
    brought: (name) => new RegExp(String.raw`\buse [^;]*(\b${name}\b|\*)|\b(struct|enum|type) ${name}\b`),
  },
};

export function needsImport(language: string, code: string, fileText: string): string[] {
  const standard = STANDARD[language];
  return standard
    ? [...code.matchAll(standard.use)]
        .map(([, name = '']) => name)
        .filter((name) => !standard.brought(name).test(fileText))
    : [];
}
