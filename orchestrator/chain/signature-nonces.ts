import type { Address } from 'viem'
import type { Use } from '../model/index.ts'
import { nonceCheck } from '../protocols/index.ts'
import { readAll } from './bulk-read.ts'
import { type StateView, wordOf, wordQuery } from './reader.ts'

/** Whether each use's nonce has been spent; nothing where the contract does not say. */
export async function readNoncesSpent(
  view: StateView,
  owner: Address,
  uses: readonly Use[],
): Promise<(boolean | undefined)[]> {
  const checks = uses.map((use) => nonceCheck(use, owner))
  const queries = checks.map(({ getter }) => wordQuery(...getter))
  const answers = await readAll(view, queries)
  return checks.map((check, index) => {
    const word = wordOf(answers[index], check.word)
    return word === undefined ? undefined : check.isSpent(word)
  })
}
