import { toLines } from './wrapping';

/** What a generated patch says of itself, in comment lines above the diff, which `git apply` passes over. */
export interface Provenance {
  diagnosis: string;
  model?: string;
  traceId?: string;
  /** The commit that it was written against, where that was not HEAD. */
  base?: string;
  /** In US dollars, where its agent said. */
  cost?: number;
}

const TITLE = '# Patchjury candidate, format 1';
const LONGEST_HEADER = 64_000;

export function withProvenance(diff: string, { diagnosis, model, traceId, base, cost }: Provenance): string {
  const fields = Object.entries({ model, trace: traceId, base, cost: cost?.toFixed(4) }).flatMap(([name, value]) =>
    value === undefined ? [] : `${name}: ${value.replace(/\s+/g, ' ')}`,
  );
  const lines = [...fields, '', ...diagnosis.split(/\r\n|[\n\r\u2028\u2029]/)];
  return [TITLE, ...lines.map((line) => `# ${line.replace(/\p{Cc}/gu, ' ')}`.trimEnd()), diff].join('\n');
}

/** Undefined for a patch from elsewhere. Anyone can write these lines, so they are claims. */
export function provenanceOf(patch: string): Provenance | undefined {
  // A patch that went through a mail or a web page has other spaces and line endings.
  const lines = toLines(patch.slice(0, LONGEST_HEADER).replaceAll('\u00A0', ' ')).map((line) => line.trimEnd());
  if (lines[0] !== TITLE) return undefined;
  const end = lines.findIndex((line) => !line.startsWith('#'));
  const comment = lines.slice(1, end).map((line) => line.slice(2));
  const [fields = '', ...paragraphs] = comment.join('\n').split('\n\n');
  return {
    diagnosis: paragraphs.join('\n\n').trim(),
    model: /^model: (.+)$/m.exec(fields)?.[1],
    traceId: /^trace: ([\w-]+)$/m.exec(fields)?.[1],
    base: /^base: ([0-9a-f]{40,64})$/m.exec(fields)?.[1],
    cost: Number(/^cost: (\d+\.\d+)$/m.exec(fields)?.[1]) || undefined,
  };
}
