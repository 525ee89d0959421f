import type { Address } from 'viem'
import { actionRequest, clear, createRun } from '../../orchestrator/gate/index.ts'
import type { Call, Plan } from '../../orchestrator/model/index.ts'
import { installGuard } from '../../orchestrator/owner/index.ts'
import { calldata, startChain, type TestChain } from '../support/chain.ts'
import { behindProxy, trial } from '../support/guard.ts'
import { ROUTER } from '../support/price.ts'
import { deployProtocols } from '../support/protocols.ts'
import { ownerKeys } from '../support/trading.ts'
import { closeWorkspaces, openRule, setUpWorkspace } from '../support/workspace.ts'
import { wrapInDelegation } from './delegation-peer.ts'

// What the gate's own envelope adds to a Uniswap v3 swap, by receipts from one state. Exits 1 if a target is missed.

const TARGET = { swap: 35_000n, token: 9_000n, proxiedToken: 14_000n }
const SPENT = 100_000_000n
const LEAST_RECEIVED = 49_000_000_000_000_000n
const FURTHER_TOKENS = 10

type Row = { label: string; gas: bigint; most?: bigint }

async function measure(chain: TestChain): Promise<Row[]> {
  const { usdc, weth, swapRouter } = await deployProtocols(chain)
  const wallet = await chain.newAccount()
  const from = wallet.address
  // A pool skips its oracle write in the second of its last one, which would make some swaps cheaper.
  await chain.client.increaseTime({ seconds: 60 })
  await chain.write(usdc, 'mint(address,uint256)', [from, 10n * SPENT])
  await chain.write(weth, 'transfer(address,uint256)', [from, 1n])
  await chain.write(usdc, 'approve(address,uint256)', [swapRouter, 10n * SPENT], { from })
  const plainTokens = await heldTokens(chain, from, async (token) => token)
  const proxiedTokens = await heldTokens(chain, from, (token) => behindProxy(chain, token, 'transparent'))

  const data = calldata(ROUTER.exactInputSingle, [[usdc, weth, 3000, from, SPENT, LEAST_RECEIVED, 0n]])
  const swap: Call = { to: swapRouter, value: 0n, data }
  const policyWith = (further: Address[]) => ({
    tokens: {
      USDC: { address: usdc, decimals: 6 },
      WETH: { address: weth, decimals: 18 },
      ...Object.fromEntries(further.map((address, index) => [`TOKEN${index}`, { address, decimals: 18 }])),
    },
    rules: [openRule('swap', [swapRouter], ROUTER.exactInputSingle)],
  })
  const invariants = { outflows: [{ asset: 'USDC', max: 'unlimited' }] }
  const w = await setUpWorkspace(chain, { wallet, policy: policyWith([]), invariants })
  await installGuard(w.gate, ownerKeys(w))

  async function gasOf(call: Call): Promise<bigint> {
    const { status, gasUsed } = await trial(chain, wallet, call)
    if (status !== 'success') throw new Error(`the call to ${call.to} reverted`)
    return gasUsed
  }

  const direct = await gasOf(swap)

  /** Mines the very call that the gate would sign, with these further tokens in the policy. */
  async function addedWith(further: Address[], expect?: object[]): Promise<bigint> {
    await w.anchor({ policy: policyWith(further) })
    const request = actionRequest(w.gate, { to: swapRouter, data, expect }, 'swap')
    const { call, terms } = ((await clear(w.gate, request, createRun('bench'))).examined.plans[0] as Plan)
      .order
    const gas = await gasOf(call)
    if (call.to !== from || gas > terms.gas) throw new Error('the gate did not wrap the swap with enough gas')
    return gas - direct
  }

  /** The most that any one of the tokens adds to those before it. */
  async function dearestOf(tokens: Address[]): Promise<bigint> {
    let [before, dearest] = [await addedWith([]), 0n]
    for (let count = 1; count <= tokens.length; count++) {
      const added = await addedWith(tokens.slice(0, count))
      if (added - before > dearest) dearest = added - before
      before = added
    }
    return dearest
  }

  const guarded = await addedWith([])
  const withAllowance = await addedWith(
    [],
    [
      { kind: 'send', asset: 'USDC', max: SPENT },
      { kind: 'receive', asset: 'WETH', min: LEAST_RECEIVED },
      { kind: 'approve', asset: 'USDC', spender: swapRouter, max: 9n * SPENT },
    ],
  )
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
for (const { label, gas, most } of await measure(chain).finally(closeWorkspaces).finally(chain.stop)) {
  const missed = most !== undefined && gas > most
  const verdict = most === undefined ? '' : `  ${missed ? 'MISSED' : 'met'}: at most ${figure(most)}`
  console.log(`${label.padEnd(40)}${figure(gas).padStart(9)}${verdict}`)
  if (missed) process.exitCode = 1
}
