import type { Episode } from '../../llm/episode';
import { boxedVerdicts, withoutBoxes } from './boxed';
import { ASK_FOR_A_BOX, reasonPrompt, type Background } from './prompts';

export interface Reasoned {
  /** For each patch, whether it is held correct. */
  verdicts: boolean[];
  reasoning: string;
}

const MOST_PLANTED_LINES = 50;

/** R4P (arXiv 2510.22775): one verdict on a group of source edits. */
export function reasonEpisode(
  issue: string,
  patches: readonly string[],
  background: Background = {},
): Episode<Reasoned> {
  const planted = plantedLines([issue, ...patches, background.surroundings ?? '']);
  const said: string[] = [];
  return {
    agent: 'reason',
    opening: reasonPrompt(issue, patches, background),
    tools: [],
    onText(text) {
      said.push(text);
      const own = planted.reduce((rest, line) => rest.replaceAll(line, () => withoutBoxes(line)), text);
      const verdicts = boxedVerdicts(own, patches.length);
      return Promise.resolve(
        verdicts ? { result: { verdicts, reasoning: said.join('\n\n') } } : { output: ASK_FOR_A_BOX },
      );
    },
  };
}

/** The prompt respells these, but a model that quotes one may spell it back. A bare box could be its own. */
function plantedLines(texts: readonly string[]): string[] {
  const lines = texts.flatMap((text) => text.split('\n').filter((line) => line.includes('\\boxed')));
  const quotable = lines.map((line) => line.replace(/^[-+]/, '').trim()).filter((line) => !line.startsWith('\\boxed'));
  return [...new Set(quotable)].slice(0, MOST_PLANTED_LINES);
}
