import type { Examined } from '../examine';
import type { Player } from './stage';

/** One for each patch that can be applied. `ids` are those of all the candidates that it stands for. */
export function playersOf(candidates: readonly Examined[]): (Player & { ids: string[] })[] {
  const players = new Map<string, Player & { ids: string[] }>();
  for (const { id, hash, fitted, files = [] } of candidates) {
    if (!fitted) continue;
    const key = JSON.stringify([hash, fitted.base.origin.commit]);
    const player = players.get(key) ?? { id, ids: [], base: fitted.base.origin, changes: fitted.changes, files };
    players.set(key, { ...player, ids: [...player.ids, id] });
  }
  return [...players.values()];
}
