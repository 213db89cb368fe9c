import { isCredentialFile } from '../patch/setup-files';
import { Outgoing } from '../store/outgoing';
import { REDACTED } from '../support/redact';
import type { Trace } from './trace';

/** The trace as it may be shown, exported or sent on: without credential files, and with secrets redacted. */
export function outgoingTrace(trace: Trace): Trace {
  const outgoing = new Outgoing();
  const inputs = new Map<string, unknown>();
  const messages = trace.messages.map((message) => {
    if (message.role === 'assistant') for (const { id, input } of message.calls) inputs.set(id, input);
    if (message.role !== 'tool') return message;
    if (!filesNamedIn(inputs.get(message.callId)).some((path) => isCredentialFile(path, message.text))) return message;
    outgoing.remember(message.text);
    return { ...message, text: REDACTED };
  });
  const said = withTexts({ messages, result: trace.result, problem: trace.problem }, (text) =>
    outgoing.withoutSetup(text),
  );
  return { ...trace, ...withTexts(said, (text) => outgoing.withoutSecrets(text)) };
}

/** A tool takes a path, or a command that may hold some. */
function filesNamedIn(input: unknown): string[] {
  const { path, command } = (input ?? {}) as Record<string, unknown>;
  return [...(typeof path === 'string' ? [path] : []), ...(typeof command === 'string' ? wordsOf(command) : [])];
}

/** Without `process.env` and the like, which a command is more likely to search for than to read. */
function wordsOf(command: string): string[] {
  return command
    .split(/[\s;|&<>'"]+/)
    .filter((word) => !/^(process|import\.meta|os|self|this|request)\\?\./.test(word));
}

function withTexts<T>(value: T, change: (text: string) => string): T {
  return JSON.parse(JSON.stringify(value, (_, one: unknown) => (typeof one === 'string' ? change(one) : one))) as T;
}
