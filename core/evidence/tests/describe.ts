import type { Shown } from '../reports';
import type { Section } from '../section';

export function describeTests(shown: Shown): Section | undefined {
  void shown;
  return undefined;
}
