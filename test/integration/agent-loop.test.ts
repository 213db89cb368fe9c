import { describe, expect, it } from 'vitest';
import * as z from 'zod/mini';
import { runAgent, type AgentOptions } from '../../core/llm/agent';
import { defineTool, type Episode } from '../../core/llm/episode';
import { Models } from '../../core/llm/models';
import { FAULTS, withScriptedServer, type Reply, type Script } from '../support/scripted-server';

const episode: Episode<string> = {
  agent: 'test',
  opening: [{ role: 'user', text: 'Go.' }],
  tools: [
    defineTool('look', 'Looks.', z.object({ at: z.number() }), ({ at }) => ({ output: `seen ${at}` })),
    defineTool('finish', 'Ends.', z.object({ answer: z.string() }), ({ answer }) => ({ result: answer })),
  ],
  onText: () => Promise.resolve({ output: 'Use a tool.' }),
  lastTurnReminder: 'Last turn.',
  salvage: () => 'salvaged',
};
const look = (at: number): Reply => ({ calls: [['look', { at }]] });
const finish: Reply = { calls: [['finish', { answer: 'done' }]] };
const forever: Script = ({ turn }) => look(turn);
const silence: Reply = { respond: () => undefined };

function run(script: Script, options: AgentOptions = {}) {
  return withScriptedServer(script, async ({ spec, requests }) => {
    const { result, trace } = await runAgent(await new Models().open(spec), episode, options);
    return { ...trace, result, requests };
  });
}

describe('the loop of agents', () => {
  it('finishes, and keeps a trace with the tokens used', async () => {
    const kept: unknown[] = [];
    const keepTrace = (trace: unknown) => Promise.resolve(void kept.push(trace));
    const ran = await run([{ text: 'Hm.' }, look(1), finish], { keepTrace, temperature: 0.5 });
    const usage = { inputTokens: 300, outputTokens: 30 };
    expect(ran).toMatchObject({ ending: 'finished', result: 'done', usage });
    expect(ran.requests.map(({ last }) => last)).toEqual(['Go.', 'Use a tool.', 'seen 1']);
    expect(kept).toMatchObject([{ model: 'openai:scripted', sampling: { temperature: 0.5 }, usage }]);
    expect(JSON.stringify(kept)).not.toContain('127.0.0.1');
  });

  it.each<[string, Script, AgentOptions['limits'], RegExp, number?]>([
    ['turn-limit', forever, { turns: 2 }, /2 turns/, 2],
    ['token-limit', forever, { tokens: 300 }, /300 tokens/, 3],
    ['time-limit', [silence], { seconds: 0.05 }, /0.05 seconds/],
    ['stuck', [look(1)], {}, /same reply 3 times/, 3],
    ['fault', [FAULTS.unauthorized], {}, /401/, 1],
    ['fault', [FAULTS.length], {}, /length limit/, 2],
    ['fault', [FAULTS.context], {}, /context window/, 1],
  ])('ends with %s and salvages what it can', async (ending, script, limits, problem, count) => {
    const ran = await run(script, { limits });
    expect(ran).toMatchObject({ ending, result: 'salvaged', problem: expect.stringMatching(problem) });
    if (count) expect(ran.requests).toHaveLength(count);
  });

  it('ends when cancelled in the middle of a request', async () => {
    const stop = new AbortController();
    const ran = await run(() => (stop.abort(), silence), { signal: stop.signal });
    expect([ran.ending, ran.requests.length]).toEqual(['cancelled', 1]);
  });

  it('reminds the model before its last turn', async () => {
    expect((await run(forever, { limits: { turns: 2 } })).requests[1].last).toBe('Last turn.');
  });

  it('never acts on a reply that was cut', async () => {
    const { result, requests } = await run([{ calls: [['finish', { answer: 'half' }]], finish: 'length' }, finish]);
    expect([result, requests[1].last]).toEqual(['done', expect.stringContaining('cut off')]);
  });

  it('answers every call, also the bad ones and those past the limit', async () => {
    const calls: [string, unknown][] = [
      ['shout', {}],
      ['look', '{"at'],
      ['look', { at: 1 }],
      ['look', { at: 2 }],
    ];
    const { requests } = await run([{ calls }, finish], { limits: { callsPerTurn: 3 } });
    const answers = requests[1].messages.filter(({ role }) => role === 'tool').map(({ content }) => content);
    expect(answers).toEqual(
      [/no such tool/, /arguments of look/, /seen 1/, /Not run/].map((text) => expect.stringMatching(text)),
    );
  });

  it('drops the oldest output when the window is full, and keeps it in the trace', async () => {
    const ran = await run(({ turn, text }) => (turn < 4 ? look(turn) : /seen 2/.test(text) ? FAULTS.context : finish));
    expect(ran.result).toBe('done');
    expect(ran.requests.at(-1)?.text.match(/seen \d/g)).toEqual(['seen 3']);
    expect(JSON.stringify(ran.messages).match(/seen \d/g)).toHaveLength(4);
  });

  it('keeps its result when the trace cannot be stored', async () => {
    const said: string[] = [];
    const keepTrace = () => Promise.reject(new Error('disk full'));
    expect((await run([finish], { keepTrace, onProgress: (message) => said.push(message) })).result).toBe('done');
    expect(said).toEqual([expect.stringContaining('disk full')]);
  });
});
