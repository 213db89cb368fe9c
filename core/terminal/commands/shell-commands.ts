import { linesOf, type Command } from '../command';
import { ROOT } from '../files';
import { countOf, readFlags } from '../flags';
import { CommandError, Refusal } from '../problems';

const MOST_XARGS_WORDS = 50_000;
const MOST_MARKERS = 8;
const LONGEST_XARGS_ITEM = 4096;

export const cd: Command = ([path = ROOT], { files, place }) => {
  const entry = files.open(place.folder, path);
  if (entry.kind !== 'folder') throw new CommandError(`${path}: Not a directory`);
  place.folder = entry;
  return 0;
};

export const pwd: Command = (_, { place: { folder }, write }) => {
  write(folder.path ? `${ROOT}/${folder.path}\n` : `${ROOT}\n`);
  return 0;
};

export const echo: Command = (args, { write }) => {
  const flags = /^-[neE]+$/.exec(args[0] ?? '')?.[0] ?? '';
  const text = args.slice(flags ? 1 : 0).join(' ');
  write(flags.includes('e') ? text.replaceAll('\\n', '\n').replaceAll('\\t', '\t') : text);
  if (!flags.includes('n')) write('\n');
  return 0;
};

export const xargs: Command = async (args, { input = '', call }) => {
  const allowed = '0|null r|no-run-if-empty n|max-args= L= I= d|delimiter= P|max-procs=';
  const { operands, has, last } = readFlags('xargs', args, { allowed, isPrefix: true });
  const [name = 'echo', ...fixed] = operands;
  if (name === 'xargs') throw new Refusal('`xargs` cannot run itself. Use a second pipe.');
  const [marker, delimiter] = [last('I'), has('0') ? '\0' : last('d')?.replace('\\n', '\n')];
  const byLine = marker !== undefined || has('L');
  const items = (delimiter ? input.split(delimiter) : byLine ? linesOf(input) : input.split(/\s+/)).filter(Boolean);
  if (items.length > MOST_XARGS_WORDS || items.some(({ length }) => length > LONGEST_XARGS_ITEM)) {
    throw new Refusal('That is too much for `xargs`. Narrow the list, or use `rg -g GLOB`.');
  }
  if (marker === '') throw new CommandError('-I needs a marker, such as {}');
  if (marker && fixed.join(' ').split(marker).length > MOST_MARKERS) {
    throw new CommandError(`the marker ${marker} stands in the command too often`);
  }
  const size = marker ? 1 : countOf(last('n') ?? last('L') ?? '0') || items.length;
  let status = 0;
  for (let start = 0; start < items.length; start += size) {
    const batch = items.slice(start, start + size);
    const words = marker ? fixed.map((word) => word.split(marker).join(batch[0])) : [...fixed, ...batch];
    if ((await call([name, ...words])) !== 0) status = 123;
  }
  return status;
};
