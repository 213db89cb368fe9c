import { delimiter, isAbsolute } from 'node:path';
import { runnerSettings } from './runner-settings';

const SECRET_NAME =
  /(^|_)(KEYS?|PASS|PAT|AUTH|CREDS|COOKIES?|DSN|JWT|WEBHOOK|BEARER)(_|$)|(API|ACCESS|PRIVATE)KEY|TOKEN(?!IZER)|SECRET|PASS(WORD|WD|PHRASE)|CREDENTIAL|AUTHORIZATION|AUTHIDENT|ASKPASS|CONNECTION_?STRING|_PWD$/i;
const SECRET_VALUES = [
  // In a URL: a password, or a token in the place of the user's name.
  /:\/\/([^/\s:@]*:[^\s@]+|[^/\s:@]{16,})@|hooks\.slack\.com\/|\/api\/webhooks\//,
  // In a connection string or a query, as ODBC, JDBC, libpq, Azure and JSON spell it.
  /(^|[\s;?&,{]|-D)"?[\w.-]*(pass(word|wd)?|pwd|secret|token|(api|account|access|private)[_-]?key|sig(nature)?)"?\s*[=:]\s*[^\s;&]/i,
  // As Go's MySQL driver and Oracle spell it.
  /^[\w.-]+:[^\s@]+@(\w+\(|\/|[\w.-]+[:/]\d)|^(jdbc:oracle:\w+:)?\w+\/[^\s@/]+@(\/\/|[\w.-]+:\d)/,
  /PRIVATE KEY-----|^(sk-|[sr]k_live_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|hf_|npm_[A-Za-z\d]{24}|AKIA|AIza|eyJ)[\w-]{12}|^(Bearer|Basic) \S{8}/,
];
const SHORTEST_SECRET = 8;
// These describe whatever started us. Passed on, they would lead tools back to the user's checkout or its build.
const INHERITED =
  /^(GIT_(?!AUTHOR_|COMMITTER_|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)$|EXEC_PATH$|SSL_)|npm_(package_|lifecycle_|config_local_prefix$)|VITEST|VSCODE_|ELECTRON_RUN_AS_NODE$|NODE_TEST_CONTEXT$|INIT_CWD$|PNPM_SCRIPT_SRC_DIR$|(OLD)?PWD$|CARGO_(BUILD_)?TARGET_DIR$|UV_PROJECT_ENVIRONMENT$|FORCE_COLOR$|PYTHONPYCACHEPREFIX$)/;
const SEARCH_PATHS = /^(PATH|PYTHONPATH|NODE_PATH|GOWORK)$/i;

export function isSecret(name: string, value: string): boolean {
  return SECRET_NAME.test(name) || (!SEARCH_PATHS.test(name) && SECRET_VALUES.some((kind) => kind.test(value)));
}

/** The values that are withheld from commands, longest first. Paths and plain words among them are no secrets. */
export function withheldValues(inherited: NodeJS.ProcessEnv): string[] {
  return Object.entries(inherited)
    .flatMap(([name, value = '']) =>
      isSecret(name, value) ? [value, /:\/\/[^/:@]*:([^@]+)@/.exec(value)?.[1] ?? ''] : [],
    )
    .filter((value) => value.length >= SHORTEST_SECRET && !isAbsolute(value) && !/^[a-z]+$/.test(value))
    .sort((a, b) => b.length - a.length);
}

/** The environment of a trial's commands. `relocate` turns a path in the user's checkout into that in the trial's. */
export function trialEnvironment(
  inherited: NodeJS.ProcessEnv,
  relocate: (path: string) => string,
): Record<string, string> {
  const env: Record<string, string> = {};
  for (const [name, value = ''] of Object.entries(inherited)) {
    if (isSecret(name, value) || INHERITED.test(name)) continue;
    // Windows spells it "Path".
    if (SEARCH_PATHS.test(name)) env[name.toUpperCase()] = value.split(delimiter).map(relocate).join(delimiter);
    else env[name] = value;
  }
  return {
    ...env,
    // No watch mode, prompts or colour.
    CI: 'true',
    NO_COLOR: '1',
    ...runnerSettings(env),
    // Only the checkout's own environment may be installed into.
    PIP_REQUIRE_VIRTUALENV: '1',
  };
}

/** pnpm would take the copied packages for out of date, and install again. npm warns of these, so they stand apart. */
export const FOR_PNPM = { npm_config_verify_deps_before_run: 'false', pnpm_config_verify_deps_before_run: 'false' };
