// Runs inside the sandbox. Each socket beside it is named after a port, and is offered on that port of the loopback.
import { once } from 'node:events';
import { closeSync, openSync, readdirSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { joinSockets } from '../../support/join-sockets';

const STANDARD_OUTPUT = 1;

function offer(port: string): Promise<unknown> {
  const server = createServer({ allowHalfOpen: true }, (client) =>
    joinSockets(client, connect({ path: join(__dirname, port), allowHalfOpen: true })),
  );
  return once(server.listen(Number(port), '127.0.0.1'), 'listening');
}

const ports = readdirSync(__dirname).filter((name) => /^\d+$/.test(name));
// A port below 1024 cannot be had here, which the command then finds for itself.
void Promise.allSettled(ports.map(offer)).then(() => {
  // The shell waits for the output to end. A socket must not be given its number.
  closeSync(STANDARD_OUTPUT);
  openSync('/dev/null', 'w');
});
