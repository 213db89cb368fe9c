// Ranks the cart example, and prints each candidate's chance and findings. Run it with `node examples/library/rank.mjs`.
import { readFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { openJury } from 'patchjury';

const cart = new URL('../cart/', import.meta.url);
const jury = await openJury(fileURLToPath(cart));
try {
  const issue = await readFile(new URL('issue.md', cart), 'utf8');
  const { candidates } = await jury.rank({ issue, candidates: ['patches'] });
  for (const { rank, id, probability, findings } of candidates) {
    console.log(`${rank}. ${id}: ${Math.round(100 * probability)}%`);
    for (const { severity, message } of findings) console.log(`   ${severity}: ${message}`);
  }
} finally {
  await jury.close();
}
