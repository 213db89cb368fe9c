import { delimiter } from 'node:path';
import { runnerSettings } from './output/runner-settings';

const SECRET_NAME =
  /(^|_)(KEYS?|PASS|PAT|AUTH|CREDS|COOKIES?|DSN|JWT|WEBHOOK|BEARER)(_|$)|(API|ACCESS|PRIVATE)KEY|TOKEN(?!IZER)|SECRET|PASS(WORD|WD|PHRASE)|CREDENTIAL|AUTHORIZATION|ASKPASS|CONNECTION_?STRING|_PWD$/i;
// A password in a URL, a private key, or the prefix of a well-known provider's token.
const SECRET_VALUE =
  /:\/\/[^/\s:@]*:[^/\s@]+@|PRIVATE KEY-----|^(sk-|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|hf_|AKIA|AIza)[\w-]{12}/;
// These describe whatever started us. Passed on, they would lead tools back to the user's checkout or its build.
const INHERITED =
  /^(GIT_(?!AUTHOR_|COMMITTER_|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)$|EXEC_PATH$|SSL_)|npm_(package_|lifecycle_|config_local_prefix$)|VITEST|VSCODE_|ELECTRON_RUN_AS_NODE$|NODE_TEST_CONTEXT$|INIT_CWD$|PNPM_SCRIPT_SRC_DIR$|(OLD)?PWD$|CARGO_(BUILD_)?TARGET_DIR$|UV_PROJECT_ENVIRONMENT$|FORCE_COLOR$|PYTHONPYCACHEPREFIX$)/;
const SEARCH_PATHS = /^(PATH|PYTHONPATH|NODE_PATH|GOWORK)$/i;

/** The environment of a trial's commands. `relocate` turns a path in the user's checkout into that in the trial's. */
export function trialEnvironment(
  inherited: NodeJS.ProcessEnv,
  relocate: (path: string) => string,
): Record<string, string> {
  const env: Record<string, string> = {};
  for (const [name, value = ''] of Object.entries(inherited)) {
    if (SECRET_NAME.test(name) || SECRET_VALUE.test(value) || INHERITED.test(name)) continue;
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
