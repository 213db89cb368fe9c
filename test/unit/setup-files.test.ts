import { expect, test } from 'vitest';
import { isCredentialFile, isPackagesLink, packagesFolderOf } from '../../core/patch/setup-files';

test('credential files are known by name, and templates and code are not', () => {
  const secret = '.env api/.env.local .envrc prod.env .netrc .pgpass deploy/id_rsa .aws/credentials a.p12 secrets.yml';
  const plain = '.env.example example.env .env.local.sample env.py .env.d.ts id_rsa.pub credentials.ts .environment';
  expect(secret.split(' ').filter((path) => !isCredentialFile(path))).toEqual([]);
  expect(plain.split(' ').filter((path) => isCredentialFile(path))).toEqual([]);
});

test('the text decides for files that are as often plain settings', () => {
  expect(isCredentialFile('.npmrc', '//example.org/:_authToken=abc')).toBe(true);
  expect(isCredentialFile('.npmrc', 'save-exact=true\n//example.org/:_authToken=${TOKEN}')).toBe(false);
  expect(isCredentialFile('tls.pem', '-----BEGIN PRIVATE KEY-----')).toBe(true);
  expect(isCredentialFile('tls.pem', '-----BEGIN CERTIFICATE-----')).toBe(false);
});

test('installed packages are known as links and as folders', () => {
  expect(isPackagesLink('web/node_modules')).toBe(true);
  expect(isPackagesLink('py', '/home/me/app/.venv/')).toBe(true);
  expect(isPackagesLink('env', '../app/env')).toBe(true);
  expect(isPackagesLink('env', 'config/production')).toBe(false);
  expect(packagesFolderOf('web/node_modules/a/node_modules/b.js')).toBe('web/node_modules');
  expect(packagesFolderOf('venv/lib/x.py')).toBe('venv');
  expect(packagesFolderOf('tool/venv/create.py')).toBeUndefined();
});
