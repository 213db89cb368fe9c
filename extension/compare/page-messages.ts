import * as z from 'zod/mini';
import { CASE_COMMANDS, LONGEST_EXPRESSION, type FromPage, type Sheet } from './sheet';

const schema = z.discriminatedUnion('kind', [
  z.object({ kind: z.enum(['ready', 'cancel-probes']) }),
  z.object({ kind: z.literal('answer'), question: z.string(), option: z.nullable(z.string()) }),
  z.object({ kind: z.literal('try'), expression: z.string().check(z.maxLength(LONGEST_EXPRESSION)) }),
  z.object({ kind: z.literal('command'), name: z.enum(CASE_COMMANDS) }),
  z.object({
    kind: z.literal('open'),
    id: z.string(),
    path: z.optional(z.string()),
    line: z.optional(z.int().check(z.positive())),
  }),
  z.object({ kind: z.enum(['apply', 'apply-with-tests', 'reject', 'more', 'refine', 'edit']), id: z.string() }),
  z.object({
    kind: z.enum(['chose', 'apply-chosen', 'branch-chosen']),
    hunks: z.array(z.string()).check(z.minLength(1)),
  }),
]);

/** The page shows untrusted text, so it is believed only where it names what it was shown. */
export function readMessage(data: unknown, sheet: Sheet | undefined): FromPage | undefined {
  const message = schema.safeParse(data).data;
  if (message?.kind === 'answer') return wasOffered(message, sheet) ? message : undefined;
  if (message?.kind === 'try') return sheet?.behaviour?.box && message;
  if (message && 'id' in message) return sheet?.columns.some(({ id }) => id === message.id) ? message : undefined;
  if (!message || !('hunks' in message)) return message;
  const offered = new Set(sheet?.hunks.filter(({ canChoose }) => canChoose).map(({ key }) => key));
  return message.hunks.every((key) => offered.has(key)) ? message : undefined;
}

function wasOffered({ question, option }: Extract<FromPage, { kind: 'answer' }>, sheet: Sheet | undefined): boolean {
  const { questions = [], answers = [], box } = sheet?.behaviour ?? {};
  if (option === null) return answers.some(({ id }) => id === question);
  if (box?.tried?.id === question) return option === 'none';
  const open = questions.find(({ id }) => id === question);
  return !!open && ['any', open.allowsNone && 'none', ...open.options.map(({ id }) => id)].includes(option);
}
