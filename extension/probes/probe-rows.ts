import type { Command } from 'vscode';
import type { CaseView, Ranking } from '../../server/protocol';
import { countOf } from '../ui/plain-text';
import { icon, Row } from '../ui/row';
import { candidateToMend, unprobedIn } from './probe-facts';

const SHOW: Command = { command: 'patchjury.showQuestion', title: 'Answer the Open Question' };

/** The next step on the candidates' behaviour. It stands above them, as it tells the most. */
export function probeRows({ canApply }: CaseView, ranking: Ranking, isProbing: boolean): Row[] {
  if (isProbing) return [new Row('Running probes…', icon('loading~spin'), { command: SHOW })];
  return [...questionRows(ranking), ...mendRows(ranking), ...(canApply ? runRows(ranking) : [])];
}

function questionRows({ questions = [] }: Ranking): Row[] {
  const [first] = questions;
  if (!first) return [];
  const title = questions.length > 1 ? `${questions.length} questions are open` : 'A question is open';
  return [
    new Row(title, icon('question', 'textLink.foreground'), {
      description: 'answer…',
      tooltip: `The candidates differ on this. Click to say which is right.\n${first.code.slice(0, 2000)}`,
      command: SHOW,
    }),
  ];
}

function mendRows(ranking: Ranking): Row[] {
  const nearest = candidateToMend(ranking);
  if (!nearest) return [];
  return [
    new Row('No candidate satisfies all your answers', icon('warning', 'list.warningForeground'), {
      description: `refine ${nearest.id}…`,
      command: { command: 'patchjury.refine', title: 'Refine Candidate', arguments: [nearest.id] },
    }),
  ];
}

function runRows(ranking: Ranking): Row[] {
  const { length } = unprobedIn(ranking);
  if (length === 0) return [];
  const title = ranking.behaviour ? `Probes not run on ${countOf(length, 'candidate')}` : 'See how they behave';
  return [
    new Row(title, icon('play', 'textLink.foreground'), {
      description: 'run…',
      tooltip: 'Runs the candidates on the same inputs, shows where they differ, and asks which you want.',
      command: { command: 'patchjury.runProbes', title: 'Run Probes' },
    }),
  ];
}
