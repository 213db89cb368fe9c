import { listOf, type DeviceReport, type Diagnosis, type InstalledAgent, type ModelCheck } from '../core';

export function describeDevice({ runtime, provider, reason }: DeviceReport): string {
  const name =
    runtime === 'wasm' ? 'CPU, through WebAssembly' : provider === 'cpu' ? 'CPU' : `GPU, through ${provider}`;
  return `${name} (${reason})`;
}

function describeAgent({ model, label, program, isTried }: InstalledAgent): string {
  return `${model} is ${label}, at ${program}${isTried ? '' : ' (its preset is untried)'}`;
}

export function doctorReport(diagnosis: Diagnosis): string[] {
  const { node, platform, git, sandbox, agents, onnxRuntime, verifier, device, gpu } = diagnosis;
  const gpuProblems = gpu.problems.filter((problem) => !device.problems.includes(problem));
  const install = [
    `  npm install --prefix FOLDER onnxruntime-node@${onnxRuntime}`,
    'Then set PATCHJURY_ONNXRUNTIME=FOLDER, or in the editor the setting patchjury.onnxRuntime.',
  ];
  const advice =
    device.runtime === 'wasm'
      ? ['To add the native runtime, which is faster and can use a GPU (CUDA on Linux x64):', ...install]
      : gpu.provider === 'cuda'
        ? []
        : [
            'To add CUDA on Linux x64, install CUDA and cuDNN, and a runtime that downloads its CUDA provider:',
            ...install,
          ];
  return [
    `Node       ${node} on ${platform}`,
    `Git        ${git ?? 'not found, so only patch text can be ranked'}`,
    `Sandbox    ${sandbox.name ? '' : 'none, so tests run only with --wrapper or --no-sandbox. '}${sandbox.description}`,
    ...(agents.length > 0 ? agents.map(describeAgent) : ['none found on the PATH']).map(
      (line, at) => `${(at === 0 ? 'Agents' : '').padEnd(11)}${line}`,
    ),
    `Verifier   ${verifier.id}, feature version ${verifier.featureVersion}, measured on ${listOf(verifier.languages, 9) || 'no language'}`,
    `Runtime    ONNX Runtime ${onnxRuntime}, ${device.runtime === 'wasm' ? 'WebAssembly' : 'native'}`,
    `Device     ${describeDevice(device)}`,
    ...device.problems.map((problem) => `           ${problem}`),
    `GPU        ${gpu.fellBack && ['cpu', 'wasm'].includes(gpu.provider) ? gpu.reason : `available through ${gpu.provider}`}`,
    ...gpuProblems.map((problem) => `           ${problem}`),
    ...(advice.length ? ['', ...advice] : []),
    ...(diagnosis.benchmark ? benchmarkReport(diagnosis.benchmark) : []),
  ];
}

function benchmarkReport({ groupSizes, verifier, models }: NonNullable<Diagnosis['benchmark']>): string[] {
  const row = (name: string, cells: readonly string[], end = ''): string =>
    `${name.padEnd(9)}${cells.map((cell) => cell.padStart(11)).join('')}  ${end}`.trimEnd();
  return [
    '',
    'The verifier, in milliseconds, to start and for a group of each size',
    row('', ['start', ...groupSizes.map(String)]),
    ...verifier.map(({ provider, problem, startMs = 0, runMs = [], agrees, difference = 0 }, at) => {
      if (problem !== undefined) return row(provider, [], `does not work: ${problem}`);
      const verdict = `${agrees ? 'agrees with' : 'DIFFERS from'} the CPU, by at most ${difference.toPrecision(1)}`;
      return row(
        provider,
        [startMs, ...runMs].map((ms) => ms.toFixed(2)),
        at === 0 ? '' : verdict,
      );
    }),
    ...(models.length > 0 ? [''] : []),
    ...models.map(({ model, device, problem, tokensPerSecond = 0, agrees }) => {
      if (problem !== undefined) return `${model} was not timed on one device: ${problem}`;
      const reply = agrees ? '' : ". Its reply differs from the CPU's";
      return `${model} writes ${tokensPerSecond.toFixed(1)} tokens a second on ${device?.provider ?? 'the CPU'}${reply}`;
    }),
  ];
}

export function modelReport({ model, milliseconds, fault, callsTools, problem, device }: ModelCheck): string[] {
  const answered = `answered in ${(milliseconds / 1000).toFixed(1)} s${callsTools ? ', and calls tools' : ''}`;
  const details = [
    ...(device ? [`On the ${describeDevice(device)}`, ...device.problems] : []),
    ...(problem ? [problem] : []),
  ];
  return [
    '',
    `Model      ${model} ${fault ? 'did not answer' : answered}`,
    ...details.map((line) => `           ${line}`),
  ];
}
