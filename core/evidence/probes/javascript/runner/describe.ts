import { createHash } from 'node:crypto';
import { types } from 'node:util';
import { PROBE_LIMITS } from '../../script';

const MOST_PARTS = 200_000;
const DEEPEST = 200;
const MOST_HOLES = 3;
const { stringify } = JSON;

/** A long text ends in a hash of the whole. Paths come out first, as they differ between checkouts. */
export function cut(text: string): string {
  if (text.length <= PROBE_LIMITS.textLength) return text;
  const plain = PLACES.reduce((result, [path, name]) => result.replaceAll(path, name), text);
  if (plain.length <= PROBE_LIMITS.textLength) return plain;
  const hash = createHash('sha256').update(plain).digest('hex').slice(0, 8);
  return `${plain.slice(0, PROBE_LIMITS.textLength - 11).replace(/[\ud800-\udbff]$/, '')}… #${hash}`;
}

const PLACES = [
  [`${process.cwd()}/`, ''],
  [process.cwd(), '.'],
] as const;

export function errorOf(error: unknown): { type: string; message: string } {
  if (!types.isNativeError(error) && !(error instanceof Error)) return { type: cut(describe(error)), message: '' };
  const { name, message }: { name: unknown; message: unknown } = error;
  const type = classOf(error);
  return {
    type: type === 'Error' || !type ? String(name) : type,
    message: cut(String(message)),
  };
}

/** A statement's own value. Unlike one inside another, an iterator is drawn from. */
export async function describeResult(value: unknown): Promise<string> {
  const isIterator = typeof value === 'object' && value !== null && 'next' in value && typeof value.next === 'function';
  if (!isIterator || !(Symbol.iterator in value || Symbol.asyncIterator in value)) return describe(value);
  const items: string[] = [];
  try {
    for (;;) {
      const result = await (value as AsyncIterator<unknown>).next();
      if (result.done) return `yields [${items.join(', ')}]`;
      if (items.length === PROBE_LIMITS.items) return `yields [${items.join(', ')}, …]`;
      items.push(describe(result.value));
    }
  } catch (error) {
    if (items.length === 0) throw error;
    return `yields [${items.join(', ')}], then raises ${errorOf(error).type}`;
  }
}

/** Data is written as the code that makes it. Keys and members are sorted, as their order does not make values unequal. */
export function describe(value: unknown): string {
  return new Description().of(value);
}

function classOf(value: object): string {
  const name: unknown = (Object.getPrototypeOf(value) as { constructor?: { name?: unknown } } | null)?.constructor
    ?.name;
  return typeof name === 'string' ? name : '';
}

function quote(text: string): string {
  const escaped = (character: string): string => `\\u{${(character.codePointAt(0) ?? 0).toString(16)}}`;
  return stringify(text).replace(/(?! )[\p{Cc}\p{Cf}\p{Z}\p{Mn}]/gu, escaped);
}

class Description {
  private readonly around: object[] = [];
  private parts = 0;

  of(value: unknown): string {
    if (typeof value === 'string') return quote(value);
    if (typeof value === 'bigint') return `${value}n`;
    if (typeof value === 'function') return '[function]';
    if (typeof value !== 'object' || value === null) return Object.is(value, -0) ? '-0' : String(value);
    if (this.around.includes(value)) return `[cycle ${this.around.length - this.around.indexOf(value)} up]`;
    if (this.parts > MOST_PARTS || this.around.length > DEEPEST) return '…';
    this.around.push(value);
    try {
      return this.object(value);
    } catch (error) {
      return `[raises ${error instanceof Error ? classOf(error) : 'a value'}]`;
    } finally {
      this.around.pop();
    }
  }

  private object(value: object): string {
    const name = classOf(value);
    const core = this.builtIn(value, name);
    const isIndexed = Array.isArray(value) || types.isStringObject(value);
    const own = ArrayBuffer.isView(value) || types.isPromise(value) ? [] : Reflect.ownKeys(value);
    const keys = own.filter(
      (key) =>
        Object.prototype.propertyIsEnumerable.call(value, key) && !(isIndexed && /^(0|[1-9]\d*)$/.test(String(key))),
    );
    if (core !== undefined) return keys.length > 0 ? `${core} with ${this.fields(value, keys)}` : core;
    if (name === 'Object' || name === '') return this.fields(value, keys);
    // Its state is private, so it is read through what the class offers.
    if (keys.length === 0 && Symbol.iterator in value && !('next' in value))
      return `${name} [${this.list(value as Iterable<unknown>, PROBE_LIMITS.items).join(', ')}]`;
    return `${name} ${this.fields(value, keys.length > 0 ? keys : gettersOf(value))}`;
  }

  private builtIn(value: object, name: string): string | undefined {
    if (Array.isArray(value)) return `${name === 'Array' ? '' : `${name} `}[${this.items(value)}]`;
    if (name === 'Object') return undefined;
    if (types.isMap(value) || types.isSet(value)) return `new ${name}([${this.list(value).sort().join(', ')}])`;
    if (types.isDate(value))
      return `new ${name}(${Number.isNaN(value.getTime()) ? 'NaN' : quote(value.toISOString())})`;
    if (types.isRegExp(value)) return String(value);
    if (types.isBoxedPrimitive(value)) return `Object(${this.of(value.valueOf())})`;
    if (types.isNativeError(value)) return `new ${name}(${this.of(value.message)})`;
    if (types.isTypedArray(value)) return `${name}.from([${this.list(value).join(', ')}])`;
    if (types.isAnyArrayBuffer(value)) return `${this.of(new Uint8Array(value))}.buffer`;
    if (types.isDataView(value))
      return `new DataView(${this.of(value.buffer.slice(value.byteOffset, value.byteOffset + value.byteLength))})`;
    if (types.isPromise(value)) return '[promise]';
    if (name.startsWith('URL') && (value instanceof URL || value instanceof URLSearchParams))
      return `new ${name}(${quote(value.toString())})`;
    return undefined;
  }

  private list(values: Iterable<unknown>, most = Infinity): string[] {
    const texts: string[] = [];
    for (const value of values) {
      if (this.parts++ > MOST_PARTS || texts.length === most) return [...texts, '…'];
      texts.push(this.of(value));
    }
    return texts;
  }

  private items(array: unknown[]): string {
    const texts: string[] = [];
    let next = 0;
    const holesUpTo = (index: number): void => {
      const count = index - next;
      texts.push(...(count > MOST_HOLES ? [`<${count} holes>`] : Array<string>(count).fill('')));
    };
    for (const key of Object.keys(array)) {
      if (!/^(0|[1-9]\d*)$/.test(key) || Number(key) >= array.length) break;
      if (this.parts++ > MOST_PARTS) return `${texts.join(', ')}, … of ${array.length}`;
      holesUpTo(Number(key));
      texts.push(this.of(array[Number(key)]));
      next = Number(key) + 1;
    }
    holesUpTo(array.length);
    return texts.join(', ') + (texts.at(-1) === '' ? ',' : '');
  }

  private fields(value: object, keys: readonly (string | symbol)[]): string {
    const nameOf = (key: string | symbol): string => {
      if (typeof key === 'symbol' || key === '__proto__') return `[${this.of(key)}]`;
      return /^([A-Za-z_$][\w$]*|0|[1-9]\d{0,14})$/.test(key) ? key : quote(key);
    };
    const sorted = keys.map((key) => ({ key, name: nameOf(key) })).sort((a, b) => (a.name < b.name ? -1 : 1));
    const texts = sorted.map(({ key, name }) => {
      this.parts++;
      try {
        return `${name}: ${this.of(Reflect.get(value, key))}`;
      } catch (error) {
        return `${name}: [raises ${errorOf(error).type}]`;
      }
    });
    return texts.length > 0 ? `{ ${texts.join(', ')} }` : '{}';
  }
}

function gettersOf(value: object): string[] {
  const prototype = Object.getPrototypeOf(value) as object | null;
  if (prototype === null || prototype === Object.prototype) return [];
  const own = Object.entries(Object.getOwnPropertyDescriptors(prototype)).filter(([, property]) => 'get' in property);
  return [...new Set([...own.map(([name]) => name), ...gettersOf(prototype)])];
}
