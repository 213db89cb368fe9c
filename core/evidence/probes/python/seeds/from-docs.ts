import { roleOf } from '../../../../patch/file-roles';
import { CodeFile } from '../../../../repo/code-file';
import { hasWord } from '../../../../repo/words';
import { decodeSource } from '../../../../support/text';
import { snippetsIn } from '../../issue-code';
import { dedent } from '../../issue-parts';
import type { Seed } from '../../language';
import { examplesIn, selfContained } from './examples';
import type { Importer } from './imports';
import { filesAt, isTestPath, type Project } from './project';

const MOST = { pages: 60, files: 25, sessions: 14, authored: 4 };
const DOCSTRING = /^[ \t]*(?:(?:async )?def|class) (\w+)|(r?)("""|''')([^]*?)\3/gm;

interface Passage {
  file: CodeFile;
  /** Of the definition that it documents. */
  name?: string;
  text: string;
}

/** Sessions in docstrings and in the docs that use the changed definitions, and those that the candidates add. */
export async function fromDocs(project: Project, importer: Importer): Promise<{ authored: Seed[]; existing: Seed[] }> {
  const { scene, symbols } = project;
  const names = [...new Set(symbols.flatMap(({ symbol }) => symbol.split('.')))].filter(
    (name) => !name.startsWith('__'),
  );
  const callers = symbols.flatMap((symbol) => symbol.callers?.map(({ file }) => file) ?? []);
  const sources = [...new Set([...project.changed, ...callers])]
    .slice(0, MOST.files)
    .flatMap((path) => (isTestPath(path) ? [] : (project.files.get(path) ?? [])));
  const pages = scene.paths.filter(
    (path) => /\.(md|rst|txt)$/.test(path) && roleOf({ path, kind: 'modify' }) === 'docs',
  );
  const passages = [
    ...sources.flatMap(docstringsOf),
    ...(await filesAt(scene, project.nearest(pages).slice(0, MOST.pages))).flatMap(sectionsOf),
  ];
  const worthOf = ({ file, name = '', text }: Passage): number => {
    const isChanged = project.changed.includes(file.path);
    const used = names.filter((one) => hasWord(text, one)).length;
    return (
      3 * Number(isChanged && names.includes(name)) +
      Math.min(2, used) +
      Number(isChanged) * (hasWord(scene.issue, name) ? 2 : 0.5)
    );
  };
  const seedsOf = (source: Seed['source'], { file, text }: Passage): Seed | [] =>
    selfContained(
      source,
      examplesIn(snippetsIn(text).filter(({ form, language }) => form === 'prompt' || language?.startsWith('py'))),
      project,
      importer,
      project.files.get(file.path),
    ) ?? [];

  const existing = passages
    .map((passage) => ({ passage, worth: worthOf(passage) }))
    .filter(({ worth }) => worth > 0)
    .sort((a, b) => b.worth - a.worth)
    .slice(0, MOST.sessions)
    .flatMap(({ passage }) => seedsOf('docs', passage));
  const known = new Set(passages.map(({ text }) => text));
  const authored = scene.candidates.flatMap(({ id, changes }) =>
    changes
      .flatMap(({ path, after }) =>
        after && project.changed.includes(path) ? docstringsOf(new CodeFile(path, decodeSource(after.content))) : [],
      )
      .filter(({ text }) => !known.has(text))
      .slice(0, MOST.authored)
      .flatMap((passage) => seedsOf('candidate', passage))
      .map((seed) => ({ ...seed, author: id })),
  );
  return { authored, existing };
}

function docstringsOf(file: CodeFile): Passage[] {
  let name: string | undefined;
  return [...file.text.matchAll(DOCSTRING)].flatMap(([, defined, raw, , text = '']) => {
    name = defined ?? name;
    const meant = raw ? text : text.replaceAll('\\\\', '\\');
    return text.includes('>>>') ? { file, name, text: dedent(meant.split('\n')) } : [];
  });
}

function sectionsOf(file: CodeFile): Passage[] {
  return file.text
    .split(/^(?:#{2,6} .*|[-=~^]{4,})$/m)
    .flatMap((text) => (/>>>|```py/.test(text) ? { file, text } : []));
}
