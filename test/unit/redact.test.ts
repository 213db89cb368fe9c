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
  '+DB_PASS=§',
  'docker run -e MYSQL_PWD=§ shop',
  'export PGPASSWORD="§"',
  "SMTP_PASS='§'",
  '      POSTGRES_PASSWORD: §',
  'spring.datasource.password=§',
  '+machine api.example.org login bob password §',
  '+machine shop\n+  login bob\n+  password §\n',
  '    3 +db:5432:app:bob:§',
  '*:*:*:bob:§\r\n',
  'Server=db;User Id=bob;Password=§;Encrypt=true',
  'DRIVER=x;UID=bob;PWD=§',
  'AccountName=shop;AccountKey=§;',
  'jdbc:mysql://db/shop?user=bob&password=§&ssl=true',
  'host=db user=bob password=§ dbname=shop',
  'bob:§@tcp(db:3306)/shop',
  'redis://:§@cache:6379',
  'postgres://bob:§@${host}/shop',
  'mysql -u root -p§ shop',
  'curl -s -u bob:§ localhost',
  "CREATE USER bob IDENTIFIED BY '§';",
  '<password>§</password>',
  '//registry.example.org/:_authToken=§',
  "auth: { user: 'bob', pass: '§' }",
  'db_pass = "§"',
])('redacts any password in %j', (template) => {
  for (const password of ['sesame', 'Tr0ub4dor!', 'p@$$w0rd', 'open.sesame']) {
    const text = template.replace('§', () => password);
    expect(redact(text)).toBe(template.replace('§', '[REDACTED]'));
  }
});

it.each([
  'DB_PASS=$DB_PASS',
  'DB_PASSWORD="${SECRET}"',
  'DB_PASS=os.environ["DB_PASS"]',
  'connect(host=host, PASSWORD=given, user=user)',
  'connect(user=user, password=password)',
  'FIRST_PASS=1 BYPASS=always PWD=/tmp/shop',
  'first_pass = "inlining"',
  'password: string',
  '\tmachine string\n\tlogin string\n\tpassword string',
  'password = password1',
  'self.password=hashed',
  'DB_PASSWORD: process.env.DB_PASSWORD',
  'Enter your login and password here. The default password is empty.',
  'postgres://${user}:${password}@db/shop',
  'fe80:0000:abcd:0000:0000:0000:0000:0001',
  'token = make_token_v2(user)',
  'password = request.form["password"]',
  'secret = self.secret_v2_value',
  'https://example.com:8080/users/@me',
  `if line == "${mark('BEGIN')}":\n    return parse(line)`,
  `    "${'0123456789abcdef'.repeat(4)}",`,
])('leaves %j', (text) => {
  expect(redact(text)).toBe(text);
});
