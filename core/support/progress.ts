/** How a caller follows and cancels long work. */
export interface Control {
  signal?: AbortSignal;
  onProgress?: (message: string) => void;
}
