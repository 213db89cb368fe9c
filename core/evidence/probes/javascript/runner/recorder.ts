import { relative, sep } from 'node:path';
import { describe } from './describe';
import type { Imported, RecordedCall } from './protocol';

type Callable = (...values: unknown[]) => unknown;
type Expression = Pick<RecordedCall, 'code' | 'imports'>;

const MOST_CALLS = 5000;
const LONGEST_CALL = 400;

/** Stands between tests and the project's modules, and writes down each call that the tests make as code. */
export class Recorder {
  readonly calls = new Map<string, RecordedCall>();
  private readonly wrappers = new WeakMap<object, object>();
  /** How to make the objects that the project has handed to the tests, while they are as they were. */
  private readonly made = new WeakMap<object, Expression & { state?: string }>();
  private readonly tapped = new WeakSet();
  private latest?: { call: RecordedCall; result: unknown };
  private depth = 0;

  constructor(
    private readonly root: string,
    private readonly takeReached: () => string[],
  ) {}

  /** An assertion about the result of the last call says what the test wants of it. */
  assert(actual: unknown, wanted: unknown): void {
    if (this.latest && Object.is(this.latest.result, actual)) this.latest.call.stated ??= describe(wanted);
  }

  wrap(value: unknown, file: string, isCommonJs: boolean, path: readonly string[] = []): unknown {
    const isNamespace = typeof value === 'object' && value !== null && !Array.isArray(value) && path.length < 2;
    if (typeof value !== 'function' && !(isNamespace && (path.length === 0 || hasOnlyFunctions(value)))) return value;
    const target = value as Callable;
    const known = this.wrappers.get(target);
    if (known) return known;
    const [imported = '*', ...members] = path;
    const own = /^[A-Za-z_$][\w$]*$/.test(target.name) && target.name !== 'exports' ? target.name : 'subject';
    const local = imported === '*' || imported === 'default' ? (members.length > 0 ? 'subject' : own) : imported;
    const imports: Imported[] = [{ file: relative(this.root, file).replaceAll(sep, '/'), imported, local, isCommonJs }];
    const callee = { code: [local, ...members].join('.'), imports };
    const wrapper: Callable = new Proxy(target, {
      get: (_, key) => {
        const member: unknown = Reflect.get(target, key);
        const property = Object.getOwnPropertyDescriptor(target, key);
        const isOffered = typeof key === 'string' && key !== 'prototype' && property && property.writable !== false;
        return isOffered && /^[\w$]+$/.test(key) ? this.wrap(member, file, isCommonJs, [...path, key]) : member;
      },
      apply: (_, self, values: unknown[]) => this.record(callee, values, () => Reflect.apply(target, self, values)),
      construct: (_, values: unknown[], kind) =>
        this.record({ code: `new ${callee.code}`, imports }, values, () =>
          Reflect.construct(target, values, kind === wrapper ? target : kind),
        ) as object,
    });
    this.wrappers.set(target, wrapper);
    this.made.set(wrapper, callee);
    return wrapper;
  }

  private record(callee: Expression | undefined, values: unknown[], work: () => unknown): unknown {
    if (this.depth > 0 || !callee || this.calls.size >= MOST_CALLS) return work();
    this.depth++;
    const parts = values.map((value) => this.expressionOf(value));
    while (parts.at(-1)?.code === 'undefined') parts.pop();
    const code = `${callee.code}(${parts.map((part) => part.code).join(', ')})`;
    const imports = [callee, ...parts].flatMap((part) => part.imports);
    const call = this.calls.get(code) ?? { code, imports, reached: [], result: 'raises' };
    if (code.length <= LONGEST_CALL) this.calls.set(code, call);
    this.takeReached();
    try {
      const result = work();
      const state = describe(result);
      call.result = state.slice(0, 40);
      this.latest = { call, result };
      if (typeof result === 'function') return this.wrapResult(result as Callable, call);
      if (isInstance(result)) this.follow(result, call, state);
      return result;
    } finally {
      call.reached = this.takeReached();
      this.depth--;
    }
  }

  private expressionOf(value: unknown): Expression {
    const made = this.made.get(value as object);
    if (made && (made.state === undefined || made.state === describe(value))) return made;
    return { code: typeof value === 'function' ? String(value) : describe(value), imports: [] };
  }

  private wrapResult(result: Callable, maker: Expression): Callable {
    return new Proxy(result, {
      apply: (_, self, values: unknown[]) => this.record(maker, values, () => Reflect.apply(result, self, values)),
    });
  }

  private follow(instance: object, { code, imports }: Expression, state: string): void {
    this.made.set(instance, { code, imports, state });
    const prototype = Object.getPrototypeOf(instance) as Record<string, unknown>;
    if (this.tapped.has(prototype)) return;
    this.tapped.add(prototype);
    for (const [name, { value, writable }] of Object.entries(Object.getOwnPropertyDescriptors(prototype))) {
      if (name === 'constructor' || typeof value !== 'function' || !writable) continue;
      prototype[name] = new Proxy(value as Callable, {
        apply: (method, self: object, values: unknown[]) => {
          const made = this.depth === 0 ? this.made.get(self) : undefined;
          const callee = made && made.state === describe(self) ? { ...made, code: `${made.code}.${name}` } : undefined;
          return this.record(callee, values, () => Reflect.apply(method, self, values));
        },
      });
    }
  }
}

function hasOnlyFunctions(value: object): boolean {
  const members = Object.values(value);
  return members.length > 0 && members.every((member) => typeof member === 'function');
}

/** Of a class that is not built in. */
function isInstance(value: unknown): value is object {
  if (typeof value !== 'object' || value === null) return false;
  const name = (Object.getPrototypeOf(value) as { constructor?: { name?: string } } | null)?.constructor?.name;
  return Boolean(name) && !((name ?? '') in globalThis) && !('next' in value) && !('emit' in value);
}
