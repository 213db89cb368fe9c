import { isCode, isPlaceholder, LIKELY_PLACES, SURE_PLACES } from './passwords';
import { ANY_SECRET } from './secret-patterns';

export const REDACTED = '[REDACTED]';
// A finding must be sure, and an export careful, so these go beyond the rule's patterns.
const LIKELY_SECRETS = [
  /\beyJ[\w-]{8,2000}\.eyJ[\w-]{8,}\.[\w-]*/g,
  /(?<=\b(?:Bearer|Basic|Authorization: token) )(?=[\w.~+/-]*[\d=])[\w.~+/=-]{16,}/g,
  // Unquoted, as in a shell, a URL or YAML. A call or an attribute is code.
  /(?<=(?:password|passwd|secret|token|(?:api|access|secret|private)[_-]?key)(?:=|: | = ))(?=[\w+/!@#%^*-]*\d)[\w+/!@#%^*-]{10,}=*(?![\w.([])/gi,
  /(?<=(?:password|passwd|secret|(?:api|access|secret|private)[_-]?key)["']? ?(?::=|[:=]) ?["'])[^"'\s{}<>$]{8,}(?=["'])/gi,
  // A hunk can begin in the middle of a key, with no BEGIN line in sight.
  /(?<=^[ +-]?[ \t]{0,40}["']?)(?=[A-Za-z\d+/]{0,63}[A-Z])(?=[A-Za-z\d+/]{0,63}[a-z])[A-Za-z\d/][A-Za-z\d+/]{62,76}={0,2}(?=(?:\\n)?["']?[ ,+]{0,3}\r?$)/gm,
];
const KEY_BLOCK =
  /(-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----)((?:(?!-----|\n@@|\ndiff )[^]){0,20000})(?=(-----END)?)/g;

// Every pattern here needs one of these, and most lines of code have none.
const MAY_HOLD_ONE =
  /pass|pw|secret|key|token|auth|identified|bearer|basic|curl|mysql|jdbc|:\/\/|@|:[\d*]|[\w+/-]{20}|eyJ/i;

/** Every line stays a line, and keeps its first mark, so a diff is still a diff. */
export function redact(text: string): string {
  if (!MAY_HOLD_ONE.test(text)) return text;
  const withoutKeys = text.replace(KEY_BLOCK, (_, begin: string, body: string, end?: string) => {
    const runs = end ? /(?<!\\)[A-Za-z\d/][A-Za-z\d+/=]*/g : /(?<!\\)[A-Za-z\d/][A-Za-z\d+/=]{39,}/g;
    return begin + body.replace(runs, REDACTED);
  });
  const withoutPasswords = [...SURE_PLACES, ...LIKELY_PLACES].reduce(
    (result, place) =>
      result.replace(place, (found, before: string, value: string) =>
        isPlaceholder(value) || (LIKELY_PLACES.includes(place) && isCode(value)) ? found : before + REDACTED,
      ),
    withoutKeys,
  );
  return [ANY_SECRET, ...LIKELY_SECRETS].reduce(
    (result, pattern) => result.replace(pattern, (found) => (found.startsWith('-----') ? found : REDACTED)),
    withoutPasswords,
  );
}
