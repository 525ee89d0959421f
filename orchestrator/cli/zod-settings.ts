import { config } from 'zod'

/** Stops zod from compiling a parser for each schema, which costs a command more than it saves. Call it before any schema is made. */
export function interpretSchemas(): void {
  config({ jitless: true })
}
