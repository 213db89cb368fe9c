// Names and messages come from patches. VS Code reads markup in several places where it looks as if it would not.

/** A notification turns `[text](command:…)` into a link that runs the command. */
export function forNotification(text: string): string {
  return text.replaceAll('](', ']\u200B(');
}

/** A picker turns `$(name)` into an icon. */
export function forPicker(text: string): string {
  return text.replaceAll('$(', '$\u200B(');
}

export function countOf(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
