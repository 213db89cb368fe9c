import { parse, printParseErrorCode, type ParseError } from 'jsonc-parser';
import type { Grammar } from '../../../repo/grammars';
import type { SyntaxFault, SyntaxReader } from '../../../repo/syntax';
import { LinedText, type SyntaxTree } from '../../../repo/syntax-tree';
import { mayNotCompile } from './python-doubts';
import { faultsByToolchain } from './toolchains';

/** A file on one side of a patch. */
export interface Side {
  source: LinedText;
  /** Absent where there is no grammar, or the file could not be parsed. */
  tree?: SyntaxTree;
}

/** With neither, nothing speaks against the file. */
export interface SyntaxVerdict {
  /** The first that the change brings in. */
  fault?: SyntaxFault & { wasSound: boolean };
  /** The grammar stumbles at this line, and no parser that knows the language was at hand. */
  doubtAt?: number;
}

const JSON_FILE = /\.(jsonc?|ipynb)$/i;
const ALLOWS_COMMENTS =
  /\.jsonc$|(^|\/)\.[^/]+\/|(^|\/)(\.[^/]+|([tj]sconfig|api-extractor|biome|deno|devcontainer|language-configuration|nx|rush|tslint|turbo|typedoc|appsettings|launchSettings)[^/]*)\.json$/i;
const SHIPPED: readonly Grammar[] = ['python', 'javascript', 'typescript', 'tsx'];

/** Only a parser that knows the language may call code broken. The grammars are quick, and say when to ask one. */
export async function syntaxVerdict(
  path: string,
  before: Side | undefined,
  after: Side,
  syntax: SyntaxReader,
): Promise<SyntaxVerdict> {
  const { tree } = after;
  const isJson = JSON_FILE.test(path);
  const isSuspect = tree && (tree.errorLine !== undefined || (tree.grammar === 'python' && mayNotCompile(tree)));
  if (!isJson && !isSuspect) return {};
  const faultsOf = async ({ text }: LinedText): Promise<SyntaxFault[] | undefined> => {
    if (!tree) return jsonFaults(text, ALLOWS_COMMENTS.test(path));
    if (!SHIPPED.includes(tree.grammar)) return faultsByToolchain(tree.grammar, text);
    // Flow's types are not quite TypeScript's.
    return /@flow\b/.test(text.slice(0, 2000)) ? undefined : syntax.faultsOf({ grammar: tree.grammar, path, text });
  };

  const now = await faultsOf(after.source);
  if (!now) {
    // Valid C and C++ often parse with errors, because of the preprocessor.
    const isNews = tree?.grammar !== 'cpp' && before?.tree?.errorLine === undefined;
    return { doubtAt: isNews ? tree?.errorLine : undefined };
  }
  const then = now.length > 0 && before ? await faultsOf(before.source) : [];
  if (!then || now.length <= then.length) return {};
  const fault = now.find(({ message }) => !then.some((old) => old.message === message)) ?? now[0];
  return { fault: fault && { ...fault, wasSound: then.length === 0 } };
}

function jsonFaults(text: string, allowsComments: boolean): SyntaxFault[] {
  const errors: ParseError[] = [];
  const options = { disallowComments: !allowsComments, allowTrailingComma: allowsComments, allowEmptyContent: true };
  parse(text, errors, options);
  const source = new LinedText(text);
  // One slip sets off many errors, and only whether there is any can be compared.
  return errors.slice(0, 1).map(({ error, offset }) => ({
    line: source.lineAt(offset),
    message: printParseErrorCode(error).replace(/\B[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`),
  }));
}
