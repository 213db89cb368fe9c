import { extensionOf, isPassedOver, languageOf, roleOf } from '../../patch/file-roles';
import { detached } from '../../support/text';
import { documentOf, type Document } from './document';

/** What is known of a file from its path alone. */
export class PathFacts {
  /** Undefined for a file that is passed over. */
  readonly kind: 'code' | 'test' | 'other' | undefined;
  readonly isCode: boolean;
  /** As an import would name it: no extension, and a folder for its `__init__.py` or `index.js`. Lower case. */
  readonly segments: string[];
  readonly isFolderEntry: boolean;
  readonly folder: string;
  private knownDocument?: Document;

  constructor(readonly path: string) {
    const role = roleOf({ path, kind: 'modify' });
    this.isCode = languageOf(path) !== undefined || MORE_CODE.has(extensionOf(path));
    if (isPassedOver(path)) this.kind = undefined;
    else this.kind = !this.isCode ? 'other' : role === 'test' ? 'test' : role === 'source' ? 'code' : 'other';
    this.folder = path.slice(0, path.lastIndexOf('/') + 1);
    this.segments = segmentsOf(path);
    this.isFolderEntry = FOLDER_ENTRY.test(path);
  }

  get stem(): string {
    return this.segments.at(-1) ?? '';
  }

  /** The words of the path. */
  get document(): Document {
    return (this.knownDocument ??= documentOf(Buffer.from(this.path.replace(/\.\w+$/, '')), 'full'));
  }
}

const MORE_CODE = new Set('lua dart ex exs erl hs ml clj r jl m mm pl pm zig nim fs groovy cu sol f90 ps1'.split(' '));
const FOLDER_ENTRY = /\/(__init__|index|mod)\.\w+$/;

export function segmentsOf(path: string): string[] {
  return path
    .replace(FOLDER_ENTRY, '')
    .replace(/(\.d)?\.\w+$/, '')
    .toLowerCase()
    .split('/')
    .filter((segment) => segment !== '' && segment !== '.');
}

const MOST_PATHS_KEPT = 500_000;
const known = new Map<string, PathFacts>();

export function pathFactsOf(path: string): PathFacts {
  let facts = known.get(path);
  if (!facts) {
    if (known.size > MOST_PATHS_KEPT) known.clear();
    facts = new PathFacts(detached(path));
    known.set(facts.path, facts);
  }
  return facts;
}
