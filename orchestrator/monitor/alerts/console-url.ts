import { z } from 'zod'
import type { Gate } from '../../gate/index.ts'
import { defineNote } from '../../ledger/index.ts'

/** Where `serve` listens unless it is told otherwise. */
export const DEFAULT_PORT = 8787

const urlNote = defineNote('console-url', z.string())

/** Where this store's console was last served, for the links of a process that serves none. */
export async function readConsoleUrl({ ledger }: Gate): Promise<string> {
  return (await ledger.read(urlNote.read)) ?? `http://127.0.0.1:${DEFAULT_PORT}`
}

/** Tells the store's other processes where its console is. */
export function saveConsoleUrl({ ledger }: Gate, url: string): Promise<void> {
  return ledger.write((tx) => urlNote.save(tx, url))
}
