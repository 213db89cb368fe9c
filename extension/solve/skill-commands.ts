import * as vscode from 'vscode';
import { DistilRequest, type DistilReport } from '../../server/protocol';
import type { CaseModel } from '../case/case-model';
import type { ModelSettings } from './model-settings';
import { countOf, forNotification } from '../ui/plain-text';
import { withProgress } from '../ui/progress';
import { SKILLS_VIEW_ID, type SkillsTree } from './skills-view';

const WAYS = [
  { label: 'From recurring findings and failures', detail: 'Nothing leaves this machine', asksModel: false },
  { label: "With the generator's model too", detail: 'Sends it past issues and patches', asksModel: true },
];

export async function distilSkills(
  model: CaseModel,
  models: ModelSettings,
  tree: SkillsTree,
): Promise<DistilReport | undefined> {
  const hasModel = models.names('generator').length > 0;
  const way = hasModel ? await vscode.window.showQuickPick(WAYS, { title: 'Learn skills' }) : WAYS[0];
  const specs = way?.asksModel ? await models.specs('generator') : [];
  if (!way || !specs) return undefined;
  const report = await withProgress(
    { title: 'Learning skills', viewId: SKILLS_VIEW_ID },
    new vscode.CancellationTokenSource(),
    (control) => model.ask(DistilRequest, { model: specs[0] }, control),
  );
  await tree.reveal();
  await vscode.commands.executeCommand(`${SKILLS_VIEW_ID}.focus`);
  void vscode.window.showInformationMessage(forNotification([outcomeOf(report), ...report.notes].join(' ')));
  return report;
}

function outcomeOf({ attempts, added, strengthened }: DistilReport): string {
  if (attempts === 0) return 'There is nothing to learn from yet. Solve an issue, or reject some candidates.';
  const read = countOf(attempts, 'attempt');
  if (added.length + strengthened.length === 0) return `Nothing new recurs in ${read}.`;
  const more = strengthened.length > 0 ? `, and more support for ${strengthened.length}` : '';
  return `${read} gave ${countOf(added.length, 'new skill')}${more}. They are in .patchjury/skills, to edit and commit.`;
}
