import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import type { CompilerHost, SourceFile } from 'typescript';
import { ts } from '../../repo/typescript-sdk';
import { assetPath } from '../../support/assets';
import { serve } from '../../support/thread';
import type { TypeFault, TypesRequest } from './program';

const LIBRARY = /^\/lib\.[\w.]+\.d\.ts$/;
const MOST_KEPT = 3000;
/** Rivals share every file that they leave alone. */
const parsed = new Map<string, SourceFile>();

/** The compiler sees only the texts that it is given. It reads no settings of the project, and so loads no plugin. */
function faultsIn({ files, checked, isStrict }: TypesRequest): TypeFault[] {
  const textOf = (name: string): string | undefined =>
    LIBRARY.test(name) ? readFileSync(assetPath('dist', 'typescript', basename(name)), 'utf8') : files.get(name.slice(1))?.text;
  const host: CompilerHost = {
    getSourceFile(name) {
      const text = textOf(name);
      if (text === undefined) return undefined;
      if (parsed.size > MOST_KEPT) parsed.clear();
      if (parsed.get(name)?.text !== text) parsed.set(name, ts.createSourceFile(name, text, ts.ScriptTarget.Latest));
      return parsed.get(name);
    },
    resolveModuleNameLiterals: (literals, importer) =>
      literals.map(({ text }) => {
        const path = files.get(importer.slice(1))?.imports.get(text);
        const extension = /\.(d\.)?\w+$/.exec(path ?? '')?.[0] ?? '';
        return { resolvedModule: path === undefined ? undefined : { resolvedFileName: `/${path}`, extension } };
      }),
    fileExists: (name) => files.has(name.slice(1)),
    readFile: (name) => files.get(name.slice(1))?.text,
    getDefaultLibFileName: () => '/lib.esnext.d.ts',
    getCurrentDirectory: () => '/',
    getCanonicalFileName: (name) => name,
    useCaseSensitiveFileNames: () => true,
    getNewLine: () => '\n',
    writeFile: () => undefined,
  };
  const options = {
    ...{ strict: isStrict, noImplicitAny: false, allowJs: true, noEmit: true, skipLibCheck: true, types: [] },
    ...{ target: ts.ScriptTarget.ESNext, module: ts.ModuleKind.Preserve, jsx: ts.JsxEmit.Preserve },
    allowImportingTsExtensions: true,
  };
  const program = ts.createProgram(checked.map((path) => `/${path}`), options, host);
  return checked.flatMap((path) => {
    const file = program.getSourceFile(`/${path}`);
    return (file ? program.getSemanticDiagnostics(file) : []).map(({ start = 0, code, messageText }) => ({
      path,
      line: (file?.getLineAndCharacterOfPosition(start).line ?? 0) + 1,
      key: `${path} ${start} ${code}`,
      message: ts.flattenDiagnosticMessageText(messageText, '\n').split('\n')[0] ?? '',
    }));
  });
}

serve((request: TypesRequest) => Promise.resolve(faultsIn(request)));
