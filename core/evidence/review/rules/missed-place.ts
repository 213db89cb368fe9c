import type { EditRun, SourceEdit } from '../../../agreement/source-edit';
import type { Hit, Rule } from '../rule';

const placeOf = ({ path, scope }: EditRun): string => `${path} ${scope}`;

export const missedPlace: Rule = {
  name: 'missed-place',
  criterion: 'precision',
  severity: 'warning',
  summary: 'Most rivals fix a place that this one leaves. It is information where it edits other places altogether.',
  readsRivals: true,
  check({ edit, rivals, files }) {
    const [first] = edit.runs;
    const file = files.find(({ path }) => path === first?.path);
    if (!file || !edit.touchesSource || rivals.length < 2) return [];
    // An edit a few lines away is the same place, even if the patch text names its scope differently.
    const touches = ({ runs }: SourceEdit, place: EditRun): boolean =>
      runs.some(
        (run) =>
          run.path === place.path &&
          (run.scope === place.scope || Math.abs((run.oldLine ?? NaN) - (place.oldLine ?? NaN)) <= 10),
      );
    const places = new Map(
      rivals.flatMap(({ runs }) =>
        runs
          .slice(0, 20)
          .filter(({ scope }) => scope)
          .map((run) => [placeOf(run), run] as const),
      ),
    );
    const common = [...places.values()]
      .map((place) => ({ place, count: rivals.filter((rival) => touches(rival, place)).length }))
      .filter(({ count }) => count >= 2 && count * 3 >= rivals.length * 2);
    const isPartial = common.some(({ place }) => touches(edit, place));

    return common
      .filter(({ place }) => !touches(edit, place))
      .slice(0, 3)
      .map(({ place, count }): Hit => ({
        file,
        line: file.runs[0]?.line ?? 1,
        message: `${count} of ${rivals.length} rivals change \`${place.scope}\` in ${place.path}, and this one does not.`,
        evidence: (place.added[0] ?? place.removed[0])?.text,
        severity: isPartial ? 'warning' : 'info',
        related: [{ file: place.path, line: place.oldLine ?? 1, message: 'What the rivals change' }],
      }));
  },
};
