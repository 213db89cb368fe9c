import { spawnSync } from 'node:child_process';

/** Runs a step of a script in view of the user, and ends the script if it fails. */
export function run(command: string, args: readonly string[], cwd?: string): void {
  const { status, error } = spawnSync(command, args, { stdio: 'inherit', cwd });
  if (error) console.error(`Could not run ${command}: ${error.message}`);
  if (status !== 0) process.exit(status ?? 3);
}
