import type { Address } from 'viem'
import { type GuardBound, guardGasAllowance, wrapGuarded } from '../../orchestrator/executors/guard.ts'
import type { Call } from '../../orchestrator/intent/call.ts'
import { calldata, startChain, type TestChain } from '../support/chain.ts'
import { behindProxy, FAR_DEADLINE, installGuard, tokenBound, trial } from '../support/guard.ts'
import { deployProtocols } from '../support/protocols.ts'
import { wrapInDelegation } from './delegation-peer.ts'

// What the guard adds to a Uniswap v3 swap, by receipts from one state. Exits 1 if a target is missed.

const TARGET = { swap: 35_000n, token: 9_000n, proxiedToken: 14_000n }
const SPENT = 100_000_000n
const LEAST_RECEIVED = 49_000_000_000_000_000n
const FURTHER_TOKENS = 10

type Row = { label: string; gas: bigint; most?: bigint }

async function measure(chain: TestChain): Promise<Row[]> {
  const { usdc, weth, swapRouter } = await deployProtocols(chain)
  const { wallet, digest } = await installGuard(chain)
  const from = wallet.address
  // A pool skips its oracle write in the second of its last one, which would make some swaps cheaper.
  await chain.client.increaseTime({ seconds: 60 })
  await chain.write(usdc, 'mint(address,uint256)', [from, 10n * SPENT])
  await chain.write(weth, 'transfer(address,uint256)', [from, 1n])
  await chain.write(usdc, 'approve(address,uint256)', [swapRouter, 10n * SPENT], { from })
  const plainTokens = await heldTokens(chain, from, async (token) => token)
  const proxiedTokens = await heldTokens(chain, from, (token) => behindProxy(chain, token, 'transparent'))

  const data = calldata('exactInputSingle((address,address,uint24,address,uint256,uint256,uint160))', [
    [usdc, weth, 3000, from, SPENT, 0n, 0n],
  ])
  const swap: Call = { to: swapRouter, value: 0n, data }

  async function gasOf(call: Call): Promise<bigint> {
    const { status, gasUsed } = await trial(chain, wallet, call)
    if (status !== 'success') throw new Error(`the call to ${call.to} reverted`)
    return gasUsed
  }

  const direct = await gasOf(swap)

  async function addedWith(further: GuardBound[]): Promise<bigint> {
    const bounds = [tokenBound(usdc, from, -SPENT), tokenBound(weth, from, LEAST_RECEIVED), ...further]
    const envelope = { calls: [swap], digest, deadline: FAR_DEADLINE, bounds }
    const added = (await gasOf(wrapGuarded(from, envelope))) - direct
    if (added > guardGasAllowance(envelope)) throw new Error(`guardGasAllowance is below ${added}`)
    return added
  }

  /** The most that any one of the tokens adds to those before it. */
  async function dearestOf(tokens: Address[]): Promise<bigint> {
    const bounds = tokens.map((token) => tokenBound(token, from, 0n))
    let [before, dearest] = [await addedWith([]), 0n]
    for (let count = 1; count <= bounds.length; count++) {
      const added = await addedWith(bounds.slice(0, count))
      if (added - before > dearest) dearest = added - before
      before = added
    }
    return dearest
  }

  const guarded = await addedWith([])
  const grant = { via: 'token', token: usdc, spender: swapRouter } as const
  const withAllowance = await addedWith([{ kind: 'allowance', grant, most: 9n * SPENT }])
  const [token, proxiedToken] = [await dearestOf(plainTokens), await dearestOf(proxiedTokens)]

  // Last, as it replaces the wallet's delegate. The pool and the balances are as they were.
  const redeem = await wrapInDelegation(chain, wallet, swap)
  const spend = { token: usdc, leastChange: -SPENT }
  const peer = (await gasOf(await redeem([spend, { token: weth, leastChange: LEAST_RECEIVED }]))) - direct
  const greedy = await trial(chain, wallet, await redeem([spend, { token: weth, leastChange: 10n ** 18n }]))
  if (greedy.status === 'success') throw new Error("MetaMask's enforcers let a broken bound pass")

  return [
    { label: 'The direct swap', gas: direct },
    { label: 'Added by the guard, two balance bounds', gas: guarded, most: TARGET.swap },
    { label: '  and an allowance bound', gas: withAllowance, most: TARGET.swap },
    { label: 'Each further token', gas: token, most: TARGET.token },
    { label: 'Each further token behind a proxy', gas: proxiedToken, most: TARGET.proxiedToken },
    { label: "Added by MetaMask's delegation manager", gas: peer },
    { label: "The guard less MetaMask's", gas: guarded - peer, most: -1n },
  ]
}

async function heldTokens(chain: TestChain, holder: Address, front: (token: Address) => Promise<Address>) {
  const tokens: Address[] = []
  while (tokens.length < FURTHER_TOKENS) {
    const token = await front(await chain.deployToken('TOKEN', 18))
    await chain.write(token, 'mint(address,uint256)', [holder, 1n])
    tokens.push(token)
  }
  return tokens
}

const chain = await startChain()
const figure = (gas: bigint) => gas.toLocaleString('en-US')
for (const { label, gas, most } of await measure(chain).finally(chain.stop)) {
  const missed = most !== undefined && gas > most
  const verdict = most === undefined ? '' : `  ${missed ? 'MISSED' : 'met'}: at most ${figure(most)}`
  console.log(`${label.padEnd(40)}${figure(gas).padStart(9)}${verdict}`)
  if (missed) process.exitCode = 1
}
