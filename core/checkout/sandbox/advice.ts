import { resolve } from 'node:path';
import { listOf } from '../../support/text';
import { withHome } from './confinement';
import { REFUSAL } from './gateway';
import { isWithin, realPathOf } from './paths';

const NO_NETWORK =
  /ENOTFOUND|EAI_AGAIN|ENETUNREACH|ECONNREFUSED|Connection refused|Network is unreachable|name resolution|Name or service not known|nodename nor servname|Could not resolve (host|proxy)|Couldn't (resolve host|connect to server)|dial (tcp|udp)|UnknownHostException|Unknown host|Could not transfer artifact|dns error|fetch failed/i;
const NOT_FOUND =
  /ENOENT|No such file|not found|can(not|'t|’t) (find|open|access|stat|cd)|could not (find|open|read)|failed to (read|load|open)|does not exist|FileNotFound|NoSuchFile|Operation not permitted/i;
const READ_ONLY = /EROFS|Read-only file system/i;
const PATH = /['"`]([^'"`\n]{1,400})['"`]|[\w~.@+/-]*[/.][\w.@+/-]*\w/g;
const MOST_LINES = 200;
const LONGEST_LINE = 2000;

export interface Obstacles {
  hasNetwork: boolean;
  isSetup: boolean;
  /** The user's project, from whose top relative paths start. */
  root: string;
  /** Whether the command cannot see this real path, which the user has. */
  isHidden: (path: string) => boolean;
}

/** Which option would help, if the output of a failed command shows that the sandbox was in its way. */
export function adviceOn(output: string, { hasNetwork, isSetup, root, isHidden }: Obstacles): string[] {
  const lines = output.split('\n').filter((line) => line.length <= LONGEST_LINE && NOT_FOUND.test(line));
  const named = lines.slice(0, MOST_LINES).flatMap((line) => [...line.matchAll(PATH)]);
  const paths = [...new Set(named.map(([word, inQuotes]) => resolve(root, withHome(inQuotes ?? word))))];
  const hidden = paths.filter((path) => {
    const real = realPathOf(path);
    return real !== undefined && isHidden(real);
  });
  const [ignored, outside] = [true, false].map((inside) => hidden.filter((path) => isWithin(root, path) === inside));
  return [
    !hasNetwork &&
      (NO_NETWORK.test(output) || output.includes(REFUSAL)) &&
      (isSetup
        ? 'A setup command reaches the internet through a web proxy, and your own servers only if it or your package settings name them. --allow-network opens the whole network.'
        : 'The sandbox has no network, and the commands seem to want one, or a server on this machine. --allow-network opens it.'),
    outside?.[0] && `The sandbox hides ${listOf(outside)}. --allow-read PATH shows a file or a folder.`,
    ignored?.[0] &&
      `A checkout lacks ${listOf(ignored)}. Make what is built from the code with --setup, and show other files with --allow-read PATH.`,
    READ_ONLY.test(output) &&
      'The sandbox lets commands write only to their checkout, home and temporary folder. --setup can change installed packages, and --no-sandbox lifts every limit.',
  ].filter((line) => typeof line === 'string');
}
