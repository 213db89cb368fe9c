import { oldTextOf } from '../reviewed-file';
import { anyOf, hitAt, sightings, type Rule, type Sighting } from '../rule';

const EFFECTS: { does: string; pattern: RegExp; asked: RegExp }[] = [
  {
    does: 'uses the network',
    asked: /\b(https?|download|upload|fetch|network|request|socket)\b(?!:)/i,
    pattern: anyOf(
      /\b(requests|httpx|axios|https?)\.(get|post|put|delete|request|Get|Post|NewRequest)\(|\burlopen\(|(?<![\w.]|function |def |fn )fetch\(/,
      /\bsocket\.(socket|create_connection)\(|\bnet\.Dial\w*\(|TcpStream::connect|reqwest::|new (XMLHttpRequest|WebSocket|Socket|HttpClient)\(/,
      /\.openConnection\(|HttpClient\.new|Net::HTTP|\bcurl_(exec|easy_perform)\(/,
    ),
  },
  {
    does: 'starts a process or runs text as code',
    asked: /\b(subprocess|spawn|shell|exec|eval)\b/i,
    pattern: anyOf(
      /\bsubprocess\.(run|call|check_\w+|Popen)\(|\bos\.(system|popen)\(|\b(execSync|execFileSync|execFile|spawnSync)\(|child_process\./,
      /\bexec\.Command\w*\(|process::Command|getRuntime\(\)\.exec|new ProcessBuilder|Process\.Start\(|\b(shell_exec|proc_open|popen)\(/,
      /(?<![\w.:>]|def |fn |func |function )(eval|exec|system)\((?![^()]*\)\s*\{)|new Function\(/,
    ),
  },
  {
    does: 'writes or deletes files',
    asked: /\b(files?|director(y|ies)|folders?|disk)\b/i,
    pattern: anyOf(
      /\bopen\(.*["'][wa][bt+]*["']|\.write_(text|bytes)\(|\bshutil\.(rmtree|move)\(|\bos\.(remove|unlink|Remove(All)?|WriteFile|Create)\(/,
      /\b(writeFile|appendFile|unlink|rmdir)(Sync)?\(|\b(fs\.rm|rmSync)\(|\bfs::(write|remove_\w+)\(|File::create\(/,
      /\bFiles\.(write\w*|delete\w*)\(|new File(Writer|OutputStream)\(|\bFile\.(WriteAll\w+|Delete|write|delete)\(|file_put_contents\(/,
    ),
  },
  {
    does: 'changes global state',
    asked: /\b(global|environ\w*)\b/i,
    pattern: anyOf(
      /^\s*global \w|\bos\.(environ\[.*\] *=[^=]|chdir\(|Setenv\(|Chdir\()|\bsys\.(path\.(insert|append)|setrecursionlimit)\(|\bbuiltins\.\w+ *=[^=]/,
      /\b(process\.env|globalThis|global)\.\w+ *=[^=]|\b(Array|Object|String)\.prototype\.\w+ *=[^=]|process\.chdir\(/,
      /\benv::set_(var|current_dir)\(|\bstatic mut\b|System\.setProperty\(|Environment\.SetEnvironmentVariable\(|\b(putenv|setenv|ini_set)\(/,
    ),
  },
];
const ANY_EFFECT = anyOf(...EFFECTS.map(({ pattern }) => pattern));

export const newEffect: Rule = {
  name: 'new-effect',
  criterion: 'side-effects',
  severity: 'warning',
  summary:
    'A file starts to use the network, run processes, write files or change global state. It is information in a new file, or if the issue speaks of it.',
  check({ source, issue }) {
    // The mode of `open` is a string, so the text is searched, and a match counts if it starts in code.
    const found = sightings(source, ANY_EFFECT, 'text').filter(({ line, match }) =>
      line.code.charAt(line.text.indexOf(match)).trim(),
    );
    // In these languages such names are ordinary functions of the project.
    const isOrdinary = ({ file, match }: Sighting): boolean =>
      /^(rust|go|java|c#)$/.test(file.language ?? '') && /^(eval|exec|system|fetch|\.write_\w+)\($/.test(match);
    return EFFECTS.flatMap(({ does, pattern, asked }) =>
      found
        .filter((sighting) => pattern.test(sighting.line.text) && !isOrdinary(sighting))
        .filter(
          ({ file }, index, all) =>
            all[index - 1]?.file !== file &&
            !oldTextOf(file)
              .split('\n')
              .some((text) => pattern.test(text.slice(0, 500))),
        )
        .map((sighting) =>
          hitAt(sighting, `This ${does}, which the file did not before.`, {
            severity: sighting.file.kind === 'add' || asked.test(issue.slice(0, 300)) ? 'info' : 'warning',
          }),
        ),
    );
  },
};
