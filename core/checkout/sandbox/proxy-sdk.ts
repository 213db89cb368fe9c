// A bundle of its own, as only a setup command needs it.
export { default as ipaddr } from 'ipaddr.js';
export { RequestError, Server } from 'proxy-chain';
export { getProxyForUrl } from 'proxy-from-env';
