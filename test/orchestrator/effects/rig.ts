import type { Address } from 'viem'
import { afterAll, beforeAll } from 'vitest'
import type { TraceSource } from '../../../orchestrator/chain/trace/trace.ts'
import type { Action } from '../../../orchestrator/index.ts'
import type { Expect } from '../../../orchestrator/model/index.ts'
import type { Faults } from '../../../sandbox/provider/faults.ts'
import { type RpcProxy, startProxy } from '../../../sandbox/provider/proxy.ts'
import { startChain, type TestChain } from '../../support/chain.ts'
import {
  closeWorkspaces,
  openRule,
  type SetUp,
  setUpWorkspace,
  type TestWorkspace,
} from '../../support/workspace.ts'

/** Both trace sources, for `describe.each`. */
export const SOURCES: TraceSource[] = ['debug_traceCall', 'eth_simulateV1']

/** What a lax policy lists. Its rules allow these functions on any target, and every token is capped at "unlimited". */
export type Lax = SetUp & {
  tokens?: Record<string, { address: Address; standard?: string; [field: string]: unknown }>
  addresses?: Record<string, Address>
  functions?: string[]
  rules?: object[]
  source?: TraceSource
}

/** One anvil for a test file, and what is put in front of it. */
export type Rig = {
  chain: TestChain
  proxy(faults?: Faults): Promise<RpcProxy>
  /** A workspace whose policy stops little, so that the later stages decide. */
  open(lax: Lax): Promise<TestWorkspace>
  mint(token: Address, to: Address, amount: bigint): Promise<unknown>
}

/** Starts the rig before a file's tests, and stops it after them. */
export function useRig(): Rig {
  const proxies: RpcProxy[] = []
  const rig: Omit<Rig, 'chain'> & Partial<Rig> = {
    async proxy(faults) {
      const proxy = await startProxy(ready.chain.url, faults)
      proxies.push(proxy)
      return proxy
    },
    async open({ source, ...lax }) {
      const missingMethods = ['debug_traceCall', 'debug_traceTransaction']
      const node = source === 'eth_simulateV1' ? await rig.proxy({ missingMethods }) : ready.chain
      return setUpWorkspace(ready.chain, {
        ...lax,
        ...laxRules(lax),
        config: { rpcUrl: node.url, ...lax.config },
      })
    },
    mint: (token, to, amount) => ready.chain.write(token, 'mint(address,uint256)', [to, amount]),
  }
  const ready = rig as Rig
  beforeAll(async () => {
    rig.chain = await startChain()
  })
  afterAll(async () => {
    await closeWorkspaces()
    await Promise.all(proxies.map((proxy) => proxy.close()))
    await ready.chain.stop()
  })
  return ready
}

function laxRules({ tokens = {}, addresses, functions = [], rules = [], invariants }: Lax): SetUp {
  const anywhere = { to: 'any', maxValue: '100 ETH' }
  const signatures = ['transfer(address,uint256)', 'approve(address,uint256)', ...functions]
  const listed = Object.entries(tokens).map(([name, token]) => [
    name,
    { decimals: token.standard ? 0 : 6, ...token },
  ])
  const names = Object.keys(tokens)
  return {
    policy: {
      tokens: Object.fromEntries(listed),
      addresses,
      rules: [
        { name: 'pay', ...anywhere },
        { name: 'revoke', revokes: true },
        ...signatures.map((signature, index) => openRule(`call-${index}`, [], signature, anywhere)),
        ...rules,
      ],
    },
    invariants: {
      allowances: names.map((token) => ({ token, perSpender: 'unlimited', aggregate: 'unlimited' })),
      outflows: ['ETH', ...names].map((asset) => ({ asset, max: 'unlimited' })),
      ...invariants,
    },
  }
}

/** A call of a function, with what it is declared to do. */
export function call(
  to: string,
  signature: string,
  args: unknown[] = [],
  expect?: Expect[],
): Action & { to: string } {
  return { to, function: signature, args, ...(expect && { expect }) }
}

/** What a budget has counted, in base units. */
export async function used(workspace: TestWorkspace, name: string): Promise<bigint> {
  const { budgets } = await workspace.status()
  const budget = budgets.find((one) => one.name.startsWith(name))
  if (!budget) throw new Error(`no budget is named ${name}`)
  return BigInt(budget.baseUnits.used)
}
