import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import type { LookupFunction, Socket } from 'node:net';
import { networkInterfaces } from 'node:os';
import type { PrepareRequestFunction, PrepareRequestFunctionResult, Server } from 'proxy-chain';

const FORBIDDEN = 403;

/** Whether an address is on the internet, and not of this machine, its network or a cloud's own services. */
export async function isPublic(address: string): Promise<boolean> {
  const { ipaddr } = await import('./proxy-sdk');
  const parsed = ipaddr.process(address);
  const own = Object.values(networkInterfaces()).flatMap((entries = []) => entries.map((entry) => entry.address));
  return parsed.range() === 'unicast' && !own.some((one) => ipaddr.process(one).toString() === parsed.toString());
}

/** A web proxy that leads to public addresses and to the `named` hosts, through the user's own proxy if they have one. */
export async function packageProxy(named: ReadonlySet<string>, onRefusal: (host: string) => void): Promise<Server> {
  const { getProxyForUrl, RequestError, Server } = await import('./proxy-sdk');
  const prepareRequestFunction: PrepareRequestFunction = async ({ hostname, port, isHttp }) => {
    const host = `${hostname}:${port}`;
    const upstreamProxyUrl = getProxyForUrl(`${isHttp ? 'http' : 'https'}://${host}`) || undefined;
    if (named.has(host)) return { upstreamProxyUrl };
    const addresses = await lookup(hostname.replace(/^\[|\]$/g, ''), { all: true }).catch(() => []);
    // Behind some proxies, only the proxy can look up the internet's names.
    const isOpen = addresses.length > 0 || upstreamProxyUrl !== undefined;
    if (isOpen && (await Promise.all(addresses.map(({ address }) => isPublic(address)))).every(Boolean))
      return upstreamProxyUrl ? { upstreamProxyUrl } : keptTo(addresses);
    if (isOpen) onRefusal(host);
    throw new RequestError(isOpen ? `The sandbox does not lead to ${host}.` : `Unknown host ${hostname}`, FORBIDDEN);
  };

  class OnUnixSocket extends Server {
    /** The library drops a client that has no IP address. */
    override onConnection(socket: Socket): void {
      this.registerConnection(socket.on('error', () => undefined));
    }
  }
  return new OnUnixSocket({ prepareRequestFunction });
}

/** Looked up a second time, a name could lead elsewhere. */
function keptTo(addresses: LookupAddress[]): PrepareRequestFunctionResult {
  const answer: LookupFunction = (_, { all }, done) =>
    all ? done(null, addresses) : done(null, addresses[0]?.address ?? '', addresses[0]?.family);
  return { dnsLookup: answer as PrepareRequestFunctionResult['dnsLookup'] };
}
