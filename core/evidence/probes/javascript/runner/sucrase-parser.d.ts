declare module 'sucrase/dist/parser/index.js' {
  export { parse } from 'sucrase/dist/types/parser';
}
declare module 'sucrase/dist/parser/tokenizer/types.js' {
  export const TokenType: { _import: number };
}
