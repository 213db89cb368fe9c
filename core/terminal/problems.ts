/** What the terminal will not do. It ends the command line, and the message says what to write instead. */
export class Refusal extends Error {}

/** An ordinary error of one command, which goes to its standard error. */
export class CommandError extends Error {}

/** A command has written as much as a pipe holds. */
export class PipeFull extends Error {}
