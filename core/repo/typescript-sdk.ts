// Bundled by itself, as it is large and seldom needed.
export { default as ts } from 'typescript';
