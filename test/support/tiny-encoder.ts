import { Writer } from 'protobufjs/minimal';

/** Words of one group share an axis, so the encoder knows synonyms that no search by words could. */
const MEANINGS = [
  ['money', 'refund', 'payment', 'charge'],
  ['picture', 'image', 'photo'],
  ['slow', 'sleep', 'delay'],
];
const WORDS = ['[PAD]', '[UNK]', ...MEANINGS.flat()];
const WIDTH = MEANINGS.length + 1;
export const [FLOAT, INT64] = [1, 7];

/** A Protocol Buffers message from its field numbers, which are those of onnx.proto. */
export function message(...fields: [number, number | string | Uint8Array][]) {
  const writer = Writer.create();
  for (const [field, value] of fields) {
    if (typeof value === 'number') writer.uint32(field << 3).int64(value);
    else writer.uint32((field << 3) | 2).bytes(Buffer.from(value));
  }
  return Buffer.from(writer.finish());
}

export function port(name: string, type: number, shape: (string | number)[]) {
  const sizes = shape.map((size): [number, Buffer] => [1, message([typeof size === 'number' ? 1 : 2, size])]);
  return message([1, name], [2, message([1, message([1, type], [2, message(...sizes)])])]);
}

/** The files of a real ONNX encoder that looks each word up in a table. */
export function tinyEncoder({ externalData = false } = {}): Record<string, Buffer> {
  const rows = WORDS.map((word) => [...MEANINGS.map((group) => Number(group.includes(word))), 0.01]);
  const weights = Buffer.from(Float32Array.from(rows.flat()).buffer);
  const storage: [number, number | Buffer][] = externalData
    ? [
        [13, message([1, 'location'], [2, 'model.onnx_data'])],
        [14, 1],
      ]
    : [[9, weights]];
  const graph = message(
    [1, message([1, 'table'], [1, 'input_ids'], [2, 'last_hidden_state'], [4, 'Gather'])],
    [2, 'tiny'],
    [5, message([1, WORDS.length], [1, WIDTH], [2, FLOAT], [8, 'table'], ...storage)],
    [11, port('input_ids', INT64, ['batch', 'tokens'])],
    [12, port('last_hidden_state', FLOAT, ['batch', 'tokens', WIDTH])],
  );
  const json = (value: unknown) => Buffer.from(JSON.stringify(value));
  const vocab = Object.fromEntries(WORDS.map((word, id) => [word, id]));
  return {
    'config.json': json({ model_type: 'bert' }),
    'tokenizer_config.json': json({ tokenizer_class: 'BertTokenizer', pad_token: '[PAD]', model_max_length: 512 }),
    'tokenizer.json': json({
      added_tokens: [],
      normalizer: { type: 'Lowercase' },
      pre_tokenizer: { type: 'BertPreTokenizer' },
      post_processor: null,
      decoder: null,
      model: { type: 'WordPiece', unk_token: '[UNK]', continuing_subword_prefix: '##', vocab },
    }),
    'onnx/model.onnx': message([1, 8], [7, graph], [8, message([2, 13])]),
    ...(externalData && { 'onnx/model.onnx_data': weights }),
  };
}
