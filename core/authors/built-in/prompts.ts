import type { EarlierAttempt, Wish } from '../author';
import type { Message } from '../../llm/chat';
import { asData, DATA_WARNING, roomFor, shortened } from '../../llm/template';
import { redact } from '../../support/redact';
import { skillText } from '../skills/fit';
import type { Skill } from '../skills/skill';
import { headingOf, type Excerpt } from './excerpt';

/** All that an attempt is told. The prompts are pure functions of it, so training and exports can make them again. */
export interface Briefing {
  issue: string;
  /** The place to start from comes first. */
  code: readonly Excerpt[];
  /** Places without their code, for an agent that can open them itself. */
  guesses?: readonly string[];
  pinned?: readonly string[];
  excluded?: readonly string[];
  /** Asks for a regression test as well. */
  wantsTest?: boolean;
  earlier?: EarlierAttempt;
  /** Those that fit the issue, the closest first. */
  skills?: readonly Skill[];
  wishes?: readonly Wish[];
}

export const TOOL_HELP = {
  search:
    'Show a function, class or method by its name, such as total, Cart or Cart.total. Any other query is looked for as exact text, or with regex as a pattern. path keeps to a folder, file or glob.',
  view: 'Show a file, or its lines from start_line to end_line, or list a folder. Paths are from the top of the repository.',
  edit: 'Replace old_str, which must stand exactly once in the file, with new_str. An empty old_str creates a new file. An edit that breaks the syntax is refused.',
  delete: 'Delete a file.',
  rename: 'Move a file.',
  submit:
    'Hand in your edits. The diagnosis says in a few sentences what caused the issue and how the edits mend it. Set no_change_needed only if the code is right as it is.',
};
export const NOTHING_EDITED = 'Error: there is nothing to submit. Change the code with edit first.';
export const USE_TOOLS = 'Go on by calling a tool: search, view or edit, or submit once the fix is complete.';
export const LAST_TURN = 'This is your last turn. Make any edit that is still needed, and call submit.';

const AIM =
  'Mend the cause with the smallest change that is complete, in the style of the code around it. Do not weaken tests, and leave no scratch files.';
const TEST =
  "If you can, also add one test that fails before your fix and passes after it, beside the project's own tests. It should check only behaviour that the issue asks for, through names that already exist.";
export const EDIT_FORM = `path/of/the/file
<<<<<<< SEARCH
lines copied exactly from the file, enough to stand there only once
=======
the lines that take their place
>>>>>>> REPLACE

To create a file, leave the SEARCH part empty.`;
const BLOCKS = `First say in a few sentences what causes the issue. Then give each edit in this form:\n\n${EDIT_FORM}`;
const GUESSES = "These places are guesses, from the issue's words. The fault may lie elsewhere.";
const OUTSIDE_WINDOW = 100_000;
const WISHES =
  'The user has said what the last statement of each of these scripts should do. Make that hold by mending the cause, not by treating these inputs specially:';
const WISHES_IN_A_PROMPT = new RegExp(`${WISHES}\\n<(answers-\\w+)>\\n[^]*?\\n</\\1>\\n\\n`, 'g');

export function agentPrompt(briefing: Briefing, contextTokens?: number): Message[] {
  const role =
    'You fix an issue in a repository. You cannot run anything. Read the code with search and view, change it with edit, and end with submit.';
  return conversation([role, AIM], briefing, contextTokens, 'Fix the issue, using the tools.');
}

/** For the user's own coding agent, which has its own tools. */
export function outsideAgentPrompt(briefing: Briefing): string {
  const role =
    'You fix an issue in the repository in your current folder. Work only there, and ask no questions. All that you change in it is handed in, so you need not commit.';
  const task =
    'Fix the issue. End with a few sentences on what caused it and how your edits mend it. If the code is right as it is, change nothing and say so.';
  const messages = conversation([role, AIM], briefing, OUTSIDE_WINDOW, task);
  return messages.map(({ text }) => text).join('\n\n');
}

/** For models too weak for tools: one reply holds the diagnosis and all edits. */
export function oneShotPrompt(briefing: Briefing, contextTokens?: number): Message[] {
  const role = 'You fix an issue in a repository, in one reply.';
  return conversation([role, AIM], briefing, contextTokens, BLOCKS);
}

export function oneShotRetry(problem: string): string {
  return `None of your edits was made: ${problem}\n\n${BLOCKS}`;
}

/** A prompt as it would be had the user answered nothing. */
export function withoutAnswers(prompt: string): string {
  return prompt.replace(WISHES_IN_A_PROMPT, '');
}

function wishText({ script, wanted, unwanted = [], gives }: Wish): string {
  return [
    `Script:\n${script.trimEnd()}`,
    ...(wanted === undefined ? unwanted.map((outcome) => `Not wanted: ${outcome}`) : [`Wanted: ${wanted}`]),
    ...(gives === undefined ? [] : [`The earlier attempt gives: ${gives}`]),
  ].join('\n');
}

function conversation(rules: string[], briefing: Briefing, contextTokens: number | undefined, task: string): Message[] {
  const {
    issue,
    code,
    guesses = [],
    pinned = [],
    excluded = [],
    wantsTest,
    earlier,
    skills = [],
    wishes = [],
  } = briefing;
  const data = (label: string, text: string, share: number): string =>
    asData(label, shortened(text, roomFor(share, contextTokens)));
  const parts = [
    issue.trim() === ''
      ? 'No issue was given. Keep to what the earlier attempt set out to do.'
      : `The issue:\n${data('issue', issue.trim(), 0.2)}`,
    code.length + guesses.length > 0 && GUESSES,
    guesses.length > 0 && data('places', guesses.join('\n'), 0.02),
    ...code.map((excerpt) => `${headingOf(excerpt)}:\n${asData('code', excerpt.text)}`),
    skills.length > 0 &&
      `Earlier attempts in this repository taught these skills. Use those that apply:\n${data('skills', skills.map(skillText).join('\n\n'), 0.08)}`,
    pinned.length > 0 && `The user wants the fix made here:\n${data('places', pinned.join('\n'), 0.02)}`,
    excluded.length > 0 && `The user forbids changes here:\n${data('places', excluded.join('\n'), 0.02)}`,
    ...(earlier
      ? [
          `An earlier attempt made these edits, and the files already hold them. Improve on it.\n${data('patch', earlier.patch, 0.1)}`,
          earlier.findings.length > 0 && `Its review found:\n${data('findings', earlier.findings.join('\n'), 0.05)}`,
          earlier.judgement && `A judge said of it:\n${data('judgement', earlier.judgement, 0.04)}`,
          earlier.failingTests.length > 0 &&
            `It fails these tests:\n${data('tests', earlier.failingTests.join('\n'), 0.02)}`,
          !!earlier.failingOnBase?.length &&
            `These tests failed before its edits too. Leave them alone unless they are about the issue:\n${data('tests', earlier.failingOnBase.join('\n'), 0.01)}`,
          earlier.log && `The tests printed:\n${data('log', earlier.log, 0.05)}`,
          earlier.instruction && `The user asks: ${earlier.instruction}`,
        ]
      : []),
    wishes.length > 0 && `${WISHES}\n${data('answers', redact(wishes.map(wishText).join('\n\n')), 0.08)}`,
    task,
  ];
  return [
    { role: 'system', text: [...rules, ...(wantsTest ? [TEST] : []), DATA_WARNING].join('\n') },
    { role: 'user', text: parts.filter(Boolean).join('\n\n') },
  ];
}
