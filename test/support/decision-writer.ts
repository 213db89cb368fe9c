// Records decisions until it is killed, and prints the id of each once that is acknowledged.
import { writeSync } from 'node:fs';
import { Workspace } from '../../core/workspace/workspace';

async function write(folder: string, id: string) {
  const workspace = await Workspace.open(folder, {}, () => Promise.reject(new Error('A writer ranks nothing.')));
  for (;;) writeSync(1, `${(await workspace.decider().reject([id])).recorded}\n`);
}

void write(process.argv[2]!, process.argv[3]!);
