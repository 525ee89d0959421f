import { statSync } from 'node:fs'
import { join } from 'node:path'
import type { Address } from 'viem'
import { InputError } from '../model/index.ts'
import { compileTexts, type DraftTexts, INVARIANTS_FILE, POLICY_FILE, type Policy } from '../policy/index.ts'
import { readTextFile } from './files.ts'

/** Stands for `"self"`, which is no part of the digest. */
const ANY_WALLET: Address = '0x5e1f5e1f5e1f5e1f5e1f5e1f5e1f5e1f5e1f5e1f'

/** Reads and compiles a workspace's two policy files. */
export function readDraft(dir: string, wallet: Address): Policy {
  return compileTexts(readDraftTexts(dir), wallet)
}

/** Compiles the policy files of a folder that has no wallet yet. */
export function readDraftAlone(dir: string): Policy {
  return readDraft(dir, ANY_WALLET)
}

/** Gives the draft as it is on disk now, compiling it again only when a file has changed. */
export function watchDraft(dir: string, wallet: Address): () => Policy {
  let last: { stamp: string; read(): Policy } | undefined
  return () => {
    const stamp = [POLICY_FILE, INVARIANTS_FILE].map((name) => stampOf(join(dir, name))).join()
    if (last?.stamp !== stamp) last = { stamp, read: settled(() => readDraft(dir, wallet)) }
    return last.read()
  }
}

/** Runs `work` once, and gives a function that repeats its result or its error. */
function settled<T>(work: () => T): () => T {
  try {
    const value = work()
    return () => value
  } catch (error) {
    return () => {
      throw error
    }
  }
}

function stampOf(path: string): string {
  try {
    const { ino, size, ctimeMs } = statSync(path)
    return `${ino} ${size} ${ctimeMs}`
  } catch {
    // Reading it will say what is wrong.
    return 'unreadable'
  }
}

/** The text of a workspace's two policy files. */
export function readDraftTexts(dir: string): DraftTexts {
  const read = (name: string): string => {
    const text = readTextFile(join(dir, name), name)
    if (text === undefined)
      throw new InputError(name, 'does not exist', '`interlock init` writes one to start from.')
    return text
  }
  return { policy: read(POLICY_FILE), invariants: read(INVARIANTS_FILE) }
}
