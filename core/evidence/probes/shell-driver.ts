import { MESSAGE_MARK } from '../../checkout/dialogue';
import { PROBE_LIMITS } from './script';

/** Output of this size is taken to be endless. No file may grow much larger, so that it cannot fill the disk. */
export const FLOOD_BYTES = 128 * 2 ** 20;

/**
 * For bash, or any POSIX shell. `sh driver.sh FOLDER FIRST LAST` runs the files `FIRST.sh` to `LAST.sh` of the folder.
 * It saves the shell's state after each, so that another shell can go on if this one is ended.
 */
export const DRIVER = String.raw`
__folder=$1 __next=$2 __last=$3 __path=$PATH __status=0 __bash=$BASH_VERSION
set --
exec 9>&1 </dev/null >/dev/null 2>&1
ulimit -S -c 0; ulimit -S -f ${FLOOD_BYTES / 512}; ulimit -S -d ${PROBE_LIMITS.memoryMb * 1024}
[ -z "$__bash" ] || shopt -s expand_aliases
RANDOM=1

__say() (
  set +eux; PATH=$__path; unset IFS; unset -f head od tr cksum wc rm printf
  printf '\n${MESSAGE_MARK}{"status":%s,"exited":%s,"size":%s,"sum":"%s","hex":"%s"}\n' "$1" "$2" \
    "$(wc -c <"$__folder/out")" "$(cksum <"$__folder/out" | tr -dc 0-9)" \
    "$(head -c ${PROBE_LIMITS.fileBytes} "$__folder/out" | od -An -v -tx1 | tr -dc 0-9a-f)" >&9
  rm -f "$__folder/out"
)
__save() (
  set +eux
  if [ -n "$__bash" ]; then
    for __name in $(compgen -v); do
      case $__name in __* | _ | BASH* | FUNCNAME | SHELLOPTS | UID | EUID | PPID | GROUPS | LINENO | RANDOM | SRANDOM | SECONDS | EPOCH*) ;; *) declare -p "$__name" ;; esac
    done
    declare -f; shopt -p; alias -p
  else
    set | PATH=$__path grep -v -E '^(__|PPID=)'; export -p
  fi
  echo 'cd "$PWD"'; echo "umask $(umask)"
) >"$__folder/state"
__return() { return "$1"; }

if [ "$__next" -gt 0 ]; then
  command . "$__folder/state"; command . "$__folder/options"
  __step=0
  while [ "$__step" -lt "$__next" ]; do
    [ ! -f "$__folder/$__step.function" ] || [ -n "$__bash" ] || command . "$__folder/$__step.sh"
    __step=$((__step + 1))
  done
fi
trap '{ __say $? true; } 2>/dev/null' EXIT
while [ "$__next" -le "$__last" ]; do
  set +e; __save; set +o >"$__folder/options"
  # A failure is an outcome, so set -e must not end the shell.
  if { __return "$__status"; command . "$__folder/$__next.sh"; { __status=$?; } 2>/dev/null; } >"$__folder/out" 2>&1; then :; fi
  __say "$__status" false
  __next=$((__next + 1))
done
`;
