import { statSync } from 'node:fs'
import { join } from 'node:path'
import type { Address } from 'viem'
import { compilePolicy, INVARIANTS_FILE, POLICY_FILE, type Policy } from '../policy/index.ts'
import { readJsonFile } from './files.ts'

/** Stands for `"self"`, which is no part of the digest. */
const ANY_WALLET: Address = '0x5e1f5e1f5e1f5e1f5e1f5e1f5e1f5e1f5e1f5e1f'

/** Reads and compiles a workspace's two policy files. */
export function readDraft(dir: string, wallet: Address): Policy {
  const read = (name: string): unknown =>
    readJsonFile(join(dir, name), name, '`interlock init` writes one to start from.')
  return compilePolicy({ policy: read(POLICY_FILE), invariants: read(INVARIANTS_FILE) }, wallet)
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
