import { ANY_SECRET, ASSIGNED, TOKEN } from '../../../support/secret-patterns';
import { hitAt, sightings, type Rule } from '../rule';

const SAMPLE = /example|sample|dummy|fake|placeholder|changeme|your[_-]|xxxx|test/i;

/** Findings end up in logs and pull requests, so they must not repeat what they warn of. */
export function withoutSecrets(text: string): string {
  return text.replace(ANY_SECRET, (found) => (found.startsWith('-') ? found : `${found.slice(0, 4)}…`));
}

export const secret: Rule = {
  name: 'secret',
  criterion: 'side-effects',
  severity: 'error',
  summary: 'A key or token of a known kind is added. Any other literal password outside tests and docs is a warning.',
  check({ files }) {
    const tokens = sightings(files, TOKEN, 'text').filter(({ match }) => !SAMPLE.test(match));
    const shipped = files.filter(({ role }) => role === 'source' || role === 'config');
    const assigned = sightings(shipped, ASSIGNED, 'text').filter(
      ({ match, line }) => !SAMPLE.test(match) && !TOKEN.test(line.text),
    );
    return [
      ...tokens.map((sighting) =>
        hitAt(sighting, 'This looks like a real key or token. Revoke it and keep it out of the repository.', {
          severity: sighting.file.role === 'test' ? 'warning' : 'error',
        }),
      ),
      ...assigned.map((sighting) =>
        hitAt(sighting, 'A password or key is written into the code.', { severity: 'warning' }),
      ),
    ];
  },
};
