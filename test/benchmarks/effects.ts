// Whether review warns of refactorings that change behaviour unnoticed, and keeps quiet on true ones.
import { Command } from 'commander';
import * as z from 'zod/mini';
import { baseOf } from '../../core/evidence/examine';
import { RepositoriesFolder } from '../../core/repo/repositories-folder';
import { readRecords } from '../../core/support/json-lines';
import { rankCandidates } from '../../core/verdict/gather';
import { Verifier } from '../../core/evidence/verifier/verifier';
import { SourceCache } from '../../core/repo/source-files';
import { SyntaxReader } from '../../core/repo/syntax';

const flags = new Command('tsx test/benchmarks/effects.ts')
  .requiredOption('--table <file>', 'rows with id, repo, base_commit, description, patch and kind')
  .requiredOption('--repos <dir>', 'repositories as <dir>/owner/name')
  .option('--probe <seconds>', 'also run probes, for this long', Number)
  .option('--only <ids...>')
  .parse()
  .opts();

const text = z.string();
const row = z.object({ id: text, repo: text, base_commit: text, description: text, patch: text, kind: text });

async function main() {
  const repositories = await RepositoriesFolder.open(flags.repos);
  const tools = { verifier: await Verifier.load('cpu'), syntax: new SyntaxReader(), sources: new SourceCache() };
  const counts: Record<string, { patches: number; byReading: number; byProbes: number; byEither: number }> = {};
  for (const { id, repo, base_commit, description, patch, kind } of await readRecords(flags.table, row)) {
    if (flags.only && !flags.only.includes(id)) continue;
    const found = await repositories.find(repo, base_commit);
    if (typeof found === 'string') throw new Error(`${id}: ${found}`);
    const probe = flags.probe && { search: true, seconds: flags.probe };
    const ranking = await rankCandidates(description, [{ id, patch, bases: [baseOf(found)] }], tools, { probe });
    const { findings } = ranking.candidates[0];
    const warnings = findings.filter(({ criterion, severity }) => criterion === 'side-effects' && severity !== 'info');
    console.log(`${id} (${kind}) ${description.split('\n')[0]}`);
    for (const { severity, rule, line, message } of findings)
      console.log(`    ${severity} ${rule} ${line}: ${message}`);
    const count = (counts[kind === 'none' ? 'true refactorings' : 'others'] ??= {
      patches: 0,
      byReading: 0,
      byProbes: 0,
      byEither: 0,
    });
    count.patches++;
    count.byReading += Number(warnings.some(({ rule }) => rule !== 'changed-behaviour'));
    count.byProbes += Number(warnings.some(({ rule }) => rule === 'changed-behaviour'));
    count.byEither += Number(warnings.length > 0);
  }
  console.table(counts);
  await Promise.all([tools.syntax.close(), tools.verifier.close()]);
}

void main();
