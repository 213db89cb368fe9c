import { isExecutable, type Reach, type Sandbox } from './backend';

const PROGRAM = '/usr/bin/sandbox-exec';
// For users' names, logging and certificates. None starts a program or opens the keychain.
const SERVICES = [
  'com.apple.system.opendirectoryd.libinfo',
  'com.apple.system.opendirectoryd.membership',
  'com.apple.system.notification_center',
  'com.apple.system.logger',
  'com.apple.logd',
  'com.apple.bsd.dirhelper',
  'com.apple.trustd.agent',
];
const NETWORK_SERVICES = ['com.apple.SystemConfiguration.configd', 'com.apple.SystemConfiguration.DNSConfiguration'];

/** The sandbox of macOS. It follows the published rules of its profile language, and has not been tried on a Mac. */
export function seatbelt(): Sandbox | undefined {
  if (!isExecutable(PROGRAM)) return undefined;
  return {
    name: 'sandbox-exec',
    canMount: false,
    canLayer: false,
    enter: (reach) => Promise.resolve([PROGRAM, '-p', seatbeltProfile(reach)]),
  };
}

/** A later rule wins, so the mounts' order gives the same view as on Linux, with each folder at its real path. */
export function seatbeltProfile({ mounts, hasNetwork }: Reach): string {
  const below = (path: string): string => `(subpath "${path.replace(/["\\]/g, '\\$&')}")`;
  const services = [...SERVICES, ...(hasNetwork ? NETWORK_SERVICES : [])];
  return [
    '(version 1)',
    '(deny default)',
    '(allow process-exec process-fork sysctl-read ipc-posix-shm ipc-posix-sem pseudo-tty file-read*)',
    '(allow signal process-info* (target same-sandbox))',
    `(allow mach-lookup ${services.map((name) => `(global-name "${name}")`).join(' ')})`,
    '(allow file-write-data file-ioctl (regex #"^/dev/(null|zero|ptmx|dtracehelper|fd/[0-9]+)$"))',
    '(allow system-socket (socket-domain AF_UNIX))',
    ...mounts.flatMap(({ kind, from, to }) => [
      // Names and sizes stay visible, as a program looks at each folder on the way to a file.
      ...(from === to ? [] : [`(deny file-read-data file-read-xattr ${below(to)})`]),
      `(allow file-read-data file-read-xattr ${below(from)})`,
      ...(kind === 'writable'
        ? [
            `(allow file-write* ${below(from)})`,
            `(allow network-bind network-inbound (local unix-socket ${below(from)}))`,
            `(allow network-outbound (remote unix-socket ${below(from)}))`,
          ]
        : []),
    ]),
    '(allow network-bind network-inbound (local ip "localhost:*"))',
    `(allow network-outbound (remote ip "${hasNetwork ? '*' : 'localhost'}:*"))`,
    ...(hasNetwork
      ? ['(allow system-socket)', '(allow network-outbound (literal "/private/var/run/mDNSResponder"))']
      : []),
  ].join('\n');
}
