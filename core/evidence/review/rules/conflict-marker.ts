import { hitAt, sightings, type Rule } from '../rule';

export const conflictMarker: Rule = {
  name: 'conflict-marker',
  criterion: 'precision',
  severity: 'error',
  summary: 'A merge conflict or SEARCH/REPLACE marker is left in a file.',
  check({ files, code }) {
    const isFixture = (file: (typeof files)[number]): boolean => file.role === 'test' && !code.includes(file);
    // A row of equals signs alone also underlines a heading, so outside code it is not enough.
    const found = [...sightings(files, /^(<{7}|>{7})( \S|$)/, 'text'), ...sightings(code, /^={7}\s*$/)];
    return found
      .filter(({ file }, index) => !isFixture(file) && found.findIndex((other) => other.file === file) === index)
      .map((sighting) => hitAt(sighting, 'A conflict marker is left in the file.'));
  },
};
