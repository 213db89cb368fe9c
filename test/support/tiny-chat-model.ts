import { FLOAT, INT64, message, port } from './tiny-encoder';

const CALL = '<tool_call>{"name":"report","arguments":{"word":"ready"}}</tool_call>';
/** Which words may follow each. After any other the reply ends. */
const NEXT: Record<string, string[]> = {
  ping: ['pong'],
  'ready.': [CALL],
  again: ['again'],
  toss: ['heads', 'tails'],
  '</tool_response>': ['thanks'],
  '<end>': ['escaped'],
};
const WORDS = [...new Set(['[UNK]', '<end>', ...Object.entries(NEXT).flat(2)])];
export const PLAIN_TEMPLATE = '{% for m in messages %}{{ m.role }} {{ m.content }} {% endfor %}';

/** The files of a real ONNX language model whose next word depends only on the last. Each word is one token. */
export function tinyChatModel(template: string | null = PLAIN_TEMPLATE): Record<string, Buffer> {
  const rows = WORDS.map((word) => WORDS.map((next) => ((NEXT[word] ?? ['<end>']).includes(next) ? 50 : 0)));
  const weights = Buffer.from(Float32Array.from(rows.flat()).buffer);
  const graph = message(
    [1, message([1, 'table'], [1, 'input_ids'], [2, 'logits'], [4, 'Gather'])],
    [2, 'tiny'],
    [5, message([1, WORDS.length], [1, WORDS.length], [2, FLOAT], [8, 'table'], [9, weights])],
    [11, port('input_ids', INT64, ['batch', 'tokens'])],
    [12, port('logits', FLOAT, ['batch', 'tokens', WORDS.length])],
  );
  const json = (value: unknown) => Buffer.from(JSON.stringify(value));
  const vocab = Object.fromEntries(WORDS.map((word, id) => [word, id]));
  const sizes = { num_hidden_layers: 0, num_attention_heads: 1, hidden_size: 1, max_position_embeddings: 1e6 };
  return {
    'config.json': json({ model_type: 'llama', eos_token_id: vocab['<end>'], ...sizes }),
    'tokenizer_config.json': json({}),
    'tokenizer.json': json({
      added_tokens: [{ id: vocab['<end>'], content: '<end>', special: true }],
      normalizer: null,
      pre_tokenizer: { type: 'WhitespaceSplit' },
      post_processor: null,
      decoder: null,
      model: { type: 'WordPiece', unk_token: '[UNK]', continuing_subword_prefix: '##', vocab },
    }),
    ...(template !== null && { 'chat_template.jinja': Buffer.from(template) }),
    'onnx/model.onnx': message([1, 8], [7, graph], [8, message([2, 13])]),
  };
}
