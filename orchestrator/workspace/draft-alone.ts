import type { Address } from 'viem'
import type { Policy } from '../policy/index.ts'
import { readDraft } from './draft.ts'

/** Stands for `"self"`, which is no part of the digest. */
const ANY_WALLET: Address = '0x5e1f5e1f5e1f5e1f5e1f5e1f5e1f5e1f5e1f5e1f'

/** Compiles the policy files of a folder that has no wallet yet. */
export function readDraftAlone(dir: string): Policy {
  return readDraft(dir, ANY_WALLET)
}
