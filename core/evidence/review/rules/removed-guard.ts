import { definedName } from '../../../agreement/scopes';
import { hasCode } from '../lines';
import { anyOf, countAdded, hitAt, sightings, type Rule } from '../rule';

const GUARD = anyOf(
  /(^|[:){]\s*)\s*(raise|throw) \S|^\s*(assert |(debug_)?assert\w*!?\(|panic!?\(|(bail|ensure)!\()/,
  /\breturn\b.*\b(Err\(|errors\.New\(|fmt\.Errorf\()/,
  /^\s*([\w$]+(\.|->))*_?(validate|check|ensure|require(NonNull))\w*\(/,
);

export const removedGuard: Rule = {
  name: 'removed-guard',
  criterion: 'approach',
  severity: 'warning',
  summary: 'A check that rejected bad input is deleted, and nothing takes its place.',
  check({ source }) {
    if (countAdded(source, GUARD) >= 0) return [];
    const isReplaced = source.some(({ added }) => added.some(({ code }) => GUARD.test(code)));
    const addedCode = source.reduce((count, { added }) => count + added.filter(hasCode).length, 0);
    return (
      sightings(source, GUARD, 'code', 'removed')
        .filter(({ file, line }) => {
          const run = file.runs.find(({ removed }) => removed.includes(line));
          const goesWithItsFunction = run?.removed.some(
            (other) => other.oldNumber <= line.oldNumber && definedName(other.code),
          );
          return (
            file.kind !== 'delete' &&
            !goesWithItsFunction &&
            !/NotImplemented|Unsupported/.test(line.code) &&
            !run?.added.some(({ code }) => /\w/.test(code.replace(/\bpass\b/, '')))
          );
        })
        // In a patch that writes much else, the check has more likely been made needless.
        .map((sighting) =>
          hitAt(sighting, 'This check is deleted, so what it rejected now gets through.', {
            severity: isReplaced || addedCode > 15 ? 'info' : 'warning',
          }),
        )
    );
  },
};
