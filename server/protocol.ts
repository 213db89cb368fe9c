// All that the extension may import: the requests beyond the standard protocol, and the types in them.
export * from './protocol/base';
export * from './protocol/cases';
export * from './protocol/commands';
export * from './protocol/decisions';
export * from './protocol/documents';
export * from './protocol/evidence';
export * from './protocol/locations';
export * from './protocol/probes';
export * from './protocol/short-name';
export * from './protocol/solving';
export type * from '../core';
