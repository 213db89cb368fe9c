import { Command, Option } from 'commander';
import { InputError, partsOf, TRACE_FORMAT, traceMarkdown, type Trace } from '../../../core';
import { options, withJury, type SharedFlags } from '../shared';
import { printJson, printLines, warn, type Line } from '../terminal';

type TracesOptions = SharedFlags<'text' | 'json' | 'markdown'>;

export function tracesCommand(): Command {
  return new Command('traces')
    .description('list the runs of language models in this repository, or show all that was said in one')
    .argument('[id]', 'a trace, or the start or end of its id')
    .addOption(options.repo())
    .addOption(
      new Option('--format <format>', 'how to print the traces, which as JSON take one line each')
        .choices(['text', 'json', 'markdown'])
        .default('text'),
    )
    .action((id: string | undefined, { repo, format }: TracesOptions) =>
      withJury({ repo }, async (jury) => {
        if (id !== undefined) return printTrace(await jury.traces(id), format);
        let isEmpty = true;
        for await (const trace of await jury.traces()) {
          isEmpty = false;
          if (trace instanceof InputError) warn(trace.message);
          else await (format === 'text' ? printLines([rowOf(trace)]) : printTrace(trace, format));
        }
        if (isEmpty) warn('No language model has run in this repository yet.');
      }),
    );
}

function printTrace(trace: Trace, format: TracesOptions['format']): Promise<void> {
  if (format === 'json') return printJson({ format: TRACE_FORMAT, ...trace });
  if (format === 'markdown') return printLines(linesOf(traceMarkdown(trace)));
  return printLines(
    partsOf(trace).flatMap(({ heading, text }): Line[] => [
      [['bold', heading]],
      ...linesOf(text).map((line) => `  ${line}`),
      '',
    ]),
  );
}

function linesOf(text: string): string[] {
  return text.replaceAll('\t', '    ').split(/\r?\n/);
}

function rowOf({ id, agent, model, ending, usage }: Trace): Line {
  const tokens = String(usage.inputTokens + usage.outputTokens).padStart(7);
  const outcome: Line = [[ending === 'finished' ? 'green' : 'yellow', ending.padEnd(11)]];
  return [['bold', id], `  ${agent.padEnd(18)}  `, ...outcome, ['dim', ` ${tokens} tokens  ${model}`]];
}
