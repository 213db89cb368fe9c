import { createInterface } from 'node:readline';
import type { Jury, Ranking } from '../../core';
import { terminalWidth, wrapped } from './render/columns';
import { questionText } from './render/questions-text';
import { interruption } from './shared';
import { printLines } from './terminal';

export function canAsk({ format }: { format: string }): boolean {
  return format === 'text' && process.stdin.isTTY && process.stdout.isTTY;
}

/** Asks the open questions one after another, until none is left or the user stops. */
export async function ask(jury: Jury, first: Ranking): Promise<Ranking> {
  let ranking = first;
  if (!ranking.questions?.length) return ranking;
  const summary = ranking.evidence.find(({ leads }) => leads)?.summary ?? ranking.summary;
  await printLines([...wrapped(summary, terminalWidth()), '']);
  // The terminal does the editing, and so Ctrl+C stays a signal.
  const reader = createInterface({ input: process.stdin, terminal: false, signal: interruption.signal });
  const replies = reader[Symbol.asyncIterator]();
  const given: string[] = [];
  try {
    for (let question = ranking.questions[0]; question; question = ranking.questions?.[0]) {
      const choices = [...question.options.map(({ id }) => id), 'none', 'any', ...(given.length > 0 ? ['back'] : [])];
      await printLines(questionText(question, ranking));
      let reply: string;
      do {
        process.stdout.write(`Which do you want? ${choices.join(', ')}, or Enter to stop: `);
        const next = await replies.next();
        reply = next.done ? '' : next.value.trim().toLowerCase();
      } while (reply !== '' && !choices.includes(reply));
      await printLines(['']);
      interruption.signal.throwIfAborted();
      if (reply === '') break;
      if (reply === 'back') ranking = await jury.answer(given.pop() ?? '', null);
      else {
        ranking = await jury.answer(question.id, reply);
        given.push(question.id);
      }
    }
  } finally {
    reader.close();
  }
  return ranking;
}
