import { sandboxFor } from '../checkout/sandbox/find-sandbox';
import type { RankTools } from '../evidence/kind';
import type { ProbeOptions } from '../evidence/probes/request';
import { runExample } from '../evidence/probes/run-example';
import type { Execution } from '../locate/execution';
import type { LocateRequest } from '../locate/localization';
import type { Locator } from '../locate/locator';
import { CommitTree } from '../repo/commit-tree';
import { Repository } from '../repo/repository';
import { Baseline } from '../sources/baseline';
import { InputError } from '../support/errors';
import type { Control } from '../support/progress';

/** What the issue's example executes, or why that is not known. Its words first say which code it may import. */
export async function executionFor(
  tools: Pick<RankTools, 'syntax' | 'sources'> & { locator: Locator },
  folder: string,
  request: LocateRequest,
  options: ProbeOptions,
  control: Control,
): Promise<Execution | string> {
  const repository = await Repository.find(folder);
  if (!repository) throw new InputError('Probes need a git repository to make checkouts from.');
  await sandboxFor(options);
  const { root, isBare } = repository;
  const isOnDisk = request.base === undefined && !isBare;
  const commit = isOnDisk ? undefined : (await Baseline.resolve(repository, request.base)).git?.target;
  const base = { origin: { root, commit }, tree: commit ? new CommitTree(root, commit) : repository.workingTree() };
  const { files } = await tools.locator.locate(folder, { ...request, encoder: undefined }, control);
  return runExample(tools, { issue: request.issue, base, suspects: files.map(({ file }) => file) }, options, control);
}
