import type { Scene, Seed } from '../../language';
import { fromCandidates } from './from-candidates';
import { fromDocs } from './from-docs';
import { fromIssue } from './from-issue';
import { fromTests } from './from-tests';
import { Importer } from './imports';
import { Project } from './project';

/** Python inputs that somebody really wrote, the closest to the issue first. */
export async function* pythonSeeds(scene: Scene): AsyncGenerator<Seed[]> {
  const project = await Project.of(scene);
  const importer = new Importer(project);
  yield await fromIssue(project, importer);
  const { authored, existing } = await fromDocs(project, importer);
  yield [...fromCandidates(project), ...authored];
  let docs = existing;
  for await (const seeds of fromTests(project)) {
    yield [...seeds, ...docs];
    docs = [];
  }
}
