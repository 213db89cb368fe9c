// Takes real commits apart into hunks and puts them together again on a new branch.
// Usage: tsx test/benchmarks/apply-parts.ts COMMITS REPOSITORY...
import { Engine } from '../../core/engine';
import '../support/environment';
import { Folder } from '../support/folder';

async function replay(patchjury: Engine, source: string, count: number) {
  const repo = Folder.temporary();
  repo.git('clone', '-q', '--shared', '--no-checkout', source, '.');
  const workspace = await patchjury.openWorkspace(repo.root);
  const tally = { commits: 0, hunks: 0, sameTree: 0 };
  for (const commit of repo.git('rev-list', '--no-merges', `-${count}`, 'HEAD').trim().split('\n')) {
    const whole = await workspace.toChosen({ id: commit, location: `${commit}~..${commit}` }, `${commit}~`);
    tally.commits++;
    try {
      const ids = (await workspace.piecesOf(whole)).files.flatMap(({ hunks }) => hunks.map(({ id }) => id));
      const halves = [0, 1].map((side) => ({
        ...whole,
        loaded: { ...whole.loaded, source: { id: `half ${side}`, location: '' } },
        hunks: ids.filter((_, index) => index % 2 === side),
      }));
      await workspace.applyChosen(halves, { branch: 'replayed' });
      tally.hunks += ids.length;
      if (repo.git('diff-tree', '-r', commit, 'replayed') === '') tally.sameTree++;
      else console.log(commit, 'differs');
      await workspace.undo();
    } catch (error) {
      console.log(commit, String(error));
    }
  }
  repo.remove();
  return tally;
}

async function main() {
  const [count, ...sources] = process.argv.slice(2);
  const patchjury = new Engine();
  for (const source of sources) console.log(source, await replay(patchjury, source, Number(count)));
  await patchjury.close();
}

void main();
