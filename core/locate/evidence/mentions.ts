import { segmentsOf, type PathFacts } from '../index/paths';
import type { Frame } from '../issue/frames';
import type { Query } from '../issue/query';

/** A frame that lies in a file. `depth` counts the repository's frames from the innermost, which has 0. */
export interface PlacedFrame extends Frame {
  depth: number;
  certainty: number;
}

/** How an issue names a file. Each strength is shared among the files that the name could mean. */
export interface Mention {
  path: number;
  module: number;
  /** The issue names the package that the file is in. */
  folder: number;
  frames: PlacedFrame[];
  /** How the issue writes it. */
  written?: string;
}

const MOST_MENTIONS = 1500;
const ELSEWHERE = /node_modules\/|\/rustc\/|\.cargo\/registry|\/lib\/python[\d.]+\/(?!(site|dist)-packages)|^node:/;

/** Finds files by the end of their path. */
export class PathFinder {
  private readonly byStem = new Map<string, number[]>();
  private readonly byFolder = new Map<string, number[]>();

  constructor(private readonly paths: readonly PathFacts[]) {
    const list = (lists: Map<string, number[]>, key: string, index: number): void => {
      if (!lists.get(key)?.push(index)) lists.set(key, [index]);
    };
    paths.forEach(({ stem, segments, kind }, index) => {
      list(this.byStem, stem, index);
      if (kind === 'code') list(this.byFolder, segments.at(-2) ?? '', index);
    });
  }

  /** The files whose path ends most like these segments, and in how many. */
  find(segments: readonly string[], accepts: (path: PathFacts) => boolean, inFolder = false): [number[], number] {
    let [found, longest]: [number[], number] = [[], 0];
    for (const index of (inFolder ? this.byFolder : this.byStem).get(segments.at(-1) ?? '') ?? []) {
      const path = this.paths[index];
      if (!path || !accepts(path)) continue;
      let length = 1;
      while (length < segments.length && segments.at(-1 - length) === path.segments.at(-1 - length - Number(inFolder)))
        length++;
      if (length > longest) [found, longest] = [[], length];
      if (length === longest) found.push(index);
    }
    return [found, longest];
  }

  /** The files that a written path may mean, and how sure each is. */
  resolve(written: string): [number[], number] {
    const name = written.slice(written.lastIndexOf('/') + 1).toLowerCase();
    const segments = segmentsOf(written);
    // Compiled JavaScript stands for its TypeScript.
    const ending = /\.[cm]?js$/.test(name) ? /\.[cm]?[jt]sx?$/ : undefined;
    const hasName = ({ path }: PathFacts): boolean => ending?.test(path) ?? path.toLowerCase().endsWith(name);
    const [all, length] = this.find(segments, hasName);
    const code = all.filter((index) => this.paths[index]?.kind === 'code');
    const found = code.length > 0 ? code : all;
    const isWhole = length === segments.length || found.some((index) => this.paths[index]?.segments.length === length);
    return [found, (length > 1 || isWhole ? 1 : 0.35) / found.length];
  }
}

export function mentionsOf(query: Query, finder: PathFinder): Map<number, Mention> {
  const mentions = new Map<number, Mention>();
  const of = (index: number): Mention => {
    const mention = mentions.get(index) ?? { path: 0, module: 0, folder: 0, frames: [] };
    mentions.set(index, mention);
    return mention;
  };
  const note = (
    files: readonly number[],
    how: 'path' | 'module' | 'folder',
    strength: number,
    written: string,
  ): void => {
    for (const mention of files.map(of)) {
      if (how !== 'folder' && strength > Math.max(mention.path, mention.module)) mention.written = written;
      mention[how] = Math.max(mention[how], strength);
    }
  };

  const placed = query.frames.flatMap((frame) => {
    const [files, certainty] = finder.resolve(frame.path);
    const isElsewhere = ELSEWHERE.test(frame.path) && certainty < 1;
    return files.length > 0 && !isElsewhere ? [{ frame, files, certainty }] : [];
  });
  const traced = placed.filter(({ frame }) => frame.number !== undefined);
  for (const entry of placed) {
    const { frame, files, certainty } = entry;
    const place = traced.indexOf(entry);
    const depth = place === -1 ? 0 : frame.innermostLast ? traced.length - 1 - place : place;
    for (const index of files) of(index).frames.push({ ...frame, depth, certainty });
  }

  const inTraces = new Set(traced.map(({ frame }) => frame.path));
  const words = new Set(query.text.replace(/\\+/g, '/').match(/[\w@~.-]{1,100}(?:(?:\/|::)[\w@.-]{1,100}){0,30}/g));
  for (const word of [...words].filter((candidate) => /\w(\.|\/|::)\w/.test(candidate)).slice(0, MOST_MENTIONS)) {
    const written = word.replace(/\.+$/, '');
    if (inTraces.has(written) || inTraces.has(`/${written}`)) continue;
    const [files, certainty] = /\.\w+$/.test(written) ? finder.resolve(written) : [[], 0];
    note(files, 'path', certainty, written);
    if (files.length > 0) continue;
    const steps = written.toLowerCase().split(/[./]|::/);
    for (let end = steps.length; end > 0; end--) {
      const [modules, length] = finder.find(steps.slice(0, end), ({ kind }) => kind === 'code');
      const [members, folderLength] = finder.find(steps.slice(0, end), () => true, true);
      note(modules, 'module', (length > 1 ? 1 : 0.3) / modules.length, written);
      note(members, 'folder', (folderLength > 1 ? 1 : 0.5) / Math.sqrt(members.length), written);
      if (Math.max(length, folderLength) > 1) break;
    }
  }
  return mentions;
}
