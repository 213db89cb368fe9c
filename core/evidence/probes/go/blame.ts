import { posix } from 'node:path';
import type { Plan } from './plan';
import { HELD_ARGUMENT, type GeneratedFile, type Origin } from './program';

/** Mends or takes out each statement that the compiler names. False if it names none. */
export function blame(output: string, files: readonly GeneratedFile[], plans: readonly Plan[]): boolean {
  const errors = new Map<Origin, string[]>();
  const broken = new Set<GeneratedFile>();
  for (const [, name, line, message = ''] of output.matchAll(/^\S*?(zz_probe\d+\.go):(\d+)(?::\d+)?: (.*)/gm)) {
    const file = files.find(({ path }) => posix.basename(path) === name);
    const origin = file?.lines[Number(line) - 1]?.origin;
    // After a syntax error, the compiler may misread all that follows.
    if (!file || !origin || broken.has(file)) continue;
    if (message.startsWith('syntax error')) broken.add(file);
    errors.set(origin, [...(errors.get(origin) ?? []), message]);
  }
  // An import may only seem unused because the statement that uses it is wrong.
  const hasStatements = [...errors.keys()].some((origin) => 'step' in origin);
  const blamed = new Set<Plan>();
  for (const [origin, messages] of errors) {
    const [message = ''] = messages;
    if ('imported' in origin) {
      for (const plan of hasStatements ? [] : origin.plans) {
        const step = plan.imports.get(origin.imported)?.step;
        if (/imported (as \w+ )?and not used/.test(message)) plan.imports.delete(origin.imported);
        else if (step) plan.refuseImport(step, origin.imported, message);
      }
      continue;
    }
    const { plan, step } = origin;
    // Once a declaration is gone, the complaints about later statements may be gone too.
    if (step.excluded || blamed.has(plan)) continue;
    const outcome = { notRun: `it does not compile: ${message}` };
    const mayMend = step.kind === 'expression' && !step.isPlain;
    if (step.kind === 'expression' && !step.isVoid && messages.some((one) => one.endsWith('used as value')))
      step.isVoid = true;
    else if (
      mayMend &&
      messages.some((one) => one.includes(HELD_ARGUMENT) || /assignment mismatch|cannot take/.test(one))
    )
      step.isPlain = true;
    else if (step.isGlobal)
      for (const one of plans) one.exclude(one.live.find(({ text }) => text === step.text) ?? step, outcome);
    else plan.exclude(step, outcome);
    if (step.declares.length > 0) blamed.add(plan);
  }
  return errors.size > 0;
}
