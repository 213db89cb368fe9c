import type { Shown } from '../reports';
import type { Section } from '../section';

export function describeReview(shown: Shown): Section | undefined {
  void shown;
  return undefined;
}
