// A bundle of its own, so that a command that uses no network does not parse the library.
export { Agent, EnvHttpProxyAgent, fetch, request } from 'undici';
