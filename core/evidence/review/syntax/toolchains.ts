import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { trialEnvironment } from '../../../checkout/environment';
import { runShell } from '../../../checkout/processes';
import type { Grammar } from '../../../repo/grammars';
import type { SyntaxFault } from '../../../repo/syntax';
import { withScratchFolder } from '../../../support/scratch';

const STOP = '-XDshould-stop.ifError=PARSE -XDshould-stop.ifNoError=PARSE';
/** Each only parses, and reads no other file. `fault` finds a line and a message in what it prints. */
const PARSERS: Partial<Record<Grammar, { file: string; command: string; fault: RegExp }>> = {
  go: { file: 'a.go', command: 'gofmt -e -l a.go', fault: /^a\.go:(?<line>\d+):\d+: (?<message>.*)/gm },
  rust: {
    file: 'a.rs',
    command: 'rustfmt --edition 2021 --color never < a.rs',
    fault: /^error(?:\[\w+\])?: (?<message>.*)\n\s*--> <stdin>:(?<line>\d+)/gm,
  },
  java: {
    file: 'A.java',
    command: `javac -J-Duser.language=en -encoding UTF-8 -proc:none ${STOP} A.java`,
    fault: /^A\.java:(?<line>\d+): error: (?<message>.*)/gm,
  },
  ruby: {
    file: 'a.rb',
    command: 'ruby --disable-gems -c a.rb',
    fault: /a\.rb:(?<line>\d+): (?<message>syntax error.*)/g,
  },
  php: {
    file: 'a.php',
    command: 'php -n -l a.php',
    fault: /Parse error: +(?<message>.*) in a\.php on line (?<line>\d+)/g,
  },
};
const SECONDS = 20;

/** What the installed toolchain's parser says. Undefined if there is none, or if it failed for another cause. */
export async function faultsByToolchain(grammar: Grammar, text: string): Promise<SyntaxFault[] | undefined> {
  const parser = PARSERS[grammar];
  if (!parser) return undefined;
  // An empty folder, so that no file of the project picks a toolchain or a plugin.
  return withScratchFolder(async (folder) => {
    await writeFile(join(folder, parser.file), text);
    const env = { ...trialEnvironment(process.env, (path) => path), RUSTUP_AUTO_INSTALL: '0' };
    const { exitCode, output } = await runShell(parser.command, { folder, env, timeoutSeconds: SECONDS });
    if (exitCode === 0) return [];
    const faults = [...output.matchAll(parser.fault)].map(({ groups: { line, message = '' } = {} }) => ({
      line: Number(line),
      message,
    }));
    return faults.length > 0 ? faults : undefined;
  });
}
