import type { FilePatch } from './model';

export type FileRole = 'source' | 'test' | 'docs' | 'scratch' | 'generated' | 'config';

const LANGUAGES_BY_EXTENSION: Record<string, string> = {
  python: 'py pyi pyx pxd',
  javascript: 'js jsx mjs cjs vue svelte',
  typescript: 'ts tsx mts cts',
  go: 'go',
  java: 'java',
  rust: 'rs',
  'c/c++': 'c h cc cpp cxx hh hpp hxx',
  'c#': 'cs',
  ruby: 'rb',
  php: 'php',
  kotlin: 'kt kts',
  swift: 'swift',
  scala: 'scala',
  shell: 'sh bash',
};
export const LANGUAGE_NAMES = Object.keys(LANGUAGES_BY_EXTENSION);
const LANGUAGES = new Map(
  Object.entries(LANGUAGES_BY_EXTENSION).flatMap(([language, extensions]) =>
    extensions.split(' ').map((extension) => [extension, language]),
  ),
);

// A folder named `test` or `testing` inside a package is often shipped code, so only the usual places count.
const TEST_FOLDER =
  /(^|\/)(tests|__tests__|__snapshots__|__mocks__|testdata|e2e|src\/test)\/|^(test|testing|spec)\/|^packages\/[^/]+\/test\//;
const TEST_NAME =
  /(^|\/)(test_[^/]*|tests?\.(rs|js|ts)|tests\.py|conftest\.py)$|[._-](test|spec)s?\.\w+$|[a-z]Tests?\.(java|cs|kt|php)$/;
const DOCS = /^docs?\/|\.(md|mdx|rst|txt|adoc)$|(^|\/)(README|CHANGELOG|CHANGES|AUTHORS|NEWS|LICENSE)(\.\w{1,4})?$/;
const GENERATED =
  /(^|\/)(node_modules|__pycache__|\.?venv|site-packages|[^/]+\.egg-info)\/|(^|\/)(package-lock\.json|pnpm-lock\.yaml|go\.sum)$|\.(lock|orig|rej|bak|backup|log|pyc|snap|min\.js|map|patch|diff)$/;
const CONFIG = /\.(toml|cfg|ini|ya?ml|json|xml|gradle|properties|mod)$|(^|\/)(\.[^/]+|Dockerfile|Makefile|setup\.py)$/;
const SCRATCH_NAME = /(^|\/)(repro|debug_|verify_|demo_|scratch|tmp_|temp_)[^/]*(\/|$)|^test_[^/]*\//i;

export function extensionOf(path: string): string {
  return /\.([^./]+)$/.exec(path)?.[1]?.toLowerCase() ?? '';
}

export function languageOf(path: string): string | undefined {
  return LANGUAGES.get(extensionOf(path));
}

/** Languages that import each other count as one. */
export function familyOf(path: string): string | undefined {
  return languageOf(path)?.replace('typescript', 'javascript');
}

/** What a file is for, going by its path. New scripts in the root are what agents leave from trying things out. */
export function roleOf({ path, kind, binary }: Pick<FilePatch, 'path' | 'kind' | 'binary'>): FileRole {
  if (binary || GENERATED.test(path)) return 'generated';
  if (DOCS.test(path)) return 'docs';
  if (
    kind === 'add' &&
    (SCRATCH_NAME.test(path) || (!path.includes('/') && languageOf(path) && !path.endsWith('.go')))
  ) {
    return 'scratch';
  }
  if (TEST_FOLDER.test(path) || TEST_NAME.test(path)) return 'test';
  return CONFIG.test(path) ? 'config' : 'source';
}

const PASSED_OVER =
  /(^|\/)(_?vendor(ed)?|third[_-]?party|3rdparty|bower_components|dist|\.git|\.yarn)\/|(^|\/)\.env(\.|$)|\.(png|jpe?g|gif|ico|svg|webp|pdf|zip|gz|jar|mo|woff2?|ttf|wasm|onnx|min\.css)$/i;

/** Generated, vendored or binary: nobody looks for the cause of an issue there. */
export function isPassedOver(path: string): boolean {
  return roleOf({ path, kind: 'modify' }) === 'generated' || PASSED_OVER.test(path);
}
