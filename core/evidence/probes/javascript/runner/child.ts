import { readSync, writeSync } from 'node:fs';
import { StringDecoder } from 'node:string_decoder';
import { JOBS, REPORTS, type Job, type Report } from './protocol';
import { Realm } from './realm';
import { runJob } from './run-job';
import { Sources } from './sources';

// This program runs scripts one after another. It talks synchronously, so an empty event loop means that a script waits in vain.

const { stringify, parse } = JSON;
const [read, write] = [readSync, writeSync];

function report(message: Report): void {
  const bytes = Buffer.from(`${stringify(message)}\n`);
  for (let written = 0; written < bytes.length;) written += write(REPORTS, bytes, written);
}

function* jobs(): Generator<Job> {
  const [chunk, decoder] = [Buffer.alloc(65_536), new StringDecoder()];
  for (let text = '', size = read(JOBS, chunk); size > 0; size = read(JOBS, chunk)) {
    const lines = (text + decoder.write(chunk.subarray(0, size))).split('\n');
    text = lines.pop() ?? '';
    for (const line of lines) yield parse(line) as Job;
  }
}

async function serve(): Promise<void> {
  const sources = new Sources(process.cwd());
  const realm = new Realm(process.argv.splice(2)[0] ?? '');
  report({ ready: true });
  for (const job of jobs()) {
    await runJob(job, sources, realm, report);
    report({ isClean: realm.restore() });
  }
}

void serve();
