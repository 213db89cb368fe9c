import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { chromium, type Page } from 'playwright-core';
import { chromiumPath } from '../support/chromium';

const SERVER_FLAGS =
  '--auth none --bind-addr 127.0.0.1:0 --disable-telemetry --disable-update-check --disable-getting-started-override --disable-proxy';
const BROWSER_FLAGS =
  '--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync';

// Without a GPU, drawing spinners and progress bars takes a whole core from the work that they wait for.
const STILLNESS = `if (window === top) {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync('.progress-bit, .codicon, .codicon::before { animation: none !important }');
  document.adoptedStyleSheets.push(sheet);
}`;

/** Starts code-server on loopback with the package installed, and a browser page to look at it. */
export async function withCodeServer(
  prefix: string,
  profileFlags: string[],
  vsix: string,
  work: (page: Page, address: URL) => Promise<void>,
) {
  // The wrapper script splits arguments at spaces, so the prefix's own Node is started directly.
  const node = join(prefix, 'bin', 'node');
  const args = [join(prefix, 'share/code-server/out/node/entry.js'), ...profileFlags];
  const env = { ...process.env, EXTENSIONS_GALLERY: '{}' };
  execFileSync(node, [...args, '--install-extension', vsix], { env, stdio: 'pipe' });

  const server = spawn(node, [...args, ...SERVER_FLAGS.split(' ')], {
    env,
    detached: true,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const exited = once(server, 'exit');
  try {
    const address = await Promise.race([
      new Promise<URL>((resolve) =>
        createInterface(server.stdout).on('line', (line) => {
          const found = /listening on (http:\/\/127\S+)/.exec(line);
          if (found) resolve(new URL(found[1]));
        }),
      ),
      exited.then(() => Promise.reject(new Error('code-server did not start.'))),
    ]);
    const browser = await chromium.launch({
      executablePath: chromiumPath(),
      args: [...BROWSER_FLAGS.split(' '), '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
    });
    try {
      const page = await browser.newPage({
        viewport: { width: 1440, height: 760 },
        permissions: ['clipboard-read', 'clipboard-write'],
      });
      await page.addInitScript(STILLNESS);
      if (process.env.EDITOR_LATENCY) await delayMessages(page, Number(process.env.EDITOR_LATENCY));
      await work(page, address);
    } finally {
      await browser.close();
    }
  } finally {
    if (server.exitCode === null) process.kill(-server.pid!, 'SIGKILL');
  }
}

/** Holds back what the server says, as a busy machine would. A step that does not wait for its effect then fails every time. */
function delayMessages(page: Page, milliseconds: number) {
  return page.routeWebSocket(/./, (browser) =>
    browser.connectToServer().onMessage((message) => setTimeout(() => browser.send(message), milliseconds)),
  );
}

/** Runs the suite in the page's extension host, and returns its exit status. */
export async function runSuiteInPage(page: Page, address: URL, folder: string, paths: Record<string, string>) {
  const { promise: finished, resolve } = withResolvers<number>();
  await page.exposeFunction('codeAutomationExit', resolve);
  await page.exposeFunction('codeAutomationLog', () => undefined);
  const payload = Object.entries(paths).map(([name, path]) => [name, `vscode-remote://${address.host}${path}`]);
  await page.goto(`${address.href}?${new URLSearchParams({ folder, payload: JSON.stringify(payload) })}`);
  const timer = setTimeout(() => resolve(124), 240_000);
  return finished.finally(() => clearTimeout(timer));
}

function withResolvers<T>() {
  let resolve!: (value: T) => void;
  return { promise: new Promise<T>((settle) => (resolve = settle)), resolve };
}
