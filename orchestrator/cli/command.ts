/** What a command has to say: `json` with `--json`, and `text` otherwise. The exit code is 0 unless given. */
export type Report = { json: unknown; text: string[]; exit?: number }

/** One use of a command. Options are in camel case, as text unless they are switches. */
export type Invocation<Options = object> = {
  args: string[]
  options: Options
  /** The workspace's folder. */
  dir: string
  json: boolean
}

/** A row of the command table. */
export type CommandSpec = {
  /** Its words and arguments, such as `audit verify [file]`. */
  usage: string
  summary: string
  /** Help by flags, such as `--out <file>`. A flag that ends in `...` may be repeated, and gives a list. */
  options?: Record<string, string>
  /** The flags, by name, that it cannot do without. */
  required?: string[]
  /** Loaded on use, so that only `dev` and `demo` load the sandbox. A command that has printed for itself gives only an exit code. */
  load(): Promise<{ run(invocation: Invocation<never>): Promise<Report | number> }>
}

/** The exit codes. */
export const EXIT = {
  ok: 0,
  unexpected: 1,
  badInput: 2,
  blocked: 3,
  held: 4,
  unknown: 5,
  failed: 6,
  partial: 7,
} as const
