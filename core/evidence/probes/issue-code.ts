/** Code that an issue shows. */
export interface Snippet {
  /** A block as it stands, or the input of one prompt in a session, or a call in running text. */
  code: string;
  form: 'block' | 'prompt' | 'inline';
  /** Snippets of one block or session share it. */
  block: number;
  /** What the fence names, in lower case. */
  language?: string;
  /** The output that follows a prompt. It may be the fault, or what is wanted. */
  shown?: string;
  /** What the text around it says that the result should be. */
  wanted?: string;
}
