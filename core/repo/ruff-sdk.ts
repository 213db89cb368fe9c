// Bundled by itself, as it is large and seldom needed.
export { PositionEncoding, Workspace } from '@astral-sh/ruff-wasm-nodejs';
