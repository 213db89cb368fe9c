import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';

export interface Answer {
  status?: number;
  headers?: Record<string, string>;
  body?: unknown;
}

/** Answers on loopback as GitHub Enterprise does, for the issues given as `owner/name/issues/1`. */
export async function startGitHub(answers: Record<string, Answer>) {
  const requests: { path?: string; authorization?: string }[] = [];
  const server = createServer(({ url: path, headers: { authorization } }, response) => {
    requests.push({ path, authorization });
    const answer = answers[path!.replace('/api/v3/repos/', '')] ?? { status: 404 };
    response.writeHead(answer.status ?? 200, answer.headers).end(JSON.stringify(answer.body ?? { message: 'No' }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  return { site: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests, close };
}
