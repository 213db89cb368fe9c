import type { Patch } from '../patch/model';
import type { SourceEdit } from './source-edit';

export function gistOf(patch: Patch, edit: SourceEdit, rivals: readonly SourceEdit[]): string {
  void [edit, rivals];
  return `changes ${patch.files[0]?.path ?? 'nothing'}`;
}
