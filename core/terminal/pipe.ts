import { PipeFull } from './problems';

export const PIPE_CHARACTERS = 8 * 2 ** 20;

/** Holds a command's output, up to a limit. */
export class Pipe {
  text = '';

  readonly write = (more: string): void => {
    const room = PIPE_CHARACTERS - this.text.length;
    this.text += more.length <= room ? more : more.slice(0, more.lastIndexOf('\n', room - 1) + 1 || room);
    if (more.length > room) throw new PipeFull();
  };
}
