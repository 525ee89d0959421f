import { Readable } from 'node:stream'
import { type Entry, nextEntry, streamLines, type TrailReport } from '../../../orchestrator/audit/index.ts'
import type { TrailLines } from '../../../orchestrator/audit/lines.ts'
import type { EntryType } from '../../../orchestrator/model/index.ts'

export type Draft = { type: string; payload: unknown }

/** A sound hash chain of any entries, as a forger would make it. */
export function chained(drafts: readonly Draft[], after?: Entry): string[] {
  let last = after
  return drafts.map(({ type, payload }) => {
    const { entry, line } = nextEntry(last, type as EntryType, payload)
    last = entry
    return line
  })
}

/** A file's lines, arriving in chunks that split lines and characters. */
export function asFile(content: string | Buffer, chunkBytes = 97): TrailLines {
  const bytes = Buffer.from(content)
  const starts = Array.from(
    { length: Math.ceil(bytes.length / chunkBytes) },
    (_, index) => index * chunkBytes,
  )
  return streamLines(Readable.from(starts.map((start) => bytes.subarray(start, start + chunkBytes))))
}

export function codesOf({ problems }: TrailReport): string[] {
  return problems.map(({ code }) => code)
}
