import type { Entry } from '../../audit/index.ts'
import type { Gate } from '../../gate/index.ts'
import type { EntryType } from '../../model/index.ts'

/** Every kind of destination. A workspace has at most one of each. */
export const DESTINATIONS = ['webhook', 'slack', 'discord', 'telegram'] as const

/** A kind of destination. */
export type DestinationName = (typeof DESTINATIONS)[number]

/** How one request ended. A `problem` never repeats a URL or a token. */
export type Outcome = {
  problem?: string
  /** The HTTP status, if there was an answer. */
  status?: number
  /** How long the service wants to hear nothing more. */
  pauseMs?: number
}

/** Which of the trail's entries a destination is sent. */
export type Interest = {
  types: readonly EntryType[]
  wants(gate: Gate, entry: Entry): Promise<boolean>
  /** How far back it starts when it is new. */
  backlogMs: number
}

/** Somewhere that alerts go. */
export type Destination = {
  name: DestinationName
  send(gate: Gate, entry: Entry, consoleUrl: string): Promise<Outcome>
}
