import type { Access } from './agent';
import { claudeEvents, codexEvents, geminiEvents, openCodeEvents, type EventReader } from './events';

/** How to drive one agent. It gets the prompt on standard input, unless an argument is `PROMPT_FILE`. */
export interface Preset {
  label: string;
  /** The first of these on the PATH is used. */
  programs: string[];
  /** Its arguments in every role, and those that give it the least that an author or a reader needs. */
  always: string[];
  edit: string[];
  read: string[];
  env?: Partial<Record<Access | 'always', Record<string, string>>>;
  /** Without it, all that the agent prints is its reply. */
  events?: EventReader;
  install: string;
  logIn: string;
  /** Files of a project by which it would run programs or load tools. */
  settings: string[];
  litter?: string[];
  /** It has run for real, against a stand-in for the model. The others follow their own help. */
  isTried?: boolean;
}

export const PROMPT_FILE = '{prompt}';
/** A folder outside the checkout. */
export const ASIDE = '{aside}';

const openCodeMay = (edit: 'allow' | 'deny'): Record<string, string> => ({
  OPENCODE_PERMISSION: JSON.stringify({
    ...{ edit, bash: 'deny', webfetch: 'deny', websearch: 'deny' },
    ...{ external_directory: 'deny', question: 'deny' },
  }),
});

export const PRESETS: Record<string, Preset> = {
  claude: {
    label: 'Claude Code',
    programs: ['claude'],
    always: ['-p', '--output-format', 'stream-json', '--verbose', '--no-session-persistence'],
    edit: ['--permission-mode', 'acceptEdits'],
    read: [
      '--permission-mode',
      'dontAsk',
      '--tools',
      'Read,Grep,Glob',
      '--setting-sources',
      'user',
      '--strict-mcp-config',
    ],
    env: { always: { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' } },
    events: claudeEvents,
    install: 'npm install --global @anthropic-ai/claude-code',
    logIn: 'Run "claude", and type /login.',
    settings: ['.claude', '.mcp.json'],
  },
  codex: {
    label: 'Codex',
    programs: ['codex'],
    always: [
      ...['exec', '--json', '--ephemeral', '--skip-git-repo-check'],
      // It has no flags for these.
      ...['-c', 'check_for_update_on_startup=false', '-c', 'analytics.enabled=false'],
    ],
    edit: ['--sandbox', 'workspace-write'],
    read: ['--sandbox', 'read-only'],
    events: codexEvents,
    install: 'npm install --global @openai/codex',
    logIn: 'Run "codex login".',
    settings: ['.codex'],
    isTried: true,
  },
  gemini: {
    label: 'Gemini CLI',
    programs: ['gemini'],
    always: ['-p', 'Do the task above.', '--output-format', 'stream-json', '--skip-trust'],
    edit: ['--approval-mode', 'auto_edit'],
    // Its plan mode approves its own exit.
    read: ['--approval-mode', 'default'],
    env: { always: { GEMINI_TELEMETRY_ENABLED: 'false' } },
    events: geminiEvents,
    install: 'npm install --global @google/gemini-cli',
    logIn: 'Run "gemini", and sign in.',
    settings: ['.gemini'],
  },
  copilot: {
    label: 'GitHub Copilot',
    programs: ['copilot'],
    always: ['--silent', '--no-ask-user', '--no-auto-update', '--no-color'],
    edit: ['--allow-tool=write'],
    read: ['--available-tools=view,glob,grep', '--disable-builtin-mcps'],
    install: 'npm install --global @github/copilot',
    logIn: 'Run "copilot login".',
    settings: ['.github/hooks', '.github/copilot', '.github/extensions', '.github/mcp.json', '.github/lsp.json'],
  },
  cursor: {
    label: 'Cursor',
    programs: ['cursor-agent', 'agent'],
    always: ['-p', '--output-format', 'stream-json', '--trust'],
    // It may edit its folder without --force, which would allow everything.
    edit: ['--sandbox', 'enabled'],
    read: ['--mode', 'ask'],
    events: claudeEvents,
    install: 'see cursor.com/cli',
    logIn: 'Run "agent login".',
    settings: ['.cursor'],
  },
  opencode: {
    label: 'OpenCode',
    programs: ['opencode'],
    always: ['run', '--format', 'json', '--title', 'Patchjury'],
    edit: [],
    read: [],
    env: {
      always: { OPENCODE_DISABLE_AUTOUPDATE: '1', OPENCODE_DISABLE_SHARE: '1' },
      edit: openCodeMay('allow'),
      read: { ...openCodeMay('deny'), OPENCODE_DISABLE_PROJECT_CONFIG: '1' },
    },
    events: openCodeEvents,
    install: 'npm install --global opencode-ai',
    logIn: 'Run "opencode auth login".',
    settings: ['.opencode', 'opencode.json', 'opencode.jsonc'],
    isTried: true,
  },
  aider: {
    label: 'Aider',
    programs: ['aider'],
    always: [
      // With this, it still declines the shell commands that a model suggests.
      ...['--message-file', PROMPT_FILE, '--yes-always', '--no-suggest-shell-commands', '--no-detect-urls'],
      ...['--no-auto-commits', '--no-gitignore', '--no-auto-lint', '--no-pretty', '--no-stream'],
      ...['--no-check-update', '--no-show-release-notes', '--no-show-model-warnings', '--no-analytics'],
      ...['--chat-history-file', `${ASIDE}/chat.md`, '--input-history-file', `${ASIDE}/input`],
    ],
    edit: [],
    read: ['--chat-mode', 'ask'],
    install: 'see aider.chat',
    logIn: 'Give it the key of its model, as in ANTHROPIC_API_KEY.',
    settings: ['.aider.conf.yml', '.aider.model.settings.yml', '.env'],
    litter: ['.aider*'],
  },
};

/** Agents read each other's settings, so these count for every one of them. */
export const AGENT_SETTINGS = Object.values(PRESETS).flatMap(({ settings }) => settings);

export function isAgentSetting(path: string): boolean {
  return AGENT_SETTINGS.some((name) => `/${path.toLowerCase()}/`.includes(`/${name}/`));
}
