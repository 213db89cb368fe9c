import { describeSandbox } from '../../core/checkout/sandbox/find-sandbox';

/** Vitest's global set-up. The answer reaches every test through `test/support/confinement.ts`. */
export async function setup() {
  const { name, description } = await describeSandbox();
  if (name) return;
  if (process.env.REQUIRE_SANDBOX) throw new Error(description);
  console.warn(`${description}\nThe tests' own code runs without one, and the tests of the sandbox are skipped.`);
  process.env.TESTS_LACK_SANDBOX = '1';
}
