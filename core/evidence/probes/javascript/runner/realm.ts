import { Console } from 'node:console';
import { fstatSync, ftruncateSync, openSync, readSync } from 'node:fs';
import { REACH } from './protocol';

export class NeverSettles extends Error {}

const { ownKeys, getOwnPropertyDescriptor, defineProperty, deleteProperty } = Reflect;
const { setImmediate: nextTurn, clearTimeout: stopTimer } = globalThis;
const [sizeOf, read, truncate] = [fstatSync, readSync, ftruncateSync];
const isObject = (value: unknown): value is object => Object(value) === value;

/** All that scripts share although each has its own modules: globals, Node's own modules, and the process. */
export class Realm {
  private readonly originals = new Map<object, Map<string | symbol, PropertyDescriptor | undefined>>();
  private readonly timers = new Set<NodeJS.Timeout>();
  private readonly reached = new Set<string>();
  private readonly folder = process.cwd();
  private readonly env = JSON.stringify(process.env);
  private readonly listeners: Set<unknown>;
  private readonly output: number;
  private startsProcesses = false;
  private fail?: (error: unknown) => void;

  constructor(printedFile: string) {
    this.output = openSync(printedFile, 'r+');
    process.on('uncaughtException', (error) => this.fail?.(error));
    // A later statement may await it.
    process.on('unhandledRejection', () => undefined);
    process.on('beforeExit', () => nextTurn(() => this.fail?.(new NeverSettles())));
    this.listeners = new Set(process.eventNames().flatMap((name) => process.rawListeners(name)));
    for (const name of ['setTimeout', 'setInterval'] as const) {
      const apply = (start: (...values: unknown[]) => unknown, _: unknown, values: unknown[]): unknown => {
        const timer = start(...values) as NodeJS.Timeout;
        this.timers.add(timer);
        return timer;
      };
      Object.assign(globalThis, {
        [name]: new Proxy(globalThis[name] as (...values: unknown[]) => unknown, { apply }),
      });
    }
    defineProperty(globalThis, REACH, { value: (lines: string[]) => lines.forEach((line) => this.reached.add(line)) });
    this.renewConsole();
    for (const name of ownKeys(globalThis)) {
      const value: unknown = getOwnPropertyDescriptor(globalThis, name)?.value;
      if (value !== console) this.guard(value);
    }
    for (const shared of [process, process.argv, process.stdout, process.stderr, Buffer]) this.guard(shared);
    this.guard(Object.getPrototypeOf(Uint8Array));
  }

  /** Remembers an object's properties, and those of its instances, to put them back after each script. */
  guard(value: unknown): void {
    if (!isObject(value) || this.originals.has(value)) return;
    // Node keeps its own books in it.
    const isKept = (key: string | symbol): boolean => key !== '_eventsCount';
    const keys = ownKeys(value);
    this.originals.set(
      value,
      new Map(keys.map((key) => [key, isKept(key) ? getOwnPropertyDescriptor(value, key) : undefined])),
    );
    if (typeof value === 'function') this.guard(value.prototype);
  }

  /** One of Node's own modules. A process that a script starts may outlive it unseen, so that is noted. */
  adopt(name: string, exports: Record<string, unknown>): void {
    if (this.originals.has(exports)) return;
    for (const key of /^(node:)?child_process$/.test(name) ? Object.keys(exports) : []) {
      if (!/^(spawn|exec|fork)/.test(key)) continue;
      const apply = (start: (...values: unknown[]) => unknown, _: unknown, values: unknown[]): unknown => {
        this.startsProcesses = true;
        return start(...values);
      };
      exports[key] = new Proxy(exports[key] as (...values: unknown[]) => unknown, { apply });
    }
    this.guard(exports);
  }

  /** It also fails for an exception in a callback, and when nothing is left that could settle it. */
  async settle<T>(work: () => Promise<T>): Promise<T> {
    try {
      return await new Promise<T>((resolve, reject) => {
        this.fail = reject;
        work().then(
          (value) => nextTurn(resolve, value),
          (error: unknown) => nextTurn(reject, error),
        );
      });
    } finally {
      this.fail = undefined;
    }
  }

  takePrinted(): string {
    const { size } = sizeOf(this.output);
    if (size === 0) return '';
    const bytes = Buffer.alloc(size);
    read(this.output, bytes, 0, size, 0);
    truncate(this.output);
    return bytes.toString();
  }

  takeReached(): string[] {
    const lines = [...this.reached];
    this.reached.clear();
    return lines;
  }

  /** False if something is left that only a new process is free of. */
  restore(): boolean {
    let failures = 0;
    this.originals.forEach((properties, object) => {
      if (!restoreProperties(object, properties)) failures++;
    });
    for (const timer of this.timers) stopTimer(timer);
    this.timers.clear();
    for (const name of process.eventNames()) {
      const added = process.rawListeners(name).filter((listener) => !this.listeners.has(listener));
      for (const listener of added) process.off(name, listener as () => void);
    }
    this.renewConsole();
    this.takePrinted();
    const isIdle = process.getActiveResourcesInfo().every((kind) => kind === 'Immediate');
    const isAsItWas = process.cwd() === this.folder && JSON.stringify(process.env) === this.env;
    return failures === 0 && isIdle && isAsItWas && !this.startsProcesses;
  }

  /** It keeps counts and indentation. */
  private renewConsole(): void {
    globalThis.console = new Console({ stdout: process.stdout, stderr: process.stderr, ignoreErrors: false });
  }
}

function restoreProperties(object: object, properties: Map<string | symbol, PropertyDescriptor | undefined>): boolean {
  let isClean = true;
  const keys = ownKeys(object);
  for (let index = 0; index < keys.length; index++) {
    const key = keys[index] as string | symbol;
    if (!properties.has(key)) isClean = deleteProperty(object, key) && isClean;
  }
  properties.forEach((original, key) => {
    if (!original) return;
    const now = getOwnPropertyDescriptor(object, key);
    const isSame =
      now && Object.is(now.value, original.value) && now.get === original.get && now.writable === original.writable;
    if (!isSame) isClean = defineProperty(object, key, original) && isClean;
  });
  return isClean;
}
