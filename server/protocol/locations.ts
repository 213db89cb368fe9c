import { RequestType } from 'vscode-languageserver-protocol';
import type { CodeSymbol, LocatorRun, ModelSpec, Place, Remote } from '../../core';
import type { FolderParams } from './base';

export interface LocationsView {
  outcome: 'found' | 'no-match' | 'not-located';
  /** Files: those with a pin, and then the best first. */
  places: Place[];
  excluded: Place[];
  notes: string[];
  /** Present if the agent was asked. */
  agent?: LocatorRun;
}

export interface UnsavedParams extends FolderParams {
  /** Documents that differ from the disk. */
  unsaved?: { uri: string; text: string }[];
}

export interface LocateParams extends UnsavedParams {
  /** The model of the locator agent. Without it no model is asked. */
  locator?: ModelSpec;
}

export interface MarkParams extends FolderParams {
  /** Without a place, and with the mark `none`, every pin and exclusion is taken back. */
  place?: Pick<Place, 'uri' | 'class_name' | 'function_name'>;
  mark: Place['mark'];
}

/** Searches the working tree for the issue of the case. */
export const LocateRequest = new RequestType<LocateParams, LocationsView, void>('patchjury/locate');
/** The last search's answer under the present pins. */
export const LocationsRequest = new RequestType<FolderParams, LocationsView, void>('patchjury/locations');
export const MarkRequest = new RequestType<MarkParams, LocationsView, void>('patchjury/mark');
/** Finishes the index, so that later searches are fast. */
export const PrepareRequest = new RequestType<FolderParams, void, void>('patchjury/prepare');
/** The path only tells the language. */
export const SymbolsRequest = new RequestType<FolderParams & { path: string; text: string }, CodeSymbol[], void>(
  'patchjury/symbols',
);
export const RemotesRequest = new RequestType<FolderParams, Remote[], void>('patchjury/remotes');
