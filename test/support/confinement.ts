export const HAS_SANDBOX = !process.env.TESTS_LACK_SANDBOX;

/** What a user has to choose on this machine before code may run. */
export const CONFINEMENT = HAS_SANDBOX ? {} : { sandbox: false };

/** The same for a command line, if it is one that runs code. */
export function confined(args: string[]) {
  const runsCode = args.some((word) =>
    ['--test', '--check', '--commands', '--probe', '--probe-file', 'validate'].includes(word),
  );
  return HAS_SANDBOX || !runsCode ? args : [...args, '--no-sandbox'];
}
