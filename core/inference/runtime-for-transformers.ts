// The build gives this to Transformers.js wherever it asks for an ONNX Runtime, so both use the one that we chose.
import { loadRuntime } from './runtime';

const { ort } = loadRuntime();

export const { Tensor } = ort;
export default ort;
