import { expect, it } from 'vitest';
import { redact } from '../../core/support/redact';

const BODY = 'MIIEvQIBADANBgkqhkiG9w0BAQEFAASC'.repeat(2);
const mark = (word: string) => `-----${word} RSA PRIVATE KEY-----`;

it.each([
  [`key = "AKIA${'Q7'.repeat(8)}"`, 'key = "[REDACTED]"'],
  ['+password = "correct-horse"', '+password = "[REDACTED]"'],
  ['export DB_PASSWORD=hunter2hunter2', 'export DB_PASSWORD=[REDACTED]'],
  ['postgres://shop:sesame@db/shop', 'postgres://shop:[REDACTED]@db/shop'],
  [`Authorization: Bearer ${'a1'.repeat(12)}`, 'Authorization: Bearer [REDACTED]'],
  [
    `+${mark('BEGIN')}\n+${BODY}\n+Zm9v==\n+${mark('END')}\n`,
    `+${mark('BEGIN')}\n+[REDACTED]\n+[REDACTED]\n+${mark('END')}\n`,
  ],
  [
    `"${mark('BEGIN')}\\n${BODY}\\nZm9v\\n${mark('END')}"`,
    `"${mark('BEGIN')}\\n[REDACTED]\\n[REDACTED]\\n${mark('END')}"`,
  ],
  [`@@ -3,2 +3,1 @@\n ${BODY}\n-${BODY}\n`, '@@ -3,2 +3,1 @@\n [REDACTED]\n-[REDACTED]\n'],
])('redacts %j', (text, expected) => {
  expect(redact(text)).toBe(expected);
});

it.each([
  'token = make_token_v2(user)',
  'password = request.form["password"]',
  'secret = self.secret_v2_value',
  'https://example.com:8080/users/@me',
  `if line == "${mark('BEGIN')}":\n    return parse(line)`,
  `    "${'0123456789abcdef'.repeat(4)}",`,
])('leaves %j', (text) => {
  expect(redact(text)).toBe(text);
});
