import { randomUUID } from 'node:crypto';
import { forHtml } from '../ui/plain-text';

/** Nothing of the case is in the document. It comes by message, and the script makes text nodes of it. */
export function pageHtml(addresses: { script: string; style: string }): string {
  const nonce = randomUUID();
  const policy = `default-src 'none'; script-src 'nonce-${nonce}'; style-src 'nonce-${nonce}'; base-uri 'none'; form-action 'none'`;
  return `<!DOCTYPE html>
<html lang="en">
  <head>
    <meta charset="UTF-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Compare Candidates</title>
    <link rel="stylesheet" nonce="${nonce}" href="${forHtml(addresses.style)}">
    <script defer nonce="${nonce}" src="${forHtml(addresses.script)}"></script>
  </head>
  <body></body>
</html>`;
}
