const OPENS_SO =
  /^\W*((refactor\w*|clean[- ]?up|tidy|speed[- ]?up|optimi[sz]e|dedup\w*|simplify (the|a|how))\b|(perf|performance|chore|style|nfc)[:(])/i;
const SAYS_SO =
  /\b(no (functional|behaviou?r(al)?) changes?|(does not|doesn't|without) chang\w+ (the |any )?behaviou?r|pure refactor\w*)/i;

/** Whether a change's own description says that it leaves behaviour as it is. */
export function claimsNoChange(description: string): boolean {
  const [title = ''] = description.trim().split('\n', 1);
  const alsoFixes = /\b(fix\w*|bug|wrong|fails?|errors?\b(?! handling)(?=.*\bwhen)|support|allow|broken)\b/i.test(
    title,
  );
  return (OPENS_SO.test(title) && !alsoFixes) || SAYS_SO.test(description.slice(0, 1000));
}
