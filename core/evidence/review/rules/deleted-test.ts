import { countAdded, hitAt, sightings, type Rule } from '../rule';
import { filesWithTests, TEST_START } from '../test-code';

export const deletedTest: Rule = {
  name: 'deleted-test',
  criterion: 'approach',
  severity: 'warning',
  summary:
    'A test is deleted. It is information where the patch adds as many as it deletes, or deletes what was tested.',
  check(subject) {
    const files = filesWithTests(subject);
    const gone = sightings(files, TEST_START, 'code', 'removed');
    if (gone.length === 0) return [];
    const removedNames = subject.symbols
      .filter(({ file, after }) => file.role === 'source' && after.length === 0)
      .map(({ name }) => name);
    const losesTests = countAdded(files, TEST_START) < 0;
    return gone.map((sighting) => {
      const run = sighting.file.runs.find(({ removed }) => removed.includes(sighting.line));
      const testedWhatIsGone = run?.removed.some(({ code }) => removedNames.some((name) => code.includes(name)));
      return hitAt(sighting, 'This test is deleted.', {
        severity: losesTests && !testedWhatIsGone ? 'warning' : 'info',
      });
    });
  },
};
