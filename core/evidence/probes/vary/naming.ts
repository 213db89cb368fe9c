import { importOf as goImportOf } from '../go/seeds';
import { importOf as scriptImportOf } from '../javascript/seeds';
import type { Scene } from '../language';
import { Importer } from '../python/seeds/imports';
import { Project } from '../python/seeds/project';
import type { Callable } from './callables';
import type { Dialect } from './dialects';
import type { Program } from './statements';

/** How a script writes a name, and the imports that this takes. */
export interface Named {
  text: string;
  needs: string[];
}

type Defined = Pick<Callable, 'path' | 'name'>;

const keyOf = ({ path, name }: Defined): string => `${path} ${name}`;

/** Gets at the project's definitions from a script. */
export class Naming {
  private readonly byName = new Map<string, Named | undefined>();

  private constructor(
    private readonly known: ReadonlyMap<string, Named | undefined>,
    private readonly importer?: Importer,
  ) {}

  /** It will know these functions, or for a method its class and what makes one. */
  static async create(scene: Scene, dialect: Dialect, callables: readonly Callable[]): Promise<Naming> {
    const project = dialect.name === 'python' ? await Project.of(scene) : undefined;
    const importer = project && new Importer(project);
    const find = async ({ path, name }: Defined): Promise<Named | undefined> => {
      const file = project?.files.get(path);
      if (importer) return file && { text: name, needs: [importer.publicImport(file, name)] };
      const found = await (dialect.name === 'go' ? goImportOf : scriptImportOf)(scene, path, name);
      return found && { text: found.callee, needs: found.setup };
    };
    const known = new Map<string, Named | undefined>();
    for (const { path, name, owner } of callables) {
      for (const one of owner === undefined ? [name] : dialect.isTyped ? [`New${owner}`, 'New'] : [owner])
        known.set(keyOf({ path, name: one }), await find({ path, name: one }));
    }
    return new Naming(known, importer);
  }

  of(defined: Defined, program?: Program): Named | undefined {
    const named = this.known.get(keyOf(defined));
    // A Go script runs inside one package, and cannot enter another.
    const isOutside = named?.needs.some(
      (line) => line.startsWith('package ') && program?.all.every(({ text }) => text !== line),
    );
    return isOutside ? undefined : withoutNeedless(named, program);
  }

  /** Whether it is imported from this very module. */
  isOffered(defined: Defined, module: string): boolean {
    return this.of(defined)?.needs.some((line) => line.startsWith(`from ${module} import `)) ?? false;
  }

  /** Any name that a Python project defines. */
  ofName(name: string, program: Program): Named | undefined {
    if (!this.byName.has(name)) {
      const { prelude = [] } = this.importer?.preludeFor([name]) ?? {};
      this.byName.set(name, prelude.length === 1 ? { text: name, needs: prelude } : undefined);
    }
    return withoutNeedless(this.byName.get(name), program);
  }
}

function withoutNeedless(named: Named | undefined, program: Program | undefined): Named | undefined {
  const root = named?.text.replace(/\..*/, '') ?? '';
  return named && program?.all.some(({ binds }) => binds.has(root)) ? { ...named, needs: [] } : named;
}
