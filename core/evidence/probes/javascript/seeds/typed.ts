import type { Scene } from '../../language';
import type { Script } from '../../script';
import { namesBound, namesUsed, topLevelOf, tryParse } from '../syntax';
import { Project } from './project';

export async function withImports(statements: string[], scene: Scene): Promise<Script> {
  const nodes = statements.flatMap((code) => {
    const file = tryParse(code);
    return file ? topLevelOf(file) : [];
  });
  const own = new Set(nodes.flatMap((node) => namesBound(node)));
  const accesses = [...statements.join('\n').matchAll(/([\w$]+)\.([\w$]+)/g)];
  const project = new Project(scene);
  const setup: string[] = [];
  for (const name of new Set(nodes.flatMap((node) => namesUsed(node)))) {
    if (own.has(name) || name in globalThis || name === 'require') continue;
    const members = accesses.flatMap(([, owner, member = '']) => (owner === name ? member : []));
    const line = await project.importFor(name, members);
    if (line !== undefined) setup.push(line);
  }
  return { setup, statements };
}
