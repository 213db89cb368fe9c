import type { Hit, Rule } from '../rule';

const KINDS: [what: string, paths: RegExp][] = [
  [
    'a lock file',
    /\.lock(b|file)?$|(^|\/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go\.sum|packages\.lock\.json)$/,
  ],
  [
    'the dependencies or the build',
    /(^|\/)(package\.json|requirements[\w.-]*\.(txt|in)|pyproject\.toml|setup\.(py|cfg)|Pipfile|go\.mod|Cargo\.toml|pom\.xml|build\.gradle(\.kts)?|Gemfile|composer\.json)$|\.(csproj|gemspec)$/,
  ],
  [
    'continuous integration',
    /^\.(github\/(workflows|actions)|circleci|buildkite|ci)\/|(^|\/)(\.gitlab-ci\.yml|\.travis\.yml|Jenkinsfile|azure-pipelines\.yml)$/,
  ],
  ['a database migration', /(^|\/)(migrations?|migrate|alembic\/versions)\/(.*\/)?[Vv]?[\da-f]*\d[^/]*$/],
];

export const projectChange: Rule = {
  name: 'project-change',
  criterion: 'side-effects',
  severity: 'info',
  summary: 'Dependencies, a lock file, CI or a migration change.',
  check: ({ files }) =>
    files.flatMap((file): Hit[] => {
      const what =
        file.role === 'test' || file.role === 'scratch'
          ? undefined
          : KINDS.find(([, paths]) => paths.test(file.path))?.[0];
      const evidence = (file.added[0] ?? file.removed[0])?.text;
      return what ? [{ file, line: file.runs[0]?.line ?? 1, message: `This changes ${what}.`, evidence }] : [];
    }),
};
