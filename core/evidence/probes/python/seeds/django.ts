import type { Outcome } from '../../script';
import type { Step } from './assertions';
import { withValue } from './names';

/** Settings, an app for the models that a script defines, and a database in memory. See runner/django_app.py. */
export const DJANGO_APP = ['from patchjury_probe import django_app', 'django_app()'];

export function modelsIn(steps: readonly Step[]): string[] {
  const models: string[] = [];
  for (const { code } of steps) {
    const [, name, bases = ''] = /^class (\w+)\((.*)\):/m.exec(code) ?? [];
    const isModel = bases
      .split(/, */)
      .some((base) => /^(models\.)?Model$|^Abstract\w*User$/.test(base) || models.includes(base));
    if (name !== undefined && isModel) models.push(name);
  }
  return [...new Set(models)];
}

/** A query on empty tables shows little, so they get rows unless the example makes its own. */
export function djangoSetupFor(steps: readonly Step[]): string[] {
  const needsRows =
    modelsIn(steps).length > 0 &&
    !steps.some(({ code }) => /^(?!class|def).*create\(|^\w+(\(\w.*\))?\.save\(/.test(code));
  return needsRows ? DJANGO_APP.with(1, 'django_app(rows=2)') : DJANGO_APP;
}

function methodsOf(model: string, steps: readonly Step[]): string[] {
  const body = steps.findLast(({ code }) => code.startsWith(`class ${model}(`))?.code ?? '';
  return [...body.matchAll(/(?<!property\n)^\s+def ([a-z]\w*)\(self\)/gm)].map(([, name = '']) => name);
}

/** What anybody does with a model, for an issue that shows little more than its models. */
export function usesOfModels(steps: readonly Step[], issue: string): Step[] {
  const forms = steps.flatMap(({ code }) => /^class (\w+)\(.*ModelForm\):/.exec(code)?.[1] ?? []);
  return [
    ...(/migration/i.test(issue) ? ['from django.db.migrations.writer import MigrationWriter'] : []),
    ...modelsIn(steps).flatMap((model) => [
      `${model}.check()`,
      `list(${model}.objects.values())`,
      `${model}.objects.first().save()`,
      `${model}.objects.first().full_clean()`,
      ...methodsOf(model, steps).map((method) => `${model}.objects.first().${method}()`),
      ...(/migration/i.test(issue) ? [`[MigrationWriter.serialize(field)[0] for field in ${model}._meta.fields]`] : []),
    ]),
    ...forms.flatMap((form) => [`str(${form}())`, `${form}({}).errors`, `${form}({}).save()`]),
    ...modelsIn(steps).map((model) => `${model}.objects.all().delete()`),
  ].map((code) => ({ code }));
}

/** In place of `assertNumQueries`. */
export function withQueriesCounted(steps: readonly Step[]): Step[] {
  const start = [
    'import django.db',
    'django.db.connection.force_debug_cursor = True',
    'django.db.connection.queries_log.clear()',
  ];
  const evaluated = steps.map((step) => ({ ...step, isLook: false }));
  return [
    ...start.map((code) => ({ code })),
    ...evaluated,
    { code: 'len(django.db.connection.queries)', isLook: true },
  ];
}

/** Where an issue is about the SQL itself, equal rows do not settle it. */
export function sqlOf(code: string, { value }: Outcome, issue: string): Step[] {
  const isAboutSql = /\b(SQL|SELECT|JOIN|(GROUP|ORDER) BY)\b/.test(issue);
  return isAboutSql && /^\[.*\] <QuerySet>$/s.test(value ?? '')
    ? [{ code: withValue('str(rows.query)', 'rows', code), isLook: true }]
    : [];
}
