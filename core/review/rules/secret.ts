import { anyOf, hitAt, sightings, type Rule } from '../rule';

const TOKEN = anyOf(
  /\b(AKIA|ASIA)[A-Z0-9]{16}\b|\bgh[pousr]_[A-Za-z0-9]{36,}|\bgithub_pat_\w{40,}|\bglpat-[\w-]{20,}|\bnpm_[A-Za-z0-9]{36}|\bhf_[A-Za-z0-9]{30,}/,
  /\bsk-(ant-|proj-)[\w-]{30,}|\bsk-[A-Za-z0-9]{32,}|\b[sr]k_live_\w{20,}|\bxox[abprs]-[\w-]{20,}|\bAIza[\w-]{35}/,
  /-----BEGIN (\w+ )?PRIVATE KEY-----/,
);
const ASSIGNED =
  /(?<=(?:password|passwd|secret|api_?key|(?:auth|access)_?(?:token|key)|secret_?key|token)["']? ?(?::=|[:=]) ?["'])(?=[^"'\s]*\d)(?=[^"'\s]*[a-z])[^"'\s{}<>$]{10,}(?=["'])|(?<=:\/\/\w{1,40}:)(?=[^@]*\d)[^\s@/${}]{8,}(?=@)/i;
const SAMPLE = /example|sample|dummy|fake|placeholder|changeme|your[_-]|xxxx|test/i;

export const ANY_SECRET = new RegExp(`${TOKEN.source}|${ASSIGNED.source}`, 'gi');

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
