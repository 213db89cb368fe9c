const TOKENS = [
  /\b(AKIA|ASIA)[A-Z0-9]{16}\b|\bgh[pousr]_[A-Za-z0-9]{36,}|\bgithub_pat_\w{40,}|\bglpat-[\w-]{20,}|\bnpm_[A-Za-z0-9]{36}|\bhf_[A-Za-z0-9]{30,}/,
  /\bsk-(ant-|proj-)[\w-]{30,}|\bsk-[A-Za-z0-9]{32,}|\b[sr]k_live_\w{20,}|\bxox[abprs]-[\w-]{20,}|\bAIza[\w-]{35}/,
  /-----BEGIN (\w+ )?PRIVATE KEY-----/,
];

/** A key or token of a known provider. */
export const TOKEN = new RegExp(TOKENS.map(({ source }) => source).join('|'));
/** A literal that is given to a password's name, or stands as one in a URL. */
export const ASSIGNED =
  /(?<=(?:password|passwd|secret|api_?key|(?:auth|access)_?(?:token|key)|secret_?key|token)["']? ?(?::=|[:=]) ?["'])(?=[^"'\s]*\d)(?=[^"'\s]*[a-z])[^"'\s{}<>$]{10,}(?=["'])|(?<=:\/\/\w{1,40}:)(?=[^@]*\d)[^\s@/${}]{8,}(?=@)/i;
export const ANY_SECRET = new RegExp(`${TOKEN.source}|${ASSIGNED.source}`, 'gi');
