import { forEachOperand, textOf, type Command } from '../command';
import { below, childrenOf, ROOT, type Entry } from '../files';
import { readFlags } from '../flags';

type Named = [name: string, entry: Entry];

const MODES = { folder: 'dr-xr-xr-x', file: '-r--r--r--', link: 'lrwxrwxrwx' };
const sizeOf = (entry: Entry): number => (entry.kind === 'file' ? entry.size : 0);

/** One name to a line. A commit has no owners or times, so `-l` shows none and `-t` changes nothing. */
export const ls: Command = async (args, context) => {
  const { files, place, write, checkTime } = context;
  const allowed = 'a|all|A|almost-all l R|recursive d|directory F|classify|p r|reverse S 1 h|human-readable t color?';
  const { operands, has } = readFlags('ls', args, { allowed });
  const ordered = (entries: Named[]): Named[] => {
    if (has('S')) entries.sort(([, first], [, second]) => sizeOf(second) - sizeOf(first));
    return has('r') ? entries.reverse() : entries;
  };
  const lineOf = ([name, entry]: Named): string => {
    const marked = has('F') && entry.kind === 'folder' ? below(name, '') : name;
    if (!has('l')) return marked;
    const target = entry.kind === 'link' ? files.targetOf(entry) : undefined;
    const link = target === undefined ? '' : ` -> ${ROOT}/${target}`;
    return `${MODES[entry.kind]} ${String(sizeOf(entry)).padStart(8)} ${marked}${link}`;
  };

  const named: Named[] = [];
  const status = await forEachOperand(operands.length > 0 ? operands : ['.'], context, (operand) => {
    named.push([operand, files.resolve(place.folder, operand)]);
  });
  ordered(named.sort(([first], [second]) => (first < second ? -1 : 1)));
  const isListed = ([, { kind }]: Named): boolean => kind === 'folder' && !has('d');
  const plain = named.filter((entry) => !isListed(entry));
  write(textOf(plain.map(lineOf)));
  let gap = plain.length > 0 ? '\n' : '';
  const list = ([shown, folder]: Named): void => {
    checkTime();
    if (has('R') || operands.length > 1) write(`${gap}${shown}:\n`);
    gap = '\n';
    const children = ordered(childrenOf(folder).filter(([name]) => has('a') || !name.startsWith('.')));
    write(textOf(children.map(lineOf)));
    if (has('R')) for (const [name, child] of children.filter(isListed)) list([below(shown, name), child]);
  };
  named.filter(isListed).forEach(list);
  return status && 2;
};
