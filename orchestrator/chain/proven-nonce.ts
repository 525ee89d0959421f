import {
  type Address,
  decodeFunctionResult,
  encodeFunctionData,
  getContractAddress,
  isAddressEqual,
  zeroAddress,
} from 'viem'
import { readerAbi } from '../../generated/contracts.ts'
import { untilProven } from './block-proof.ts'
import { type Header, readNonce } from './head.ts'
import { viewAt } from './reader.ts'
import type { Rpc } from './rpc/rpc.ts'

/** The distances from the last nonce that are tried before the node is asked, likeliest first. */
const GUESSES = Array.from({ length: 64 }, (_, step) => (step > 0 && step < 8 ? [step, -step] : step)).flat()

const lastNonces = new WeakMap<Rpc, { account: Address; nonce: number }>()

/** An account's nonce at the end of a block, shown by the address at which it would create a contract. */
export function readProvenNonce(rpc: Rpc, account: Address, block: Header): Promise<number> {
  const getter = { abi: readerAbi, functionName: 'nextCreation' } as const
  return untilProven(rpc, block.number, async () => {
    const last = lastNonces.get(rpc)
    const guesses = last?.account === account ? GUESSES.map((step) => last.nonce + step) : []
    const [told, data] = await Promise.all([
      guesses.length === 0 ? readNonce(rpc, account, block.number) : undefined,
      viewAt(rpc, block)(account, () => encodeFunctionData(getter)),
    ])
    const created = decodeFunctionResult({ ...getter, data })
    const fits = (nonce: number): boolean =>
      nonce >= 0 && isAddressEqual(created, getContractAddress({ from: account, nonce: BigInt(nonce) }))
    // Of many who read one block together, only the first has to search.
    const guessed = told === undefined ? [lastNonces.get(rpc)?.nonce ?? -1, ...guesses].find(fits) : undefined
    const nonce = guessed ?? told ?? (await readNonce(rpc, account, block.number))
    // A chain may forbid the account to create contracts.
    if (created === zeroAddress) return nonce
    if (guessed === undefined && !fits(nonce)) return undefined
    lastNonces.set(rpc, { account, nonce })
    return nonce
  })
}
