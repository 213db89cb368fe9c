import { isAbsolute } from 'node:path';
import * as vscode from 'vscode';
import { editorModelName } from './editor-models';
import type { ModelKeys } from './model-keys';
import { HOSTED } from './model-settings';
import { countOf, forPicker } from '../ui/plain-text';

const TITLE = 'Choose a model';
const LISTING_MS = 5000;

export interface ProviderChoice extends vscode.QuickPickItem {
  /** Gives the model's name as the settings hold it. Nothing is listed or sent before this is called. */
  choose: (keys: ModelKeys) => Promise<string | undefined>;
}

/** A model's name, and why to take it. */
type Offer = [name: string, why?: string];

const FOR_OLLAMA: Offer[] = [
  ['qwen3-coder:30b', 'recommended with 24 GB of memory'],
  ['gpt-oss:20b', 'recommended with 16 GB of memory'],
];

export const PROVIDERS: ProviderChoice[] = [
  {
    label: "$(vscode) VS Code's models",
    detail: 'Those of Copilot or another extension. No key is needed.',
    choose: chooseEditorModel,
  },
  {
    label: '$(server) OpenAI-compatible server',
    detail: 'llama-server, vLLM, LM Studio, OpenAI or another host',
    async choose(keys) {
      const endpoint = await askForEndpoint('http://127.0.0.1:8080/v1', `For OpenAI itself, ${HOSTED.openai}`);
      if (!endpoint || !(await askForKey(keys, endpoint, 'Leave it empty if the server needs none.'))) return undefined;
      const url = new URL(endpoint);
      url.pathname = `${url.pathname.replace(/(\/chat\/completions)?\/*$/, '') || '/v1'}/models`;
      const name = await pickName(
        listed(url, await keys.get(endpoint)).then((names) => names.map((one): Offer => [one])),
      );
      return name && `openai:${name}@${endpoint}`;
    },
  },
  {
    label: '$(vm) Ollama',
    detail: 'Models that you have pulled, on this machine or another',
    async choose() {
      const endpoint = await askForEndpoint('http://127.0.0.1:11434', 'Ollama must be running.');
      if (!endpoint) return undefined;
      const url = new URL(endpoint);
      url.pathname = `${url.pathname.replace(/(\/(v1|api))?\/*$/, '')}/api/tags`;
      const name = await pickName(
        listed(url).then((pulled) => [
          ...pulled.map((one): Offer => FOR_OLLAMA.find(([known]) => known === one) ?? [one]),
          ...FOR_OLLAMA.filter(([one]) => !pulled.includes(one)).map(([one, why]): Offer => [
            one,
            `${why ?? ''}; needs "ollama pull"`,
          ]),
        ]),
      );
      return name && `ollama:${name}@${endpoint}`;
    },
  },
  {
    label: '$(cloud) Anthropic',
    detail: 'Claude, with your API key',
    async choose(keys) {
      if (!(await askForKey(keys, HOSTED.anthropic, 'Leave it empty to use ANTHROPIC_API_KEY.'))) return undefined;
      const name = await pickName([['claude-sonnet-5-5', 'recommended']]);
      return name && `anthropic:${name}`;
    },
  },
  {
    label: '$(chip) In process',
    detail: 'An ONNX model on your own GPU or CPU. One download, and no server.',
    async choose() {
      const offers: Offer[] = [['onnx-community/Qwen3-4B-Instruct-2507-ONNX', 'recommended, with one-shot mode']];
      const name = await pickName(offers, "Its name on the Hugging Face hub, or its folder's absolute path");
      if (name && !isAbsolute(name) && !/^\w[\w.-]*\/\w[\w.-]*$/.test(name))
        throw new Error(`${name} is neither a hub name, such as owner/model, nor an absolute path.`);
      return name && `local:${name}`;
    },
  },
  {
    label: '$(plug) Another coding agent',
    detail: 'Any program that speaks the Agent Client Protocol, such as "goose acp"',
    async choose() {
      const prompt = 'The command that starts it';
      const command = (await vscode.window.showInputBox({ title: TITLE, prompt, ignoreFocusOut: true }))?.trim();
      return command ? `acp:${command}` : undefined;
    },
  },
];

async function chooseEditorModel(): Promise<string | undefined> {
  const items = (await vscode.lm.selectChatModels()).map((model) => ({
    label: forPicker(model.name),
    description: forPicker(`${model.vendor} · ${model.maxInputTokens.toLocaleString('en')} tokens`),
    name: `editor:${editorModelName(model)}`,
  }));
  if (items.length === 0)
    throw new Error('VS Code has no language models. Sign in to Copilot, or choose another provider.');
  const placeHolder = 'Take the strongest coding model. Each turn of an agent is a request on your plan.';
  return (
    await vscode.window.showQuickPick(items, {
      title: `${TITLE}: ${countOf(items.length, 'model')} in VS Code`,
      placeHolder,
      ignoreFocusOut: true,
    })
  )?.name;
}

async function askForEndpoint(value: string, hint: string): Promise<string | undefined> {
  const validateInput = (typed: string): string | undefined => {
    if (!/^https?:\/\//i.test(typed.trim()) || !URL.canParse(typed)) return `A web address, such as ${value}`;
    const { username, password, searchParams } = new URL(typed);
    const holdsKey = username || password || [...searchParams.keys()].some((name) => /key|token|secret/i.test(name));
    return holdsKey ? 'The address is kept in your settings, so it may not hold a key.' : undefined;
  };
  const prompt = `The server's address. ${hint}`;
  return (
    await vscode.window.showInputBox({ title: TITLE, prompt, value, validateInput, ignoreFocusOut: true })
  )?.trim();
}

/** False if the user cancels. */
async function askForKey(keys: ModelKeys, endpoint: string, ifEmpty: string): Promise<boolean> {
  const hint = (await keys.get(endpoint)) ? 'Leave it empty to keep the stored one.' : ifEmpty;
  const typed = await vscode.window.showInputBox({
    title: TITLE,
    prompt: `The API key for ${new URL(endpoint).host}, which is sent nowhere else. ${hint}`,
    password: true,
    ignoreFocusOut: true,
    validateInput: (key) => (/[^!-~]/.test(key.trim()) ? 'That holds characters that no key has.' : undefined),
  });
  if (typed?.trim()) await keys.set(endpoint, typed.trim());
  return typed !== undefined;
}

/** Empty if the server does not say. The name can still be typed. */
async function listed(url: URL, key?: string): Promise<string[]> {
  try {
    const headers: Record<string, string> = key ? { authorization: `Bearer ${key}` } : {};
    const response = await fetch(url, { headers, redirect: 'error', signal: AbortSignal.timeout(LISTING_MS) });
    const { data, models } = (await response.json()) as Record<string, { id?: unknown; name?: unknown }[] | undefined>;
    // A name with an address in it would choose its own endpoint.
    return (data ?? models ?? [])
      .map(({ id, name }) => id ?? name)
      .filter((name): name is string => typeof name === 'string' && !name.includes('://'));
  } catch {
    return [];
  }
}

async function pickName(offers: Offer[] | Promise<Offer[]>, prompt = "The model's name"): Promise<string | undefined> {
  const items = Promise.resolve(offers).then((all) => [
    ...all.map(([name, description]) => ({ label: forPicker(name), description, name })),
    {
      label: '$(edit) Type a name…',
      description: all.length ? undefined : 'the server listed no models',
      name: '',
      alwaysShow: true,
    },
  ]);
  const picked = await vscode.window.showQuickPick(items, {
    title: TITLE,
    placeHolder: 'Which model?',
    ignoreFocusOut: true,
  });
  if (picked?.name !== '') return picked?.name;
  return (await vscode.window.showInputBox({ title: TITLE, prompt, ignoreFocusOut: true }))?.trim() || undefined;
}
