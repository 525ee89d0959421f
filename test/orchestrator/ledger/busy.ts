import { expect } from 'vitest'
import { z } from 'zod'
import { createInterlock } from '../../../orchestrator/index.ts'
import { defineNote } from '../../../orchestrator/ledger/index.ts'
import { startProxy } from '../../../sandbox/provider/proxy.ts'
import { STRANGER, type TestChain } from '../../support/chain.ts'
import { permit } from '../../support/signatures.ts'
import { approve, openRule, setUpWorkspace, type TestWorkspace } from '../../support/workspace.ts'

/** Pays one wei, of a budget of three. */
export const pay = (idempotencyKey: string) => ({ to: 'treasury', value: '1', idempotencyKey }) as const

/** A workspace that has been at work, and the ids of the decisions that it leaves. */
export type Busy = TestWorkspace & {
  ids: Record<'paid' | 'held' | 'signed' | 'open', string>
  paid(): Promise<bigint>
}

/** Sets up a wallet with a row in every table: a payment, an allowance, a live permit, a held action and an open step. */
export async function setUpBusy(chain: TestChain): Promise<Busy> {
  const [usdc, treasury] = [await chain.deploy('UsdcLikeToken'), chain.newAddress()]
  const w = await setUpWorkspace(chain, {
    policy: {
      tokens: { USDC: { address: usdc, decimals: 6 } },
      addresses: { treasury, vault: chain.newAddress(), spender: STRANGER },
      rules: [
        { name: 'pay', to: ['treasury'], maxValue: '1' },
        { name: 'save', to: ['vault'], maxValue: '1', approval: { approvers: ['spender'] } },
        {
          name: 'permit',
          sign: 'permit',
          token: 'USDC',
          to: ['vault', 'spender'],
          max: '1 USDC',
          maxLifetime: '1h',
        },
        openRule('approve', ['USDC'], 'approve(address,uint256)'),
      ],
    },
    invariants: {
      allowances: [{ token: 'USDC', perSpender: '3 USDC', aggregate: '5 USDC' }],
      outflows: [
        { asset: 'ETH', max: '3' },
        { asset: 'USDC', max: '10 USDC' },
      ],
    },
  })
  await w.gate.ledger.write((tx) => defineNote('greeting', z.string()).save(tx, "it's “naïve” \\ 😀"))
  const paid = await w.lands(pay('paid'))
  await w.lands(approve('USDC', 'treasury', '2 USDC'))
  const signed = await w.send({
    typedData: permit(usdc, { owner: w.wallet.address, spender: STRANGER, value: 7n }),
  })
  const held = await w.send({ to: 'vault', value: '1' })

  // The node never hears of this one, and the caller leaves.
  const caller = new AbortController()
  const proxy = await startProxy(chain.url, {
    intercept({ method }) {
      if (!method.startsWith('eth_sendRaw')) return undefined
      caller.abort()
      return { error: { code: -32000, message: 'txpool is full' } }
    },
  })
  const deaf = await createInterlock({ dir: w.dir, env: { ...w.env, INTERLOCK_RPC_URL: proxy.url } })
  const open = await deaf.send(pay('open'), { signal: caller.signal })
  await deaf.close()
  await proxy.close()
  expect([signed.status, held.status, open.status]).toEqual(['signed', 'held', 'unknown'])
  const ids = { paid: paid.id, held: held.id, signed: signed.id, open: open.id }
  return { ...w, ids, paid: () => chain.balanceOf('ETH', treasury) }
}
