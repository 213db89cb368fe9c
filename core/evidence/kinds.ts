import { judges } from './judges/kind';
import type { EvidenceKind } from './kind';
import { probes } from './probes/kind';
import { review } from './review/kind';
import { tests } from './tests/kind';
import { types } from './types/kind';
import { verifier } from './verifier/kind';

/** In the order in which they are gathered: each may read what those before it found. */
export const KINDS: EvidenceKind[] = [review, verifier, types, tests, probes, judges];
