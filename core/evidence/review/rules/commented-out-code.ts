import { hasCode, uncommented, type Line } from '../lines';
import type { Hit, Rule } from '../rule';

const LOOKS_LIKE_CODE =
  /^(([\w<>[\]]+ )?[\w$.[\]]+ *[-+:]?= *\S.*[^.]|[\w$.]+!?\(.*\);?|(const|let|var|return|import|raise|throw) .*[;)\]'"]|(if|for|while|def|elif) .*[)\]\w] ?[:{]|\};?|else:)$/;

function contentOf({ comment }: Line): string {
  return comment.replace(/^(#|\/\/)\s*/, '').trim();
}

export const commentedOutCode: Rule = {
  name: 'commented-out-code',
  criterion: 'minimality',
  severity: 'warning',
  summary: 'Code is turned into a comment, or added as one.',
  check: ({ code }) =>
    code.flatMap((file) =>
      file.runs.flatMap(({ added, removed }): Hit[] => {
        const comments = added.filter((line) => !hasCode(line) && /^(#|\/\/)(?![/!])/.test(line.comment));
        if (comments.length === 0) return [];
        const wasCode = new Set(
          removed
            .filter(hasCode)
            .map(uncommented)
            .filter((text) => text.length > 5),
        );
        const wasComment = new Set(file.removed.map(contentOf));
        const blocks: Line[][] = [];
        for (const line of comments) {
          if (blocks.at(-1)?.at(-1)?.number === line.number - 1) blocks.at(-1)?.push(line);
          else blocks.push([line]);
        }
        return blocks.flatMap((block) => {
          const codeLike = block.filter(
            (line) =>
              !wasComment.has(contentOf(line)) &&
              (wasCode.has(contentOf(line)) || LOOKS_LIKE_CODE.test(contentOf(line))),
          );
          // Code among sentences is an example, and one line alone may be a formula.
          const isCode =
            codeLike.some((line) => wasCode.has(contentOf(line))) ||
            (codeLike.length === block.length &&
              (block.length > 1 || /;$|\.\w+\(.*\)$/.test(block.map(contentOf).join())));
          const [line, endLine] = [codeLike[0]?.number ?? 0, codeLike.at(-1)?.number ?? 0];
          return isCode
            ? {
                file,
                line,
                endLine,
                message: 'This is commented-out code.',
                evidence: codeLike[0]?.text,
                fix: { kind: 'drop-lines', line, endLine },
              }
            : [];
        });
      }),
    ),
};
