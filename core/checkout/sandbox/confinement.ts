import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { InputError } from '../../support/errors';

/** The user's choices of how far candidates' code is kept from their machine. With none, it is in the sandbox. */
export interface Confinement {
  /** False runs the code with all of the user's permissions. */
  sandbox?: boolean;
  /** Put in front of every command. It takes the place of the sandbox. */
  wrapper?: string;
  allowNetwork?: boolean;
  /** Files and folders that the code may read, although the sandbox hides them or git ignores them. */
  allowRead?: string[];
}

/** Only these choices, out of a larger set of options. Paths become absolute, so that they can be stored. */
export function confinementOf({ sandbox, wrapper, allowNetwork, allowRead }: Confinement): Confinement {
  return {
    sandbox: sandbox === false ? false : undefined,
    wrapper,
    allowNetwork,
    allowRead: allowRead?.map((path) => resolve(withHome(path))),
  };
}

export function wantsSandbox({ sandbox, wrapper }: Confinement): boolean {
  return sandbox !== false && wrapper === undefined;
}

export function checkConfinement({ allowRead = [] }: Confinement): void {
  const missing = allowRead.find((path) => path.trim() === '' || !existsSync(withHome(path)));
  if (missing !== undefined) throw new InputError(`"${missing}", which the commands may read, does not exist.`);
}

/** Spells out a home folder that is written as a shell would take it. */
export function withHome(path: string): string {
  return path.replace(/^(~|\$HOME|\$\{HOME\})(?=[\\/]|$)/, () => homedir());
}
