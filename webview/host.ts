import { useState } from 'preact/hooks';
import type { FromPage } from '../extension/compare/sheet';

/** What the user has done on the page. VS Code keeps it through a reload. */
interface Kept {
  chosen: string[];
  /** What is typed in the box. */
  expression: string;
  /** Sections and rows that the user has opened or closed. */
  unfolded: Record<string, boolean>;
}

declare function acquireVsCodeApi(): {
  postMessage: (message: FromPage) => void;
  getState: () => Partial<Kept> | undefined;
  setState: (state: Partial<Kept>) => void;
};

const vscode = acquireVsCodeApi();

export function send(message: FromPage): void {
  vscode.postMessage(message);
}

export function useKept<Name extends keyof Kept>(
  name: Name,
  initial: Kept[Name],
): [Kept[Name], (value: Kept[Name]) => void] {
  const [value, setValue] = useState<Kept[Name]>(vscode.getState()?.[name] ?? initial);
  const keep = (next: Kept[Name]): void => {
    vscode.setState({ ...vscode.getState(), [name]: next });
    setValue(next);
  };
  return [value, keep];
}
