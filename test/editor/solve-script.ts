import { ISSUE } from '../support/cart';
import type { Answer, SeenRequest } from '../support/scripted-server';

export const TITLE = ISSUE.split('\n')[0].slice(2);
export const FAULTY = 'return subtotal - self.voucher';
export const CLAMPED = 'return max(subtotal - self.voucher, 0)';
export const OBJECTION = 'A negative voucher still raises the total.';

export const fixing = (path: string, new_str: string, diagnosis: string, old_str = FAULTY): Answer => ({
  calls: [
    ['edit', { path, old_str, new_str }],
    ['submit', { diagnosis }],
  ],
});

export const locating = (file: string): Answer => ({
  calls: [['localization_finish', { locations: [{ file, class_name: 'Cart', function_name: 'total' }] }]],
});

/** Objects to the last line of the cart in each of `count` patches. */
export function grading(file: string, count: number): Answer {
  const scores = { approach: 5, precision: 4, minimality: 5, side_effects: 5, consistency: 5 };
  const findings = [{ file, line: 29, message: OBJECTION, severity: 'warning', criterion: 'precision' }];
  const grades = Array.from({ length: count }, (_, index) => ({
    patch: index + 1,
    reason: 'It mends the cause, in one line.',
    findings,
    ...scores,
  }));
  return { calls: [['submit_grades', { grades }]] };
}

export function roleOf({ tools }: SeenRequest) {
  if (tools.includes('localization_finish')) return 'locator';
  return tools.includes('submit_grades') ? 'grade' : tools.includes('edit') ? 'generator' : 'text';
}
