import { importOf as goImportOf } from '../go/seeds';
import { importOf as scriptImportOf } from '../javascript/seeds';
import type { Scene } from '../language';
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
  private constructor(private readonly known: ReadonlyMap<string, Named | undefined>) {}

  /** It will know these functions, or for a method its class and what makes one. */
  static async create(scene: Scene, dialect: Dialect, callables: readonly Callable[]): Promise<Naming> {
    const find = async ({ path, name }: Defined): Promise<Named | undefined> => {
      const module = path.replace(/^src\/|(\/__init__)?\.py$/g, '').replaceAll('/', '.');
      if (dialect.name === 'python') return { text: name, needs: [`from ${module} import ${name}`] };
      const found = await (dialect.name === 'go' ? goImportOf : scriptImportOf)(scene, path, name);
      return found && { text: found.callee, needs: found.setup };
    };
    const known = new Map<string, Named | undefined>();
    for (const { path, name, owner } of callables.filter(({ isPublic }) => isPublic)) {
      for (const one of owner === undefined ? [name] : dialect.isTyped ? [`New${owner}`, 'New'] : [owner])
        known.set(keyOf({ path, name: one }), await find({ path, name: one }));
    }
    return new Naming(known);
  }

  of(defined: Defined, program?: Program): Named | undefined {
    return withoutNeedless(this.known.get(keyOf(defined)), program);
  }

  /** Whether it is imported from this very module. */
  isOffered(defined: Defined, module: string): boolean {
    return this.of(defined)?.needs.some((line) => line.startsWith(`from ${module} import `)) ?? false;
  }

  /** A name that the script already has. */
  ofName(name: string, program: Program): Named | undefined {
    return program.all.some(({ binds, isOpen }) => isOpen || binds.has(name)) ? { text: name, needs: [] } : undefined;
  }
}

function withoutNeedless(named: Named | undefined, program: Program | undefined): Named | undefined {
  const root = named?.text.replace(/\..*/, '') ?? '';
  return named && program?.all.some(({ binds }) => binds.has(root)) ? { ...named, needs: [] } : named;
}
