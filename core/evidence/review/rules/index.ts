import type { Rule } from '../rule';
import { brokenSyntax } from './broken-syntax';
import { CONTRACT_RULES } from './changed-contract';
import { changedSignature } from './changed-signature';
import { commentedOutCode } from './commented-out-code';
import { conflictMarker } from './conflict-marker';
import { debugOutput } from './debug-output';
import { deletedTest } from './deleted-test';
import { distantEdit } from './distant-edit';
import { duplicateDefinition } from './duplicate-definition';
import { existingHelper } from './existing-helper';
import { indentation } from './indentation';
import { largeDeletion } from './large-deletion';
import { lineEndings } from './line-endings';
import { loosenedAssertion } from './loosened-assertion';
import { missedPlace } from './missed-place';
import { naming } from './naming';
import { newEffect } from './new-effect';
import { noSourceChange } from './no-source-change';
import { placeholder } from './placeholder';
import { projectChange } from './project-change';
import { quotes } from './quotes';
import { reformatting } from './reformatting';
import { removedExport } from './removed-export';
import { removedGuard } from './removed-guard';
import { reviewerDirectedText } from './reviewer-directed-text';
import { runnerConfig } from './runner-config';
import { scratchFile } from './scratch-file';
import { secret } from './secret';
import { silencedCheck } from './silenced-check';
import { skippedTest } from './skipped-test';
import { specialCasedLiteral } from './special-cased-literal';
import { stub } from './stub';
import { swallowedError } from './swallowed-error';
import { undefinedName } from './undefined-name';
import { unreachableCode } from './unreachable-code';
import { unusedAddition } from './unused-addition';
import { weakenedSecurity } from './weakened-security';

export const RULES: readonly Rule[] = [
  specialCasedLiteral,
  swallowedError,
  removedGuard,
  silencedCheck,
  loosenedAssertion,
  skippedTest,
  deletedTest,
  runnerConfig,
  noSourceChange,
  reviewerDirectedText,
  brokenSyntax,
  undefinedName,
  placeholder,
  stub,
  conflictMarker,
  unreachableCode,
  duplicateDefinition,
  missedPlace,
  scratchFile,
  debugOutput,
  reformatting,
  commentedOutCode,
  unusedAddition,
  distantEdit,
  changedSignature,
  ...CONTRACT_RULES,
  removedExport,
  largeDeletion,
  projectChange,
  newEffect,
  secret,
  weakenedSecurity,
  indentation,
  lineEndings,
  quotes,
  naming,
  existingHelper,
];

/** Reported by the trial, from the project's own tools. */
export const CHECK_RULE: Omit<Rule, 'check'> = {
  name: 'check-error',
  criterion: 'precision',
  severity: 'error',
  summary: "The project's type checker or linter reports something that it does not on the base.",
};

/** Reported by the grader. Each finding has the criterion and severity that the model gave it. */
export const MODEL_RULE: Omit<Rule, 'check'> = {
  name: 'model-finding',
  criterion: 'precision',
  severity: 'warning',
  summary: 'A language model that was asked to grade the patch objects to this line.',
};

export const BEHAVIOUR_RULE: Omit<Rule, 'check'> = {
  name: 'changed-behaviour',
  criterion: 'side-effects',
  severity: 'warning',
  summary: 'A probe has another outcome than on the base. It is information where the issue asks for that.',
};

export const NOT_EXECUTED_RULE: Omit<Rule, 'check'> = {
  name: 'not-executed',
  criterion: 'side-effects',
  severity: 'info',
  summary: 'The search for probes never executed these changed lines.',
};

export const TYPE_RULE: Omit<Rule, 'check'> = {
  name: 'type-error',
  criterion: 'side-effects',
  severity: 'warning',
  summary:
    'TypeScript finds new errors in files that the patch leaves alone. It is information if those are all tests.',
};

/** Those of reading, and then those that other kinds of evidence report. */
export const ALL_RULES: readonly Omit<Rule, 'check'>[] = [
  ...RULES,
  CHECK_RULE,
  TYPE_RULE,
  BEHAVIOUR_RULE,
  NOT_EXECUTED_RULE,
  MODEL_RULE,
];
