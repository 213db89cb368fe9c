import type { Scene } from '../../language';
import type { Script } from '../../script';
import { selfContained } from './examples';
import { Importer } from './imports';
import { Project } from './project';

export async function withImports(statements: string[], scene: Scene): Promise<Script | undefined> {
  const project = await Project.of(scene);
  const importer = new Importer(project);
  const { prelude, unknown } = importer.preludeFor(statements);
  // A statement with a name that nothing gives must still run, so that the error names it.
  if (unknown.length > 0) return { setup: prelude, statements };
  const steps = statements.map((code) => ({ code }));
  return selfContained('file', steps, project, importer)?.script;
}
