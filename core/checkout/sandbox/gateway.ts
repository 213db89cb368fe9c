import { once } from 'node:events';
import { copyFile, mkdir, open } from 'node:fs/promises';
import { connect, createServer, type Server, type Socket } from 'node:net';
import { join } from 'node:path';
import { assetPath } from '../../support/assets';
import { joinSockets } from '../../support/join-sockets';
import { quoted, type ShellResult } from '../processes';
import type { Mount } from './backend';
import { loopbackPorts } from './package-hosts';
import { packageProxy } from './package-proxy';
import { textOf } from './paths';

/** What a command needs to get through the gateway. */
export interface Passage {
  command: string;
  env: Record<string, string>;
  mounts: Mount[];
}

export const REFUSAL = 'The sandbox refused a connection to';

const SEEN = '/run/patchjury/gateway';
const RELAY = 'relay.cjs';
const PROXY_PORT = 31280;

/**
 * Lets a command with no network of its own download packages. Its connections leave through Unix sockets in `folder`:
 * one for a proxy, and one for each of this machine's ports among the `hosts`.
 */
export async function throughGateway(
  { command, env }: Omit<Passage, 'mounts'>,
  { folder, hosts }: { folder: string; hosts: ReadonlySet<string> },
  run: (passage: Passage) => Promise<ShellResult>,
): Promise<ShellResult> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await copyFile(assetPath('dist', 'sandbox-relay.js'), join(folder, RELAY));
  const refused = new Set<string>();
  const proxy = await packageProxy(hosts, (host) => refused.add(host));
  const clients = new Set<Socket>();
  const servers = new Map<number, Server>([
    ...loopbackPorts(hosts)
      .filter(isListenedOn)
      .map((port) => [port, tunnelTo(port)] as const),
    [PROXY_PORT, proxy.server],
  ]);
  // A socket's path may be about 100 bytes long, which the folder's own can exceed.
  const handle = await open(folder);
  try {
    for (const [port, server] of servers) {
      server.on('connection', (client: Socket) => clients.add(client.once('close', () => clients.delete(client))));
      await once(server.listen(`/proc/self/fd/${handle.fd}/${port}`), 'listening');
    }
    const relay = `ELECTRON_RUN_AS_NODE=1 NODE_OPTIONS= ${quoted(process.execPath)} ${SEEN}/${RELAY}`;
    const result = await run({
      command: `: $(${relay} &)\n${command}`,
      env: { ...env, ...proxyVariables(env) },
      mounts: [{ kind: 'read-only', from: folder, to: SEEN }],
    });
    const refusals = result.exitCode === 0 ? [] : [...refused].map((host) => `\n${REFUSAL} ${host}.`);
    return { ...result, output: result.output + refusals.join('') };
  } finally {
    for (const server of servers.values()) server.close();
    for (const client of clients) client.destroy();
    await handle.close();
  }
}

/** A port that nothing outside listens on is left free for a server that the command starts. */
function isListenedOn(port: number): boolean {
  const listening = new RegExp(`:${port.toString(16).padStart(4, '0')} 0+:0000 0A `, 'i');
  return ['tcp', 'tcp6'].some((table) => listening.test(textOf(`/proc/net/${table}`) ?? ''));
}

function tunnelTo(port: number): Server {
  return createServer({ allowHalfOpen: true }, (client) => {
    const server = connect({ port, host: 'localhost', autoSelectFamily: true, allowHalfOpen: true });
    joinSockets(
      client.once('close', () => server.destroySoon()),
      server,
    );
  });
}

function proxyVariables({ JAVA_TOOL_OPTIONS = '' }: Readonly<Record<string, string>>): Record<string, string> {
  const proxy = `http://127.0.0.1:${PROXY_PORT}`;
  const usual = { http_proxy: proxy, https_proxy: proxy, all_proxy: proxy, no_proxy: 'localhost,127.0.0.1,::1' };
  const java = ['http', 'https'].map((scheme) => `-D${scheme}.proxyHost=127.0.0.1 -D${scheme}.proxyPort=${PROXY_PORT}`);
  return {
    ...usual,
    ...Object.fromEntries(Object.entries(usual).map(([name, value]) => [name.toUpperCase(), value])),
    // These tools do not read the usual ones.
    NODE_USE_ENV_PROXY: '1',
    YARN_HTTP_PROXY: proxy,
    YARN_HTTPS_PROXY: proxy,
    JAVA_TOOL_OPTIONS: [JAVA_TOOL_OPTIONS, ...java, '-Daether.connector.http.useSystemProperties=true']
      .join(' ')
      .trim(),
  };
}
