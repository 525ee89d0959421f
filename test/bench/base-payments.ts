import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { z } from 'zod'
import { installGuard } from '../../orchestrator/owner/index.ts'
import { MODEL_NODES } from '../../sandbox/provider/model-nodes.ts'
import { approve, openRule } from '../support/workspace.ts'
import { onBase, paymentOf, run, sendPatiently, TOKEN, tallied, until } from './base-rig.ts'
import { duration, type Figure, timed } from './figure.ts'
import { land, type Rig } from './rig.ts'
import { ungatedPayer } from './ungated.ts'

const answer = z.object({
  status: z.string(),
  code: z.string().optional(),
  details: z.record(z.string(), z.string()).optional(),
})
/** A refusal is the decision itself, and any other answer holds it. */
const outcome = z.union([answer, z.object({ decision: answer }).transform(({ decision }) => decision)])

const FLOOD = fileURLToPath(new URL('flood.mjs', import.meta.url))

/** Node calls for one payment, to its receipt. */
export function callsPerPayment(rig: Rig): Promise<Figure[]> {
  return onBase(rig, async (base) => {
    const { node, chain, usdc, treasury } = base
    const ungated = await ungatedPayer(chain, { url: node.url, usdc, treasury }, 200)
    await base.start('hosted', usdc)
    const interlock = await base.open()
    async function meanCalls(pay: (index: number) => Promise<void>): Promise<number> {
      for (let index = 0; index < 3; index++) await pay(index)
      node.reset()
      for (let index = 0; index < 30; index++) await pay(index)
      return node.calls.length / 30
    }
    const gated = await meanCalls((index) => land(interlock, paymentOf(index)))
    const baseline = `${(await meanCalls(ungated)).toFixed(1)}, ungated viem`
    return [
      {
        work: 'Calls for a payment, hosted',
        measured: gated.toFixed(1),
        baseline,
        target: 'at most 14',
        holds: gated <= 14,
      },
    ]
  })
}

/** 200 payments at once to as many payees, through `serve --watch`. */
export function burst(rig: Rig): Promise<Figure[]> {
  const rules = [openRule('pay', ['USDC'], 'transfer(address,uint256)')]
  return onBase(
    rig,
    async (base) => {
      await base.start('hosted', base.usdc)
      const [url] =
        /http:\/\/[\d.:]+/.exec(await base.spawn('serve', '--watch', '--port', '0').says(/http:\/\/127/)) ??
        []
      async function pay(index: number) {
        const params = {
          name: 'send_action',
          arguments: { action: paymentOf(index, base.chain.newAddress()) },
        }
        const response = await fetch(`${url}/mcp`, {
          method: 'POST',
          headers: {
            authorization: `Bearer ${TOKEN}`,
            'content-type': 'application/json',
            accept: 'application/json, text/event-stream',
          },
          body: JSON.stringify({ jsonrpc: '2.0', id: index, method: 'tools/call', params }),
        })
        return z.object({ result: z.object({ structuredContent: outcome }) }).parse(await response.json())
          .result.structuredContent
      }
      const outcomes: string[] = []
      const ms = await timed(() =>
        Promise.all(
          Array.from({ length: 200 }, async (_, index) => {
            const { code, status } = await sendPatiently(() => pay(index))
            outcomes.push(code ?? status)
          }),
        ),
      )
      const { calls, overRate } = base.node
      const rate = 200_000 / ms
      const landed = await base.chain.nonce(base.payer.wallet.address)
      return [
        {
          work: '200 payments at once, hosted',
          measured: `${tallied(outcomes)}, ${rate.toFixed(2)} a second; ${overRate} of ${calls.length} calls over the rate`,
          baseline: 'released: all 200 refused',
          target: 'all, at 2.5 a second',
          holds: landed === 200 && outcomes.every((one) => one === 'executed') && rate >= 2.5,
        },
      ]
    },
    async () => ({ policy: { rules } }),
  )
}

/** 2,000 payments at once, where the node has no rate limit. */
export function flood(rig: Rig): Promise<Figure[]> {
  return onBase(rig, async (base) => {
    await base.start({ ...MODEL_NODES.hosted, perSecond: undefined }, base.usdc)
    const env = { ...base.payer.env, INTERLOCK_RPC_URL: base.node.url }
    const child = run([FLOOD, join(dirname(rig.cli), 'index.js'), base.payer.dir, '2000'], env)
    const { answers, peakKb } = z
      .object({ answers: z.array(z.object({ outcome: z.string(), ms: z.number() })), peakKb: z.number() })
      .parse(JSON.parse(await child.says(/peakKb/).finally(child.kill)))
    const outcomes = answers.map(({ outcome }) => outcome)
    const lastBusy = Math.max(...answers.map(({ outcome, ms }) => (outcome === 'BUSY' ? ms : 0)))
    return [
      {
        work: '2,000 payments at once, no rate limit',
        measured: `${tallied(outcomes)} within ${duration(lastBusy)}; ${Math.round(peakKb / 1024)} MB`,
        baseline: 'released: most stale; 1 GB',
        target: 'none stale; under 400 MB',
        holds: outcomes.every((outcome) => ['executed', 'BUSY'].includes(outcome)) && peakKb < 400 * 1024,
      },
    ]
  })
}

/** An approval on the free node, long after the last action. */
export function idleApproval(rig: Rig): Promise<Figure[]> {
  return onBase(rig, async (base) => {
    const { chain, node, payer } = base
    await payer.lands(paymentOf(0))
    await chain.client.mine({ blocks: 3_000, interval: 0 })
    await base.start('free', base.usdc)
    const figures: Figure[] = []
    async function measure(after: string, spender: string): Promise<void> {
      node.reset()
      const interlock = await base.open()
      const ms = await timed(() => land(interlock, approve('USDC', spender, '1 USDC')))
      const measured = `lands in ${duration(ms)}, ${node.calls.length} calls`
      figures.push({
        work: `An approval on free, after ${after}`,
        measured,
        baseline: 'released: SCAN_BEHIND',
        target: 'lands',
        holds: true,
      })
    }
    await measure('3,000 blocks', 'spender1')
    await chain.client.increaseTime({ seconds: 7 * 86_400 })
    await chain.client.mine({ blocks: 3_000, interval: 0 })
    await measure('a week of its clock', 'spender2')
    return figures
  })
}

/** A dry run by a new process, after a crash that left 100 payments signed and unsent. */
export function dryRunAfterCrash(rig: Rig): Promise<Figure[]> {
  return onBase(
    rig,
    async (base) => {
      const { node, payer } = base
      const sends = new Set<unknown>()
      node.faults.intercept = ({ method, params }) => {
        if (!method.startsWith('eth_send')) return undefined
        sends.add(params[0])
        return 'drop'
      }
      const env = { ...payer.env, INTERLOCK_RPC_URL: node.url }
      const doomed = run([FLOOD, join(dirname(rig.cli), 'index.js'), payer.dir, '100'], env)
      await until(() => sends.size >= 100).finally(doomed.kill)
      await base.start('hosted', base.usdc)
      const interlock = await base.open()
      let status = ''
      const ms = await timed(async () => {
        status = (await interlock.check(paymentOf(100))).status
      })
      const all =
        ms + (await timed(() => until(async () => (await base.chain.nonce(payer.wallet.address)) === 100)))
      const measured = `${status} in ${duration(ms)}; all 100 landed in ${duration(all)}`
      return [
        {
          work: 'A dry run after a crash, hosted',
          measured,
          baseline: 'released: 89 s',
          target: 'under 5 s',
          holds: status === 'allowed' && ms < 5_000,
        },
      ]
    },
    async () => ({ config: { repriceAfterSeconds: 600 } }),
  )
}

/** Payments at once from a guarded wallet, whose transactions the pool takes one at a time. */
export function guardedBurst(rig: Rig): Promise<Figure[]> {
  return onBase(rig, async (base) => {
    const { gate, owner } = base.payer
    await installGuard(gate, { owner: owner.account, payer: async () => owner.account })
    await base.start('hosted', base.usdc)
    const interlock = await base.open()
    const inTurn = await timed(async () => {
      for (let index = 0; index < 14; index++) await land(interlock, paymentOf(index))
    })
    const ms = await timed(() =>
      Promise.all(Array.from({ length: 14 }, (_, index) => land(interlock, paymentOf(index)))),
    )
    const baseline = `${duration(inTurn)}, one by one`
    return [
      {
        work: '14 guarded payments at once, hosted',
        measured: duration(ms),
        baseline,
        target: 'no slower than that',
        holds: ms <= inTurn,
      },
    ]
  })
}
