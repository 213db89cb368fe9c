import { isName } from '../../../agreement/code-lines';
import { tokensOf, type EditRun } from '../../../agreement/source-edit';
import { hasWord } from '../../../repo/words';
import type { Hit, Rule } from '../rule';

function namesIn({ added, removed, scope }: EditRun): string[] {
  return [...tokensOf([...added, ...removed]), ...scope.split('.')].filter(
    (token) => token.length > 3 && isName(token),
  );
}

export const distantEdit: Rule = {
  name: 'distant-edit',
  criterion: 'minimality',
  severity: 'warning',
  summary:
    'A file is edited that neither the issue, the rivals nor the rest of the patch points to. With fewer than two rivals it is information.',
  readsRivals: true,
  check({ edit, rivals, issue, source }) {
    if (issue.trim() === '' || source.length < 2) return [];
    const isNear = (run: EditRun): boolean =>
      rivals.some(({ runs }) => runs.some(({ path }) => path === run.path)) ||
      [run.path.replace(/^.*\/|\.\w+$/g, ''), ...run.scope.split('.')].some((name) => hasWord(issue, name));
    const near = new Set(edit.runs.filter(isNear).map(({ path }) => path));
    if (near.size === 0) return [];
    const shared = new Set(edit.runs.filter(({ path }) => near.has(path)).flatMap(namesIn));

    return source.flatMap((file): Hit[] => {
      const runs =
        near.has(file.path) || file.kind !== 'modify' ? [] : edit.runs.filter(({ path }) => path === file.path);
      const names = [...new Set(runs.flatMap(namesIn))];
      if (
        runs.length === 0 ||
        names.some((name) => shared.has(name) || (/_|[a-z][A-Z]/.test(name) && hasWord(issue, name)))
      )
        return [];
      const message = `Nothing in the issue${rivals.length ? ', the rivals' : ''} or the rest of the patch points to this file.`;
      return [
        {
          file,
          line: file.runs[0]?.line ?? 1,
          message,
          evidence: file.path,
          severity: rivals.length >= 2 ? 'warning' : 'info',
        },
      ];
    });
  },
};
