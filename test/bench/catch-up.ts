import type { Address } from 'viem'
import { createWatcher } from '../../orchestrator/monitor/index.ts'
import { openWorkspace } from '../../orchestrator/workspace/index.ts'
import { startProxy } from '../../sandbox/provider/proxy.ts'
import { STRANGER, startChain } from '../support/chain.ts'
import {
  approve,
  closeWorkspaces,
  everydayRules,
  setUpWorkspace,
  tempDir,
  transfer,
} from '../support/workspace.ts'

// Counts the RPC calls of a fresh process's watcher as it catches up. anvil needs about 5 GB of disk for the states.

const BLOCKS = 10_000
const ACTIVE = 10
const LOG_RANGE = 500
const MOST_CALLS = 300
/** EIP-2935's contract. Its storage grows with every block, and so would every state that anvil keeps. */
const BLOCK_HASHES: Address = '0x0000f90827f1c53a10cb7a02335b175320002935'

const chain = await startChain({
  args: ['--max-persisted-states', String(2 * BLOCKS), '--cache-path', tempDir()],
})
const proxy = await startProxy(chain.url, { logRange: { blocks: LOG_RANGE }, batchLimit: 10 })
try {
  await chain.client.setCode({ address: BLOCK_HASHES, bytecode: '0x' })
  const usdc = await chain.deployToken('USDC', 6)
  const w = await setUpWorkspace(chain, everydayRules(usdc, chain.newAddress()))
  const wallet = w.wallet.address
  await chain.write(usdc, 'mint(address,uint256)', [wallet, 100_000_000n])
  await w.lands(approve('USDC', 'spender1', '1 USDC'))
  await createWatcher(w.gate).tick()

  const first = await chain.client.getBlockNumber()
  for (let round = 0; round < ACTIVE; round++) {
    // Unevenly spaced, and among strangers' gifts and zero-value events.
    const before = 100 + ((round * 379) % 800)
    await chain.client.mine({ blocks: before })
    const action =
      round % 2 ? transfer('USDC', 'treasury', '1 USDC') : { to: 'treasury', value: '0.0001 ETH' }
    const { status, reason } = await w.send(action)
    if (status !== 'executed') throw new Error(`an action is ${status}: ${reason}`)
    await chain.pay(wallet, 1n)
    await chain.write(usdc, 'transferFrom(address,address,uint256)', [wallet, STRANGER, 0n])
    await chain.client.mine({ blocks: BLOCKS / ACTIVE - before - 3 })
  }

  const { gate, close } = await openWorkspace({ dir: w.dir, env: { ...w.env, INTERLOCK_RPC_URL: proxy.url } })
  const tick = await createWatcher(gate).tick().finally(close)
  const reports = (await w.trail()).filter(({ type }) => type === 'reconciliation')
  const { status, counts } = (reports.at(-1)?.payload ?? {}) as {
    status?: string
    counts?: { matched: number }
  }
  const byMethod: Record<string, number> = {}
  for (const { method } of proxy.calls) byMethod[method] = (byMethod[method] ?? 0) + 1
  console.table(byMethod)
  const blocks = BigInt(tick.block ?? first) - first
  console.log(`${blocks} blocks, ${counts?.matched} acts matched, ${status}`, tick.problems)
  console.log(
    `${proxy.calls.length} calls (target: under ${MOST_CALLS}; reading every block: over ${blocks})`,
  )
  const isRight = blocks === BigInt(BLOCKS) && counts?.matched === ACTIVE && status === 'clean'
  if (!isRight || tick.problems.length > 0 || proxy.calls.length >= MOST_CALLS) process.exitCode = 1
} finally {
  await proxy.close()
  await chain.stop()
  await closeWorkspaces()
}
