import type { Definition } from '../../../repo/definitions';
import { decoratorsOf } from '../../../repo/signatures';
import { fieldOf, statementsOf, type SyntaxTree } from '../../../repo/syntax-tree';
import { isInTestModule } from '../impact';
import { anyOf, hitAt, sightings, type Hit, type Rule } from '../rule';

const UNFINISHED = anyOf(
  /\btodo!\(|\bunimplemented!\(\)|new NotImplementedException\(\)/,
  /\b(throw|panic|raise)\b.*["'`](TODO\b[^"'`]*|[Nn]ot (yet )?implemented( yet)?\.?|[Uu]nimplemented)["'`]/,
);
const TRIVIAL =
  /^(pass|\.\.\.|raise NotImplementedError(\(.*\))?|return( (None|null|nil|undefined|0|[Ff]alse|\[\]|\{\}|""|''))?)?;?$/s;

export const stub: Rule = {
  name: 'stub',
  criterion: 'precision',
  severity: 'warning',
  summary: 'A function is left unimplemented, or its working body is emptied.',
  check({ source, symbols }) {
    const hits = sightings(source, UNFINISHED, 'text')
      .filter(({ line }) => /\b(todo|unimplemented|throw|panic|raise)\b/.test(line.code))
      .filter(({ file, line }) => !file.after || !isInTestModule(file.path, file.after.source, line.number))
      .map((sighting) => hitAt(sighting, 'This is a stub: it fails whenever it is reached.'));
    for (const { file, fullName, owner, before, after } of symbols) {
      const [now, tree] = [after[0], file.after?.tree];
      if (file.role !== 'source' || !now?.callable?.whole || !tree || after.length > 1) continue;
      const body = bodyOf(now, tree);
      if (!body || !TRIVIAL.test(body.join('\n')) || /abstract|overload/.test(decoratorsOf(now, tree))) continue;
      const had =
        before[0] && file.before?.tree
          ? (bodyOf(before[0], file.before.tree)?.filter((text) => !TRIVIAL.test(text)).length ?? 0)
          : 0;
      const isPromised =
        /\b(TODO|FIXME)\b/.test(tree.textOf(now.node)) || (!owner && body.join().includes('NotImplemented'));
      const hit: Hit = {
        file,
        line: now.line,
        endLine: now.endLine,
        message: `\`${fullName}\` ${had ? 'has lost its body' : 'has no implementation'}.`,
      };
      const isReported = hits.some(
        (other) => other.file === file && now.line <= other.line && other.line <= now.endLine,
      );
      if ((had > Number(body.join().startsWith('return') || body.length === 0) || isPromised) && !isReported)
        hits.push(hit);
    }
    return hits;
  },
};

function bodyOf({ callable }: Definition, tree: SyntaxTree): string[] | undefined {
  const body = fieldOf(callable, 'body');
  if (!body || !/block|body|compound/.test(body.type)) return undefined;
  const statements = statementsOf(body).flatMap((node) => (node.type === 'statement_list' ? statementsOf(node) : node));
  return statements.map((node) => tree.textOf(node)).filter((text, index) => index > 0 || !/^r?("""|''')/.test(text));
}
