import { RequestType } from 'vscode-languageserver-protocol';
import type { CaseView, ProbeOptions } from '../../core';
import type { FolderParams } from './base';

/** Without an expression to try, it searches for inputs. */
export type ProbeChoices = Omit<ProbeOptions, 'search' | 'files'>;

/** Runs the code of the candidates and the issue. A client sends it only with the user's consent, in a workspace that they trust. */
export const ProbeRequest = new RequestType<FolderParams & { probe: ProbeChoices }, CaseView, void>('patchjury/probe');

/** Takes an option's id, `none` or `any`, or `null` to take the answer back. Nothing runs, and the case is ranked anew. */
export const AnswerRequest = new RequestType<
  FolderParams & { question: string; option: string | null },
  { notes: string[] },
  void
>('patchjury/answer');
