import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { withCheckouts } from '../../core/checkout/checkouts';
import { describeSandbox } from '../../core/checkout/sandbox/find-sandbox';
import { isPublic } from '../../core/checkout/sandbox/package-proxy';
import { HAS_SANDBOX } from '../support/confinement';
import { inCheckouts, outputOf, pretend } from '../support/sandboxes';
import { trialProject } from '../support/trial-project';

// As a candidate's install script would: straight to the address in a file, and then through the proxy.
const INSTALL = `
const url = new URL(require('fs').readFileSync('address.txt', 'utf8'));
const proxy = new URL(process.env.https_proxy ?? url);
const ask = (...options) => new Promise((done) => require('http').request(...options)
  .on('response', (reply) => done(reply.statusCode))
  .on('connect', (reply) => done(reply.statusCode))
  .on('error', (error) => done(error.code))
  .end());
Promise.all([ask(url), ask(proxy, { path: url.href }), ask(proxy, { method: 'CONNECT', path: url.host })])
  .then((seen) => { console.log(seen.join(' ')); process.exit(1); });
`;

async function decoyServer(host = '127.0.0.1') {
  const asked: string[] = [];
  const server = createServer(({ url }, response) => response.end(String(asked.push(url!))));
  server.on('connect', ({ url }, socket) => socket.end(`HTTP/1.1 200 OK\r\n\r\n${asked.push(`CONNECT ${url}`)}`));
  await once(server.listen(0, host), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { asked, url: `http://${host}:${(server.address() as AddressInfo).port}/` };
}

describe.runIf(HAS_SANDBOX && process.platform === 'linux').each(['as it is', 'without bubblewrap'] as const)(
  'a setup command on a machine %s',
  (machine) => {
    const options = { setup: 'node install.js', test: 'true' };
    const projectThatCalls = (address: string, files = {}) =>
      trialProject({ 'install.js': INSTALL, 'address.txt': address, ...files }).repo;
    beforeEach(async ({ skip }) => {
      pretend(machine, trialProject({}).outer);
      for (const name of Object.keys(process.env).filter((one) => /_proxy$/i.test(one))) vi.stubEnv(name, undefined);
      const { name, description } = await describeSandbox();
      if (!name && !process.env.REQUIRE_SANDBOX) skip(description);
    });

    it("does not reach the user's servers, even if a candidate's settings name them, and says what helps", async () => {
      const { asked, url } = await decoyServer();
      for (const address of [url, url.replace('127.0.0.1', 'localhost')]) {
        const failure = await inCheckouts(projectThatCalls(address), options, async (open) => {
          const checkout = await open();
          await checkout.run('echo registry=$(cat address.txt) > .npmrc');
          return checkout.setUp();
        });
        expect(failure?.output).toMatch(/^ECONNREFUSED 403 403\n\nThe sandbox refused a connection to \S+:\d+\.$/);
        expect(failure?.advice).toEqual([expect.stringContaining('--allow-network')]);
      }
      const { root } = projectThatCalls(url, { '.npmrc': `registry=${url}\n` });
      const ofClone = await withCheckouts(
        { root, commit: 'HEAD', isOtherClone: true },
        options,
        undefined,
        async ({ open }) => (await open(options)).setUp(),
      );
      expect(ofClone?.output).toContain('ECONNREFUSED 403 403');
      expect(asked).toEqual([]);
    });

    it('reaches a registry that the project or the environment names', async () => {
      const { url } = await decoyServer();
      expect(await outputOf(projectThatCalls(url, { '.npmrc': `registry=${url}\n` }), options)).toBe('200 200 200');

      // Like one on a company's network, this can be reached only through the proxy.
      const other = await decoyServer('127.0.0.2');
      vi.stubEnv('PIP_INDEX_URL', `${other.url}simple`);
      expect(await outputOf(projectThatCalls(other.url), options)).toBe('ECONNREFUSED 200 200');
    });

    it("goes through the user's own proxy, whose password it does not see", async () => {
      const { asked, url } = await decoyServer();
      const repo = projectThatCalls('http://packages.invalid:8080/left-pad');
      vi.stubEnv('PIP_INDEX_URL', 'http://packages.invalid:8080');
      for (const name of ['HTTP_PROXY', 'HTTPS_PROXY']) vi.stubEnv(name, url.replace('//', '//me:decoy-password@'));
      const output = await outputOf(repo, { ...options, setup: 'env | grep -c decoy-password; node install.js' });
      expect(output).toMatch(/^0\nE\w+ 200 200$/);
      expect(asked.sort()).toEqual(['CONNECT packages.invalid:8080', 'http://packages.invalid:8080/left-pad']);
    });
  },
);

it('takes only addresses on the internet for public', async () => {
  const local = '127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 ::1 :: fd00::1 fe80::1';
  for (const address of [...local.split(' '), '::ffff:127.0.0.1']) expect(await isPublic(address), address).toBe(false);
  for (const address of ['93.184.216.34', '2606:4700::1']) expect(await isPublic(address), address).toBe(true);
});
