// A bundle of its own, so that only a run through the protocol parses the SDK.
export { client, methods, ndJsonStream, PROTOCOL_VERSION } from '@agentclientprotocol/sdk';
