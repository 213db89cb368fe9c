import { Codebase } from '../../repo/codebase';
import { messageOf } from '../../support/errors';
import { redact } from '../../support/redact';
import { excerpt, plural } from '../../support/text';
import { Thread } from '../../support/thread';
import type { Examined } from '../examine';
import type { EvidenceKind, Group } from '../kind';
import type { Finding, Observation } from '../review/finding';
import { isInTest } from '../review/impact';
import { settingsFor } from '../review/inspect';
import { findingsOf } from '../review/review';
import { TYPE_RULE } from '../review/rules';
import { exposedBy, type Exposed } from './exposed';
import { programFor, type TypeFault, type TypesRequest } from './program';

export interface Typed {
  findings: Finding[];
  /** It has not been checked yet. */
  isAwaited?: boolean;
  problem?: string;
}

const MOST_RELATED = 20;
// Idle, it keeps no process alive.
const compiler = new Thread<TypesRequest, TypeFault[]>('types-worker.js', { idleMs: 60_000 });

/** The errors that TypeScript's compiler newly finds in files that a patch leaves alone. */
export const types: EvidenceKind<null, Typed> = {
  name: 'types',

  isAskedFor: ({ scoresOnly }) => !scoresOnly,

  async gather(group, { earlier }) {
    const of = new Map<string, Typed>();
    const byHash = new Map<string | undefined, Typed | undefined>();
    for (const candidate of group.candidates) {
      const kept = earlier?.of.get(candidate.id);
      // The project's settings may have changed, so only the editor's quick ranking takes what was kept.
      const own = kept && group.request.defersTypes ? kept : (byHash.get(candidate.hash) ?? (await check(candidate, group)));
      byHash.set(candidate.hash, own);
      if (own) of.set(candidate.id, own);
    }
    return { ofGroup: null, of };
  },

  restsOn: () => Promise.resolve(''),

  weigh: (own) => ({
    reports: own && { findings: own.findings },
    notes: own?.problem === undefined ? undefined : [`Its types were not checked: ${own.problem}.`],
  }),

  report: ({ of }) => ({ awaitsTypes: [...of.values()].some(({ isAwaited }) => isAwaited) || undefined }),

  describe: () => undefined,
};

async function check(candidate: Examined, { tools, request }: Group): Promise<Typed | undefined> {
  const { id, status, files = [], fitted, preferredBase } = candidate;
  const { root, commit } = preferredBase?.origin ?? {};
  if (status !== 'ranked' || !fitted || !root || !commit || !files.some(({ language }) => language === 'typescript')) return undefined;
  const [code, settings] = [await tools.sources.read(root, commit), await settingsFor(candidate)];
  if (typeof code === 'string' || settings.get(TYPE_RULE.name) === 'off') return undefined;
  const codebase = new Codebase(code, fitted.changes);
  const exposed = exposedBy(files, codebase);
  if (exposed.length === 0) return undefined;
  if (request.defersTypes) return { findings: [], isAwaited: true };

  request.onProgress?.(`Checking the types of ${id}`);
  const checked = [...new Set(exposed.flatMap(({ users }) => users))];
  const faultsIn = (side: Codebase): Promise<TypeFault[]> => compiler.run(programFor(checked, side), request);
  try {
    const now = await faultsIn(codebase);
    const old = new Set((now.length > 0 ? await faultsIn(codebase.untouched) : []).map(({ key }) => key));
    const fresh = now.filter(({ key }) => !old.has(key));
    const blamed = (fault: TypeFault): Exposed | undefined => exposed.find(({ users }) => users.includes(fault.path));
    const observations = exposed.flatMap((one) => observationOf(one, fresh.filter((fault) => blamed(fault) === one), codebase));
    return { findings: findingsOf(observations, settings) };
  } catch (error) {
    request.signal?.throwIfAborted();
    return { findings: [], problem: messageOf(error) };
  }
}

function observationOf({ symbol }: Exposed, faults: readonly TypeFault[], codebase: Codebase): Observation[] {
  const [first] = faults;
  if (!first) return [];
  const breaksProduct = faults.some(({ path, line }) => {
    const file = codebase.file(path);
    return file && !isInTest({ file, line });
  });
  const said = ({ message }: TypeFault): string => excerpt(redact(message), 200);
  return [
    {
      rule: TYPE_RULE.name,
      criterion: TYPE_RULE.criterion,
      severity: breaksProduct ? 'warning' : 'info',
      file: symbol.file.path,
      line: symbol.line,
      endLine: symbol.line,
      message: `Files that use \`${symbol.fullName}\`, and that the patch leaves alone, now have ${plural(faults.length, 'type error')}.`,
      evidence: said(first),
      related: faults.slice(0, MOST_RELATED).map((fault) => ({ file: fault.path, line: fault.line, message: said(fault) })),
    },
  ];
}
