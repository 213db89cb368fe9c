import type { Criterion } from '../../evidence/review/finding';
import type { FailureKind } from './experience';
import type { Skill } from './skill';

type Lesson = Pick<Skill, 'name' | 'description' | 'operations'>;

/** The correction of each way of failing. */
export const LESSONS: Record<FailureKind, Lesson> = {
  'inexact-edit': {
    name: 'Copy the text to replace exactly',
    description: 'Edits were refused because their old text was not in the file, or stood there several times.',
    operations: [
      'Look at the lines just before editing them.',
      'Copy them with their indentation, and without line numbers.',
      'Take in a neighbouring line if the text occurs twice.',
    ],
  },
  'broken-edit': {
    name: 'Replace whole statements',
    description: 'Edits were refused because the file would no longer parse.',
    operations: [
      'Start and end each edit at the edge of a statement.',
      'Keep the indentation of the block, and close every bracket that you open.',
    ],
  },
  'guessed-path': {
    name: 'Use only paths that you have seen',
    description: 'Attempts named files that the repository does not have.',
    operations: ['Take the path from the code that was shown, or from a search.', 'Write it from the top folder.'],
  },
  'no-tool': {
    name: 'Act through the tools',
    description: 'Attempts described a fix in words and never made it.',
    operations: ['Call edit for each change.', 'Call submit when the changes are complete.'],
  },
  'cut-reply': {
    name: 'Keep each reply short',
    description: 'Replies ran into the length limit and were lost.',
    operations: ['Explain in two sentences at most.', 'Quote only the lines that change, never a whole function.'],
  },
  repeating: {
    name: 'Change course after an error',
    description: 'Attempts sent the same refused reply again and again.',
    operations: ['Read what the error asks for.', 'Look at the code again, and send something different.'],
  },
  'out-of-turns': {
    name: 'Edit early',
    description: 'Attempts spent their whole budget on reading.',
    operations: ['Begin with the first place that was shown.', 'Edit as soon as the cause is clear, and submit.'],
  },
  'breaks-tests': {
    name: 'Keep the behaviour that callers rely on',
    description: 'Patches broke tests that passed before them.',
    operations: [
      'Find the callers and the tests of what you change.',
      'Limit the change to the case that the issue describes.',
    ],
  },
  'leaves-tests-failing': {
    name: 'Trace the failing case through the fix',
    description: 'Patches left the failing tests failing.',
    operations: [
      'Follow the input of the issue through the code, to the line where it first goes wrong.',
      'Change that line.',
      'Follow the same input through the changed code, and compare with what is expected.',
    ],
  },
  'wrong-file': {
    name: 'Follow the symptom to its source',
    description: 'Patches changed files other than the one with the fault.',
    operations: [
      'Read the functions that the failing code calls before editing the caller.',
      'Fix a wrong value where it is made, and not where it is noticed.',
    ],
  },
};

/** What to do about a finding, by its criterion. */
export const CORRECTIONS: Record<Criterion, string> = {
  approach: 'Take that part out, and mend the cause of the issue instead.',
  precision: 'Complete or correct that part.',
  minimality: 'Take out whatever the fix does not need.',
  'side-effects': 'Keep the old behaviour, or change all that depends on it.',
  consistency: 'Write it as the code around it is written.',
};
