// Passwords have no shape of their own, so they are found by where they stand. Each pattern's first group is what comes
// before the password, and its second is the password.

const pattern = (flags: string, ...parts: string[]): RegExp => new RegExp(parts.join(''), `gm${flags}`);
const { raw } = String;

/** The start of a line, also in a diff or a numbered listing. */
const LINE = raw`^[ \t]{0,40}(?:\d{1,6}[ \t]{1,4})?[+-]?[ \t]{0,40}`;
const END = raw`(?=[ \t]{0,40}(?:[ \t]#.*)?\r?$)`;
const OWNER = 'db|database|my_?sql|pg|postgres|mongo|redis|smtp|e?mail|admin|user|root|ftp|proxy|auth|ssh|key|store';
const PASSWORD = raw`(?:pass(?:word|wd|phrase)|(?:${OWNER})[_.-]?(?:pass|pwd?)|(?<![\w.-])pass)`;
const VARIABLE = raw`\b(?:[A-Z\d_]{0,60}(?:PASS(?:WORD|WD|PHRASE)|SECRET|(?:API|ACCESS|SECRET|PRIVATE|APP|MASTER|ENCRYPTION|SIGNING)_?KEY|SECRET_KEY_BASE)|[A-Z\d_]{1,60}_(?:PASS|PWD?|TOKEN)|(?:DB|PG)PASS)`;

/** Where nothing but a password can stand. */
export const SURE_PLACES = [
  // .netrc, on one line or several
  pattern(
    '',
    raw`(\b(?:machine[ \t]+[\w-]+[.\d][\w.-]*|(?:machine[ \t]+\S+|default)(?=\s[\s\d+-]{0,60}login\s))`,
    raw`(?:\s[\s\d+-]{0,60}(?:login|account|port)[ \t]+\S+){0,3}\s[\s\d+-]{0,60}password[ \t]+)("[^"\n]*"|\S+)`,
  ),
  // .pgpass
  pattern(
    '',
    raw`(${LINE}[\w.*/-]{1,255}:(?:\d{4,5}|\*):(?![\da-f]{1,4}:)[\w.*-]{1,64}:[\w.*@-]{1,64}:)(\S.*?)(?=\r?$)`,
  ),
  // URLs, whose passwords are not always escaped, and the like of Go's MySQL driver and of Oracle
  pattern('', raw`(:\/\/[\w.%+@-]{0,64}:)(?!\d+[/?#,"'])([^\s/{}"']{3,200})(?=@)`),
  pattern('', raw`(\b[\w.-]{1,64}:)([^\s:/{}"']{3,200})(?=@(?:tcp|unix)\()`),
  pattern('', raw`(\bjdbc:oracle:\w+:\w+\/)([^\s@]{3,200})(?=@)`),
  // Connection strings of ADO.NET, ODBC, JDBC, Azure and libpq
  pattern(
    'i',
    raw`((?:\b(?:server|host|data source|database|user id|uid|username|accountname|endpoint)=[^\n;]{1,200};(?:[\w ]{1,40}=[^\n;]{0,200};){0,8} ?)(?:password|pwd|accountkey|sharedaccesskey)=)([^\s;"'][^\n;"']{0,200})`,
  ),
  pattern('i', raw`([?&](?:password|passwd|pwd)=)([^\s&"'#]{1,200})`),
  pattern('', raw`(\b(?:host|user|dbname|port)=[\w.-]{1,200} password=)([^\s"']{1,200})`),
  // SQL, XML, .npmrc and command lines
  pattern('', raw`(\b(?:IDENTIFIED BY|PASSWORD) ')([^'\n]{3,200})(?=')`),
  pattern('i', raw`(<pass(?:word|phrase)>)([^<\n]{3,200})(?=<\/)`),
  pattern('', raw`((?:${LINE}|\/:)_(?:authToken|auth|password)="?)([^\s"]{3,2000})`),
  pattern(
    '',
    raw`(--password=|\bsshpass -p ?|\bmysql(?:dump)? [^\n]{0,200}?(?<= )-p|\bcurl [^\n]{0,200}?(?<= )(?:-u|--user) ["']?[\w.@-]{1,64}:)([^\s"']{3,200})`,
  ),
  // The environment
  pattern('', raw`(${VARIABLE}=["'])((?<=")[^"\n]{3,200}(?=")|(?<=')[^'\n]{3,200}(?='))`),
];

/** Where code may stand too. */
export const LIKELY_PLACES = [
  pattern('', raw`(${VARIABLE}=)(?![="'])(\S{3,500})`),
  pattern('', raw`(${LINE}${VARIABLE}: )([^\s"']{3,200})${END}`),
  // Properties files
  pattern(
    'i',
    raw`(${LINE}(?!self\.|this\.)(?:[\w-]{1,40}\.){1,8}(?:password|passwd|pass|secret)=)([^\s"']{3,200})${END}`,
  ),
  // YAML and INI. A plain word there may be a variable or a type, so it takes a digit or a sign.
  pattern('i', raw`(${LINE}[\w.-]{0,60}?${PASSWORD}(?:=|: | = ))(?=\S{0,200}[\d!@#%^])([^\s"']{6,200})${END}`),
  pattern('i', raw`(${PASSWORD}["']? ?(?::=|=>|[:=]) ?["'])([^\s"']{6,200})(?=["'])`),
];

/** A reference to a password, or a stand-in for one. */
export function isPlaceholder(value: string): boolean {
  return /^(\$[{(]|\$\w+\W{0,3}$|[{<]|%[s(]|%\w+%|\[REDACTED|\*+$|\.\.\.|(true|false|null|none|string)\W*$)/i.test(
    value,
  );
}

const CALL_OR_ARGUMENT = /^(?:!?[A-Za-z_][\w.]*(?:[([]|[,;)]+$)|[[(`]|\d{1,4}\W*$)/;
const ATTRIBUTE = /^(?:self|this|process|os|env|args|options|config|settings|request|req)\.[\w.]+!?$/;
const NAMED_AFTER_ONE = /^(?:\w+[._])*(?:[a-z]+(?=[A-Z]))?(?:[Pp]ass(?:word|wd)?|PASS(?:WORD)?|pwd?)(?:_[a-z_]+)?\d?$/;
const TYPE = /^(?:str(?:ing)?|bytes|number|boolean|required|optional|Uint8Array|SecretStr)$/;

export function isCode(value: string): boolean {
  return [CALL_OR_ARGUMENT, ATTRIBUTE, NAMED_AFTER_ONE, TYPE].some((kind) => kind.test(value));
}
