import { type Address, zeroHash } from 'viem'
import type { Head } from '../../../orchestrator/chain/index.ts'
import { type Intent, parseAction, propose } from '../../../orchestrator/model/index.ts'
import { compilePolicy, type Policy } from '../../../orchestrator/policy/index.ts'
import type { Market } from '../../support/price.ts'

export const WALLET: Address = `0x${'a1'.repeat(20)}`

/** Addresses for the tests that need no chain. */
export const MARKET: Market = {
  weth: `0x${'b2'.repeat(20)}`,
  usdc: `0x${'c3'.repeat(20)}`,
  dai: `0x${'d4'.repeat(20)}`,
  swapRouter: `0x${'e5'.repeat(20)}`,
}

/** A block with no time, so that the clock decides. */
export const HEAD: Head = {
  number: 1n,
  hash: zeroHash,
  parentHash: zeroHash,
  timestamp: 0n,
  baseFeePerGas: 1n,
  gasLimit: 1n,
  miner: WALLET,
  mixHash: zeroHash,
}

export function compile(policy: object, wallet = WALLET): Policy {
  return compilePolicy({ policy, invariants: { version: 1 } }, wallet)
}

export function intentOf(policy: Policy, action: object): Intent {
  return propose(policy.names, policy.chainId, parseAction(action, 'action'), 'action').intent
}
