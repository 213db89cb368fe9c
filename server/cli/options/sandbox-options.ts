import type { Command } from 'commander';
import { collect } from '../shared';

/** For each command that runs candidates' code. The flags parse into a `Confinement`. */
export function addSandboxOptions(command: Command): Command {
  return command
    .option('--allow-network', "let the code use the network, and this machine's own servers")
    .option('--allow-read <path>', 'let it read a file or folder that is hidden or ignored (repeatable)', collect)
    .option('--no-sandbox', 'run the code with all of your permissions')
    .option('--wrapper <command>', 'put this in front of each command, in place of the sandbox');
}
