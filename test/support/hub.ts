import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { onTestFinished, vi } from 'vitest';
import { scratch } from './fixtures';

const PAGE = 3;

function entryOf([path, bytes]: [string, Buffer]) {
  const oid = createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex');
  const lfs = path.includes('.onnx') ? { oid: createHash('sha256').update(bytes).digest('hex') } : undefined;
  return { type: 'file', path, size: bytes.length, oid, lfs };
}

/** A model hub on loopback and an empty cache, both in use until the test ends. */
export async function standInHub(models: Record<string, Record<string, Buffer>>) {
  const hub = {
    cache: scratch(),
    requests: [] as { url: string; range?: string; authorization?: string }[],
    ignoresRanges: false,
    sendWeights: (response: ServerResponse, bytes: Buffer): unknown => response.end(bytes),
    stop() {
      server.close();
      server.closeAllConnections();
    },
  };
  const server = createServer(({ url = '', headers: { range, authorization } }, response) => {
    hub.requests.push({ url, range, authorization });
    const [, listed, cursor = '0'] =
      /^\/api\/models\/(.+)\/tree\/main\?recursive=true(?:&cursor=(\d+))?$/.exec(url) ?? [];
    const [, model, path] = /^\/(.+)\/resolve\/main\/(.+)$/.exec(url) ?? [];
    if (models[listed]) {
      const [entries, end] = [Object.entries(models[listed]).map(entryOf), Number(cursor) + PAGE];
      const next = `${process.env.HF_ENDPOINT}/api/models/${listed}/tree/main?recursive=true&cursor=${end}`;
      if (end < entries.length) response.setHeader('link', `<${next}>; rel="next"`);
      return response.end(JSON.stringify(entries.slice(end - PAGE, end)));
    }
    const offset = hub.ignoresRanges ? 0 : Number(/\d+/.exec(range ?? '')?.[0] ?? 0);
    const bytes = models[model]?.[path]?.subarray(offset);
    if (!bytes) return response.writeHead(401).end();
    response.writeHead(offset ? 206 : 200, { 'content-length': bytes.length });
    return path.endsWith('.onnx') ? hub.sendWeights(response, bytes) : response.end(bytes);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  vi.stubEnv('HF_ENDPOINT', `http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  vi.stubEnv('PATCHJURY_CACHE', hub.cache.root);
  for (const name of ['HF_TOKEN', 'HF_HUB_OFFLINE']) vi.stubEnv(name, '');
  onTestFinished(() => {
    hub.stop();
    vi.unstubAllEnvs();
  });
  return hub;
}
