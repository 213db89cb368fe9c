import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as vscode from 'vscode';
import { SkillsRequest, type SkillsView, type StoredSkill } from '../../server/protocol';
import type { CaseModel } from '../case/case-model';
import { countOf, messageOf } from '../ui/plain-text';
import { icon, Row } from '../ui/row';

export const SKILLS_VIEW_ID = 'patchjury.skills';

/** The folder's skills, with those first that the generator would be given for the case's issue. */
export class SkillsTree implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<undefined>();
  private readonly parts: { dispose(): unknown }[];
  private shown?: string;

  constructor(private readonly model: CaseModel) {
    const tree = vscode.window.createTreeView<Row>(SKILLS_VIEW_ID, {
      treeDataProvider: {
        onDidChangeTreeData: this.changed.event,
        getTreeItem: (row) => row,
        getChildren: async (parent) => {
          if (parent || !model.folder) return parent?.children ?? [];
          tree.description = model.folderLabel;
          return this.rows();
        },
      },
    });
    const watcher = vscode.workspace.createFileSystemWatcher('**/.patchjury/skills/*');
    this.parts = [
      tree,
      watcher,
      this.changed,
      ...[watcher.onDidCreate, watcher.onDidChange, watcher.onDidDelete].map((event) =>
        event(() => void this.reveal()),
      ),
      model.onDidShow(({ root, issue }) => {
        if (existsSync(join(root, '.patchjury', 'skills'))) void showView();
        if (this.shown !== `${model.folderPath} ${issue}`) this.refresh();
      }),
    ];
  }

  refresh(): void {
    this.changed.fire(undefined);
  }

  async reveal(): Promise<void> {
    await showView();
    this.refresh();
  }

  dispose(): void {
    for (const part of this.parts) part.dispose();
  }

  private async rows(): Promise<Row[]> {
    const { model } = this;
    try {
      this.shown = `${model.folderPath} ${(await model.view()).issue}`;
      return rowsOf(await model.ask(SkillsRequest, {}));
    } catch (error) {
      return [new Row(`The skills could not be read. ${messageOf(error)}`, icon('error'))];
    }
  }
}

/** The view is hidden until the folder has skills, or the user asks for some. */
function showView(): Thenable<unknown> {
  return vscode.commands.executeCommand('setContext', 'patchjury.usesSkills', true);
}

function openingFile(file: string): vscode.Command {
  return { command: 'vscode.open', title: 'Open', arguments: [vscode.Uri.file(file)] };
}

function rowsOf({ skills, problems, given = [] }: SkillsView): Row[] {
  const isGiven = ({ file }: StoredSkill): boolean => given.includes(file);
  return [
    ...skills.filter(isGiven).map((skill) => skillRow(skill, true)),
    ...skills.filter((skill) => !isGiven(skill)).map((skill) => skillRow(skill, false)),
    ...problems.map(
      ({ file, problem }) =>
        new Row(basename(file), icon('warning', 'list.warningForeground'), {
          description: `passed over: ${problem}`,
          tooltip: `${file} was passed over: ${problem}.`,
          command: openingFile(file),
        }),
    ),
  ];
}

function skillRow({ name, description, conditions, operations, support, file }: StoredSkill, isGiven: boolean): Row {
  const facts = [isGiven && 'fits this issue', support.length > 0 && `from ${countOf(support.length, 'attempt')}`];
  return new Row(name, isGiven ? icon('lightbulb', 'charts.orange') : icon('book'), {
    id: file,
    description: facts.filter(Boolean).join(' · '),
    tooltip: description || name,
    command: openingFile(file),
    children: [
      ...conditions.map((condition) => new Row(`When: ${condition}`, icon('filter'))),
      ...operations.map((operation, index) => new Row(`${index + 1}. ${operation}`, icon('blank'))),
    ],
  });
}
