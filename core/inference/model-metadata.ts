import { Reader } from 'protobufjs/minimal';

const METADATA_FIELD = 14;

function lengthDelimitedFields(message: Uint8Array, wanted: number): Buffer[] {
  const reader = Reader.create(message);
  const found: Buffer[] = [];
  while (reader.pos < reader.len) {
    const tag = reader.uint32();
    if (tag === ((wanted << 3) | 2)) found.push(Buffer.from(reader.bytes()));
    else reader.skipType(tag & 7);
  }
  return found;
}

/** An ONNX file's `metadata_props`, which ONNX Runtime's JavaScript API does not show. Throws on other files. */
export function readModelMetadata(model: Uint8Array): Map<string, string> {
  const text = (entry: Buffer, field: number): string => lengthDelimitedFields(entry, field)[0]?.toString() ?? '';
  return new Map(lengthDelimitedFields(model, METADATA_FIELD).map((entry) => [text(entry, 1), text(entry, 2)]));
}
