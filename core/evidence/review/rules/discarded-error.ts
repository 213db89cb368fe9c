import type { Codebase } from '../../../repo/codebase';
import type { Line } from '../lines';
import type { ReviewedFile } from '../reviewed-file';
import { hitAt, type Hit } from '../rule';

interface Forms {
  /** Each finds the name of what is called. */
  drops: RegExp[];
  /** On the line of a call whose error is looked at. */
  heeds: RegExp;
  /** The declaration of a function of this name that can fail. */
  fallible: (name: string) => RegExp;
}

const FORMS: Record<string, Forms> = {
  go: {
    drops: [/^\s*(?:[\w.]+, *)*_ *:?= *(?:[\w.]+\.)?(\w+)\(/, /^\s*(?:[\w.]+\.)?(\w+)\(.*\)\s*$/],
    heeds: /\berr\w* *:?=|^\s*return\b/,
    fallible: (name) => new RegExp(String.raw`^func (\([^)]*\) )?${name}\(.*\berror\)? \{`, 'm'),
  },
  rust: {
    drops: [
      /^\s*(?:let )?_ *= *(?:[\w.:]+[.:])?(\w+)!?\(/,
      /(\w+)!?\((?:[^()]|\([^()]*\))*\)(?:\.await)?\.(?:ok\(\);|unwrap_or_default\(\))/,
    ],
    heeds: /\)(\.await)?(\?|\.(unwrap\(|expect\(|map_err\(|context\())/,
    fallible: (name) => new RegExp(String.raw`\bfn ${name}\b[^{;]*-> *[\w:]*Result\b`),
  },
};

/** In Go and Rust an error is a value, and is lost by not looking at it. */
export function discardedErrors(file: ReviewedFile, codebase: Codebase | undefined): Hit[] {
  const forms = FORMS[file.language ?? ''];
  if (!forms) return [];
  const droppedBy = ({ code }: Line): string | undefined =>
    forms.drops.map((form) => form.exec(code)?.[1]).find(Boolean);
  return file.runs.flatMap(({ added, removed }) =>
    added.flatMap((line) => {
      const name = droppedBy(line);
      if (name === undefined || file.removed.some((old) => droppedBy(old) === name)) return [];
      const heeds = ({ code }: Line): boolean =>
        new RegExp(String.raw`\b${name}!?\(`).test(code) && forms.heeds.test(code);
      const isFallible = codebase?.filesWith(name, file.path).some(({ text }) => forms.fallible(name).test(text));
      // A line that only returns a call's value may return no error.
      const wasHeeded = removed.some((old) => heeds(old) && (isFallible === true || !/^\s*return\b/.test(old.code)));
      if (wasHeeded && !added.some(heeds))
        return hitAt({ file, line }, `The error of \`${name}\` was handled before, and is now thrown away.`);
      return isFallible && /\b_ *:?=|\.ok\(\);/.test(line.code)
        ? hitAt({ file, line }, `The error of \`${name}\` is thrown away.`, { severity: 'info' })
        : [];
    }),
  );
}
