/** How a caller follows and cancels long work. */
export interface Control {
  signal?: AbortSignal;
  /** A message that `lasts` must reach the user and stay. Any other may be overwritten by the next, or never shown. */
  onProgress?: (message: string, lasts?: boolean) => void;
}
