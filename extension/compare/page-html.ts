import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/**
 * Nothing of the case is in the document. It comes by message, and the script makes text nodes of it. The script and
 * the style are inline, so that a remote window has nothing more to fetch, which could fail and leave the page blank.
 */
export function pageHtml(extensionFolder: string): string {
  const own = (...path: string[]): string => readFileSync(join(extensionFolder, ...path), 'utf8');
  const nonce = randomUUID();
  const policy = `default-src 'none'; script-src 'nonce-${nonce}'; style-src 'nonce-${nonce}'; base-uri 'none'; form-action 'none'`;
  return `<!DOCTYPE html>
<html lang="en">
  <head>
    <meta charset="UTF-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Compare Candidates</title>
    <style nonce="${nonce}">${own('media', 'compare.css')}</style>
    <script type="module" nonce="${nonce}">${own('dist', 'webview', 'compare.js')}</script>
  </head>
  <body></body>
</html>`;
}
