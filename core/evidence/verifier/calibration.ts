/**
 * The verifier learnt from agents of every strength, and those that people use today are right more often. This moves
 * a group's level, and scales the leads within it, to suit them. It never changes an order.
 * test/benchmarks/calibration.ts fits it to out-of-fold scores of strong agents' patches, which are all in Python.
 */
export const SHIPPED_CALIBRATION = { shift: 0.86, slope: 0.8, spread: 0.37, languages: ['python'] };
