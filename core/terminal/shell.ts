import {
  parse,
  type AndOr,
  type CommandNode,
  type PipelineNode,
  type Redirection,
  type Statement,
  type Word,
} from 'unbash';
import type { Context } from './command';
import { commandNamed } from './commands';
import type { Files } from './files';
import { Pipe } from './pipe';
import { CommandError, PipeFull, Refusal } from './problems';
import { expand } from './words';

const LONGEST_LINE = 4000;
const DISCARD = /^(\/dev\/null|nul|\$null)$/i;
const BROKEN_PIPE = 141;

type Sink = (text: string) => void;
interface Streams extends Pick<Context, 'place' | 'input' | 'isShown'> {
  out: Sink;
  err: Sink;
}

/** Interprets one command line. It starts nothing itself, and knows only lists, pipes and redirections to nowhere. */
export class Shell {
  /** Some command's output did not fit its pipe, so what came after it is incomplete. */
  overflowed = false;

  constructor(
    private readonly files: Files,
    private readonly signal: AbortSignal,
    private readonly checkTime: () => void,
  ) {}

  async run(line: string, place: Context['place'], show: Sink): Promise<number> {
    if (line.length > LONGEST_LINE) throw new Refusal(`A command line has at most ${LONGEST_LINE} characters.`);
    const { commands, errors = [] } = parse(line.replaceAll('\r\n', '\n'));
    if (errors[0]) throw new Refusal(`Syntax error: ${errors[0].message}. Put patterns in single quotes.`);
    return this.statements(commands, { place, isShown: true, out: show, err: show });
  }

  private async statements(statements: readonly Statement[], streams: Streams): Promise<number> {
    let status = 0;
    for (const { command, background } of statements) {
      if (background) throw new Refusal('Nothing runs in the background. Use `;` or `&&`.');
      status = await this.list(command, streams);
    }
    return status;
  }

  private async list(node: PipelineNode | AndOr, streams: Streams): Promise<number> {
    if (node.type !== 'AndOr') return this.pipeline(node, streams);
    let status = 0;
    for (const [index, next] of node.commands.entries()) {
      const isDue = index === 0 || (node.operators[index - 1] === '&&') === (status === 0);
      if (isDue) status = await this.pipeline(next, streams);
    }
    return status;
  }

  private async pipeline(node: PipelineNode, streams: Streams): Promise<number> {
    if (node.type !== 'Pipeline') return this.stage(node, streams);
    let [status, input] = [0, streams.input];
    for (const [index, command] of node.commands.entries()) {
      const pipe = new Pipe();
      const err = node.operators[index] === '|&' ? pipe.write : streams.err;
      const piped = index < node.commands.length - 1 ? { isShown: false, out: pipe.write, err } : {};
      status = await this.stage(command, { ...streams, place: { ...streams.place }, input, ...piped });
      input = pipe.text;
    }
    return node.prefixes.some(({ type }) => type === 'Negation') ? Number(status === 0) : status;
  }

  private async stage(node: CommandNode, streams: Streams): Promise<number> {
    try {
      return await this.command(node, streams);
    } catch (error) {
      if (!(error instanceof PipeFull)) throw error;
      this.overflowed = true;
      return BROKEN_PIPE;
    }
  }

  private async command(node: CommandNode, streams: Streams): Promise<number> {
    if (node.type === 'BraceGroup') return this.statements(node.body.commands, streams);
    if (node.type === 'Subshell')
      return this.statements(node.body.commands, { ...streams, place: { ...streams.place } });
    if (node.type === 'Redirected') return this.command(node.command, await this.redirected(node.redirects, streams));
    if (node.type !== 'Command') {
      throw new Refusal(
        'There are no loops, conditions or functions. Name several files at once, or pipe into `xargs`.',
      );
    }
    if ([...node.prefix, ...node.args].some(({ type }) => type === 'Assignment')) {
      throw new Refusal('There are no variables. Write the command without the assignment.');
    }
    const redirected = await this.redirected(node.redirects, streams);
    const words = [node.name, ...node.args].filter((word): word is Word => word?.type === 'Word');
    return this.call(expand(words, this.files, streams.place.folder, this.checkTime), redirected);
  }

  private async call([name, ...args]: readonly string[], streams: Streams): Promise<number> {
    const { files, signal, checkTime } = this;
    checkTime();
    if (name === undefined) return 0;
    const { place, input, isShown, out: write, err } = streams;
    const complain = (message: string): void => err(`${name}: ${message}\n`);
    const call: Context['call'] = (words) => this.call(words, { ...streams, place: { ...place }, input: undefined });
    try {
      return await commandNamed(name)(args, { files, place, input, isShown, signal, checkTime, write, complain, call });
    } catch (error) {
      if (!(error instanceof CommandError)) throw error;
      complain(error.message);
      return 1;
    }
  }

  private async redirected(redirections: readonly Redirection[], before: Streams): Promise<Streams> {
    const streams = { ...before };
    for (const redirection of redirections) {
      if (redirection.type !== 'Redirect') throw new Refusal('There are no here-documents. Pipe from `echo`.');
      const { operator, descriptor, target } = redirection;
      const name = target?.value ?? '';
      let sink: Sink = () => undefined;
      if (operator === '<') {
        if (!DISCARD.test(name)) streams.input = await this.files.text(this.files.open(streams.place.folder, name));
        continue;
      } else if (operator === '>&' && /^[12]$/.test(name)) sink = name === '1' ? streams.out : streams.err;
      else if (!DISCARD.test(name))
        throw new Refusal('The terminal is read-only. Leave out the redirection to a file.');
      const isErrors = descriptor?.type === 'FileDescriptor' && descriptor.value === 2;
      if (isErrors || operator.startsWith('&')) streams.err = sink;
      if (!isErrors) streams.out = sink;
    }
    return streams;
  }
}
