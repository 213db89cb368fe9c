/** The variables to lay over `env`, so that runners name every test and never answer from a cache. */
export function runnerSettings(env: Record<string, string>): Record<string, string> {
  return {
    PYTEST_ADDOPTS: `${env.PYTEST_ADDOPTS ?? ''} -vv -rfEp`.trim(),
    GOFLAGS: `${env.GOFLAGS ?? ''} -v -count=1`.trim(),
  };
}
