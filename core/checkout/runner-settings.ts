/** The variables to lay over `env`, so that runners name every test and never answer from a cache. */
export function runnerSettings(env: Record<string, string>): Record<string, string> {
  const adding = (name: string, words: string): Record<string, string> => ({
    [name]: `${env[name] ?? ''} ${words}`.trim(),
  });
  return {
    ...adding('PYTEST_ADDOPTS', '-vv -rfEp'),
    ...adding('GOFLAGS', '-v -count=1'),
    ...adding('GRADLE_OPTS', '-Dorg.gradle.caching=false -Dorg.gradle.continue=true'),
    ...adding('MAVEN_OPTS', '-Dmaven.build.cache.enabled=false'),
    NEXTEST_STATUS_LEVEL: 'skip',
    TURBO_FORCE: 'true',
    NX_SKIP_NX_CACHE: 'true',
    NX_DEFAULT_OUTPUT_STYLE: 'static',
  };
}
