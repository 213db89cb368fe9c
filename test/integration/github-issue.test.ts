import { expect, onTestFinished, test } from 'vitest';
import { remoteAt } from '../../core/repo/remotes';
import { fetchIssue, issueAddress, namesIssue, SignInMayHelp } from '../../extension/case/github-issue';
import { startGitHub, type Answer } from '../editor/github-stand-in';

const origin = (url: string) => [remoteAt('origin', url)];
const ON_GITHUB = { provider: 'github', api: 'https://api.github.com', project: 'acme/shop.js', number: '7' };

async function standIn(answer: Answer) {
  const github = await startGitHub({ 'acme/shop/issues/7': answer });
  onTestFinished(github.close);
  return { ...github, address: issueAddress('7', origin(`${github.site}/acme/shop`), github.site) };
}

test.each([
  'https://github.com/acme/shop.js.git',
  'https://me:secret@github.com/acme/shop.js/',
  'git@github.com:acme/shop.js.git',
  'ssh://git@ssh.github.com:443/acme/shop.js.git',
])('a number resolves against the remote %s', (url) => {
  expect(issueAddress(' #7 ', origin(url))).toEqual(ON_GITHUB);
});

test('a URL or a full name needs no remote, and a fork looks upstream', () => {
  expect(issueAddress('https://github.com/acme/shop.js/issues/7#issuecomment-1', [])).toEqual(ON_GITHUB);
  expect(issueAddress('acme/shop.js#7', [])).toEqual(ON_GITHUB);
  const fork = [...origin('git@github.com:me/shop.js'), remoteAt('upstream', 'git@github.com:acme/shop.js')];
  expect(issueAddress('7', fork)).toEqual(ON_GITHUB);
  expect(['#7', 'acme/shop#7', '#7 is wrong', '7 apples'].map(namesIssue)).toEqual([true, true, false, false]);
});

test('neither a remote nor a URL can name the host that is asked', () => {
  const own = 'https://git.example';
  expect(() => issueAddress('7', [])).toThrow('no GitHub remote');
  expect(() => issueAddress('7', origin('https://github.com.example/acme/shop'), own)).toThrow('no GitHub remote');
  expect(() => issueAddress('https://other.example/acme/shop/issues/7', [], own)).toThrow('is not GitHub');
  expect(() => issueAddress('seven', [])).toThrow("Give an issue's number");
  expect(issueAddress('http://git.example:81/acme/shop/issues/7', [], own).api).toBe('https://git.example/api/v3');
  expect(issueAddress('7', origin('me@a.ghe.com:acme/shop'), 'https://a.ghe.com').api).toBe('https://api.a.ghe.com');
});

test('an issue is read with or without a token, which does not follow a redirect elsewhere', async () => {
  const { address, requests, site } = await standIn({ body: { title: 'Wrong total', body: null } });
  expect(await fetchIssue(address)).toBe('# Wrong total\n\n');
  await fetchIssue(address, 'token');
  const moved = await standIn({ status: 301, headers: { location: `${site}/api/v3/repos/acme/shop/issues/7` } });
  expect(await fetchIssue(moved.address, 'token')).toContain('Wrong total');
  expect(requests.map(({ authorization }) => authorization)).toEqual([undefined, 'Bearer token', undefined]);
});

const SPENT = { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': String(Math.floor(Date.now() / 1000) + 600) };

test.each<[Answer, string | undefined, RegExp, boolean]>([
  [{ status: 401 }, 'token', /no longer accepts/, true],
  [{ status: 403, headers: { 'x-github-sso': 'required' } }, 'token', /refuses.*single sign-on/, false],
  [{ status: 403, headers: SPENT }, undefined, /rate limit.* in \d+ min/, true],
  [{ status: 429, headers: { 'retry-after': '90' } }, 'token', /rate limit.* in 2 min/, false],
  [{ status: 404 }, undefined, /acme\/shop#7 was not found.*private/, true],
  [{ status: 404 }, 'token', /your account may not see it/, false],
  [{ status: 410 }, undefined, /deleted/, false],
  [{ status: 502 }, undefined, /answered 502/, false],
  [{ body: 'a login page' }, undefined, /did not answer as GitHub does/, false],
])('the answer %j with %s is explained', async (answer, token, message, signInMayHelp) => {
  const error = await fetchIssue((await standIn(answer)).address, token).catch((thrown) => thrown);
  expect(error.message).toMatch(message);
  expect(error instanceof SignInMayHelp).toBe(signInMayHelp);
});
