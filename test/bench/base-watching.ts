import { setTimeout as sleep } from 'node:timers/promises'
import type { Address } from 'viem'
import { createWatcher, reconcile } from '../../orchestrator/monitor/index.ts'
import { interlockOf, openWorkspace } from '../../orchestrator/workspace/index.ts'
import { STRANGER } from '../support/chain.ts'
import { deploySpenderProxy, type SpenderProxy } from '../support/proxies.ts'
import { approve, openRule, transfer } from '../support/workspace.ts'
import { type BaseRig, onBase, paymentOf, until } from './base-rig.ts'
import { duration, type Figure, timed } from './figure.ts'
import type { Rig } from './rig.ts'

/** Two rounds of an idle watcher's looks. */
const IDLE_SECONDS = 72
const CATCH_UP_MS = 20_000
const LOOK_SECONDS = 2
const [TOKENS, SPENDERS] = [5, 20]

/** The calls a second that `watch` makes once it has caught up. */
async function idleCalls(base: BaseRig, seconds: number): Promise<number> {
  const watcher = base.spawn('watch')
  await watcher.says(/leads/)
  await sleep(CATCH_UP_MS)
  base.node.reset()
  await sleep(seconds * 1000)
  await watcher.kill()
  return base.node.calls.length / seconds
}

/** What a watcher costs while nothing happens: on both nodes with no allowance, and with a hundred. */
export async function idleWatcher(rig: Rig): Promise<Figure[]> {
  const bare = (node: 'hosted' | 'free') =>
    onBase(rig, async (base): Promise<Figure> => {
      await base.payer.lands(paymentOf(0))
      await base.start(node, base.usdc)
      const daily = Math.round((await idleCalls(base, IDLE_SECONDS)) * 86_400)
      const measured = `${daily.toLocaleString('en-US')} calls a day`
      return {
        work: `An idle watcher, ${node}`,
        measured,
        baseline: 'released: 490,000',
        target: 'at most 30,000',
        holds: daily <= 30_000,
      }
    })
  const granting = onBase(
    rig,
    async (base): Promise<Figure> => {
      await base.start('hosted', base.usdc)
      const each = (await idleCalls(base, IDLE_SECONDS / 2)) * LOOK_SECONDS
      const work = `The same with ${TOKENS * SPENDERS} allowances, hosted`
      return {
        work,
        measured: `${each.toFixed(1)} calls a look`,
        baseline: '',
        target: 'at most 4',
        holds: each <= 4,
      }
    },
    async (chain, usdc) => {
      const wallet = await chain.newAccount()
      const tokens: Address[] = [usdc]
      while (tokens.length < TOKENS) tokens.push(await chain.deployToken('T', 6))
      for (const spender of Array.from({ length: SPENDERS }, chain.newAddress))
        for (const token of tokens)
          await chain.write(token, 'approve(address,uint256)', [spender, 1n], { from: wallet.address })
      const listed = tokens.map((address, at) => [at ? `T${at}` : 'USDC', { address, decimals: 6 }])
      return { wallet, policy: { tokens: Object.fromEntries(listed) }, config: { scanFromBlock: 0 } }
    },
  )
  return Promise.all([bare('hosted'), bare('free'), granting])
}

/** From a spender's upgrade to its revoke, while 100 loops of a refused action share the watcher's process. */
export async function revokeUnderLoad(rig: Rig): Promise<Figure[]> {
  const refusals = [
    { by: 'the policy', action: () => transfer('USDC', STRANGER, '1 USDC') },
    { by: 'a cap', action: (index: number) => transfer('USDC', 'treasury', 600_000_000n + BigInt(index)) },
  ]
  const figures: Figure[] = []
  for (const { by, action } of refusals) {
    let spender: SpenderProxy
    const measure = async ({ chain, node, payer, usdc, start }: BaseRig): Promise<Figure> => {
      await payer.lands(approve('USDC', 'spender', '2 USDC'))
      await start('hosted', usdc)
      const workspace = await openWorkspace({
        dir: payer.dir,
        env: { ...payer.env, INTERLOCK_RPC_URL: node.url },
      })
      const [interlock, stopping] = [interlockOf(workspace), new AbortController()]
      const { signal } = stopping
      const watching = createWatcher(workspace.gate).run(signal)
      await sleep(5_000)
      let refused = 0
      const loops = Array.from({ length: 100 }, async (_, index) => {
        for (; !signal.aborted; refused++) {
          const { details } = await interlock.send(action(index))
          if (details?.retryAfterSeconds) await sleep(100)
        }
      })
      await sleep(5_000)
      await spender.upgrade()
      const isRevoked = async () =>
        (await chain.allowance(usdc, payer.wallet.address, spender.address)) === 0n
      const ms = await timed(() => until(isRevoked)).finally(async () => {
        stopping.abort()
        await Promise.all([watching, ...loops])
        await interlock.close()
      })
      const measured = `${duration(ms)}, beside ${refused} refusals`
      return {
        work: `A revoke, while ${by} refuses 100 loops`,
        measured,
        baseline: 'released: over 120 s',
        target: 'within 10 s',
        holds: ms <= 10_000,
      }
    }
    figures.push(
      await onBase(rig, measure, async (chain, _usdc, treasury) => {
        spender = await deploySpenderProxy(chain, 'uups')
        const rules = [
          openRule('pay', ['USDC'], 'transfer(address,uint256)', {
            args: { 0: { in: ['treasury'] }, 1: 'any' },
          }),
          openRule('approve', ['USDC'], 'approve(address,uint256)'),
        ]
        return { policy: { addresses: { treasury, spender: spender.address }, rules } }
      }),
    )
  }
  return figures
}

/** A report after one more payment, beside one that reads everything. */
export function nextReport(rig: Rig): Promise<Figure[]> {
  return onBase(rig, async ({ chain, node, payer, usdc, start }) => {
    for (let index = 0; index < 5; index++) {
      await payer.lands(paymentOf(index))
      await chain.client.mine({ blocks: 500, interval: 0 })
    }
    await reconcile(payer.gate)
    await payer.lands(paymentOf(5))
    await start('hosted', usdc)
    const { gate, close } = await openWorkspace({
      dir: payer.dir,
      env: { ...payer.env, INTERLOCK_RPC_URL: node.url },
    })
    async function callsOf(full: boolean): Promise<number> {
      node.reset()
      const { status, matched } = await reconcile(gate, { full })
      if (status !== 'clean' || matched.length !== 6)
        throw new Error(`the report is ${status}, with ${matched.length} matches`)
      return node.calls.length
    }
    const [next, full] = [await callsOf(false), await callsOf(true).finally(close)]
    return [
      {
        work: '`reconcile` after one more payment, hosted',
        measured: `${next} calls`,
        baseline: `${full}, with --full`,
        target: 'under half',
        holds: next < full / 2,
      },
    ]
  })
}
