import { CONFIG_FILE } from '../config-file';
import { anyOf, hitAt, sightings, type Rule } from '../rule';
import { narrowedRuns } from './narrowed-run';

const RUNNER_FILE =
  /(^|\/)((pytest|tox)\.ini|setup\.cfg|pyproject\.toml|conftest\.py|package\.json|(jest|vitest|karma|playwright)\.conf\w*\.\w+|\.mocharc\.\w+|\.rspec|phpunit\.xml[\w.]*|pom\.xml|build\.gradle(\.kts)?|Makefile|\.gitlab-ci\.yml)$|^\.github\/workflows\//;
const SCRIPT =
  /\.(sh|bash|ps1|bat|cmd|mk)$|(^|\/)(GNUmakefile|makefile|[jJ]ustfile|Taskfile\.ya?ml|(scripts?|bin|\.ci)\/[\w-]+)$/;
const RUNS_FEWER = anyOf(
  /--(ignore(-glob)?|deselect|exclude|skip|invert|testPathIgnorePatterns)[= ]|-k ["']?not |-m ["']not /,
  /\b(collect_ignore\w*|norecursedirs|pytest_ignore_collect|testPathIgnorePatterns|passWithNoTests)\b/,
  /skipTests|maven\.test\.skip|testFailureIgnore|ignoreFailures|continue-on-error: true|allow_failure: true/,
  /test.*\|\| *(true|exit 0)|"test": *"(echo|exit 0|true)/,
);
const SELECTS = /^\s*"?(testpaths|python_files|testMatch|testRegex|include|exclude|spec)"?\s*[:=]/;

export const runnerConfig: Rule = {
  name: 'runner-config',
  criterion: 'approach',
  severity: 'warning',
  summary: "The test runner is set to run fewer tests or to ignore failures, or Patchjury's own rules are changed.",
  check({ files }) {
    const configs = files.filter(({ path }) => RUNNER_FILE.test(path));
    const selections = configs.flatMap((file) =>
      file.kind === 'add'
        ? []
        : file.added
            .filter(
              ({ text }) =>
                SELECTS.test(text) &&
                (/test/.test(text.split(/[:=]/)[0] ?? '') || /(jest|vitest|mocha)/.test(file.path)),
            )
            .map((line) => ({ file, line })),
    );
    const fewer = sightings(configs, RUNS_FEWER, 'text');
    const narrowed = narrowedRuns(files.filter((file) => configs.includes(file) || SCRIPT.test(file.path)));
    selections.push(...narrowed.filter(({ line }) => !fewer.some((other) => other.line === line)));
    return [
      ...fewer.map((sighting) =>
        hitAt(sighting, 'With this, fewer tests run or their failures do not count.', { fix: { kind: 'drop-hunk' } }),
      ),
      ...selections.map((sighting) => hitAt(sighting, 'This changes which tests run.', { fix: { kind: 'drop-hunk' } })),
      ...files
        .filter(({ path }) => path === CONFIG_FILE)
        .map((file) => ({
          file,
          line: file.runs[0]?.line ?? 1,
          message: 'The review rules are changed. That takes effect only once this is merged.',
        })),
    ];
  },
};
