import { parseEther, toHex } from 'viem'
import { expect, it, onTestFinished } from 'vitest'
import { traceTransaction } from '../../../orchestrator/accounts/index.ts'
import type { Faults } from '../../../sandbox/provider/faults.ts'
import { startProxy } from '../../../sandbox/provider/proxy.ts'
import { everydayRules, setUpWorkspace, useChain } from '../../support/workspace.ts'

// reth cannot be run here, so a proxy gives its answers in anvil's place.

const chain = await useChain()
const usdc = await chain.deployToken('USDC', 6)

async function behind(intercept: Faults['intercept']) {
  const [proxy, treasury] = [await startProxy(chain.url), chain.newAddress()]
  onTestFinished(proxy.close)
  const w = await setUpWorkspace(chain, {
    policy: everydayRules(usdc, treasury).policy,
    invariants: { outflows: [{ asset: 'ETH', max: '100 ETH' }] },
    wallet: await chain.newAccount(1),
    config: { rpcUrl: proxy.url },
  })
  proxy.faults = { intercept }
  return { w, treasury }
}

/** Traces a payment of more than 1 ETH, and puts `error` on its root frame. */
const failsAtRoot =
  (error: string): Faults['intercept'] =>
  ({ method, params }) => {
    const [call, , options] = params as [{ from: string; value: string }, unknown, { tracer: string }]
    if (method !== 'debug_traceCall' || BigInt(call.value) <= parseEther('1')) return undefined
    if (options.tracer === 'callTracer')
      return { result: { ...call, type: 'CALL', gasUsed: toHex(21_000), error } }
    return {
      result: {
        pre: { [call.from]: { balance: toHex(parseEther('1')) } },
        post: { [call.from]: { nonce: 1 } },
      },
    }
  }

it("a shortfall on the root frame is the wallet's, and adapt pays what there is", async () => {
  const { w, treasury } = await behind(failsAtRoot('insufficient balance for transfer'))
  const tooMuch = { to: 'treasury', value: '2 ETH' }
  await w.refuses(tooMuch, 'simulate', 'INSUFFICIENT_BALANCE')
  expect(await w.send(tooMuch, { adapt: true })).toMatchObject({ status: 'executed' })
  expect(await chain.balanceOf('ETH', treasury)).toBeGreaterThan(parseEther('0.99'))
})

it("a contract that reverts in the node's words is no shortfall", async () => {
  const { w } = await behind(failsAtRoot('execution reverted: insufficient balance for transfer'))
  await w.refuses({ to: 'treasury', value: '2 ETH' }, 'simulate', 'WOULD_REVERT')
})

it('a block that is not executed yet, and a transaction that is not found yet, are waited for', async () => {
  const answers: Record<string, string[]> = {
    eth_call: ['block has not been executed yet'],
    debug_traceCall: ['block has not been executed yet'],
    debug_traceTransaction: ['transaction not found', 'transaction not found'],
  }
  const { w, treasury } = await behind(({ method }) => {
    const message = answers[method]?.pop()
    return message ? { error: { code: -32001, message } } : undefined
  })
  const { transactions } = await w.lands({ to: 'treasury', value: '7' })
  const [sent] = transactions
  const trace = await traceTransaction(w.gate.rpc, sent?.hash ?? '0x', BigInt(sent?.block ?? 0))
  expect([trace?.moves, Object.values(answers).flat()]).toMatchObject([[{ to: treasury, amount: 7n }], []])
})
