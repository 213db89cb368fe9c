// The small process of `GitDelegate`.
import { runGit, type GitCall } from './git-process';

const running = new Map<number, AbortController>();

process.on('message', ({ id, call }: { id: number; call?: GitCall }) => {
  if (!call) return running.get(id)?.abort();
  const cancellation = new AbortController();
  running.set(id, cancellation);
  void runGit(call, cancellation.signal)
    .catch((error: unknown) => ({ stdout: Buffer.alloc(0), stderr: '', error: { message: String(error) } }))
    .then((ending) => running.delete(id) && process.connected && process.send?.({ id, ending }));
});
