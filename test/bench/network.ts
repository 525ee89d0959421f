import { tripsToBroadcast } from '../support/lock-step.ts'
import { deployProtocols } from '../support/protocols.ts'
import { countTrips } from '../support/round-trips.ts'
import { transfer } from '../support/workspace.ts'
import { duration, type Figure, medians, percentile, ratioFigure, timed } from './figure.ts'
import { land, type Rig } from './rig.ts'
import { ungatedPayer } from './ungated.ts'

const DELAY_MS = 50
const BURST = 200

/** Sequential round trips to the broadcast. */
export async function roundTrips(rig: Rig): Promise<Figure[]> {
  const [protocols, proxy] = [await deployProtocols(rig.chain), await rig.proxy({})]
  const ungated = await ungatedPayer(rig.chain, { ...rig, url: proxy.url })
  await ungated()
  const baseline = `${await tripsToBroadcast(proxy, ungated)}, ungated transfer`
  const figures: Figure[] = []
  for (const spenders of [3, 300]) {
    const trips = Object.entries(await countTrips(rig.chain, proxy, protocols, spenders))
    figures.push({
      work: `Round trips, ${spenders} spenders`,
      measured: trips.map(([kind, count]) => `${kind} ${count}`).join(', '),
      baseline,
      target: 'at most 4',
      holds: trips.every(([, count]) => count <= 4),
    })
  }
  return figures
}

/** A token transfer to its receipt, on a node without and with the synchronous send. */
export async function latency(rig: Rig): Promise<Figure[]> {
  const nodes = [
    { work: 'Transfer to receipt', missingMethod: 'eth_sendRawTransactionSync', limit: 1.35 },
    { work: 'Transfer to receipt, sync send', limit: 1.1 },
  ]
  const figures: Figure[] = []
  for (const { work, missingMethod, limit } of nodes) {
    const url = await rig.slowLink(DELAY_MS, missingMethod)
    const interlock = await rig.open(await rig.newPayer(), url)
    const contenders = { gated: () => land(interlock), viem: await ungatedPayer(rig.chain, { ...rig, url }) }
    const { gated, viem } = await medians(contenders, { warmUp: 20, rounds: 25 })
    figures.push(ratioFigure(work, gated, [viem, 'ungated viem'], limit))
  }
  return figures
}

/** Transfers from one wallet all at once, against the same transfers one by one. */
export async function concurrency(rig: Rig): Promise<Figure[]> {
  const url = await rig.slowLink(DELAY_MS)
  const payer = await rig.newPayer()
  const interlock = await rig.open(payer, url)
  await land(interlock)
  // Amounts differ, as they would in earnest, so that no two transfers can share a trace or an estimate.
  const paymentOf = (index: number) => transfer('USDC', 'treasury', 10_000n + BigInt(index))
  const [singles, bursts]: [number[], number[]] = [[], []]
  for (let round = 0; round < 3; round++) {
    for (let sent = 0; sent < 10; sent++) singles.push(await timed(() => land(interlock)))
    const before = await rig.chain.nonce(payer.wallet.address)
    bursts.push(
      await timed(() =>
        Promise.all(Array.from({ length: BURST }, (_, at) => land(interlock, paymentOf(at)))),
      ),
    )
    const landed = (await rig.chain.nonce(payer.wallet.address)) - before
    if (landed !== BURST) throw new Error(`${landed} of ${BURST} transfers are on chain`)
  }
  const [single, burst] = [percentile(singles, 0.5), percentile(bursts, 0.5)]
  const gain = (BURST * single) / burst
  return [
    {
      work: `${BURST} concurrent transfers`,
      measured: `${((BURST * 1000) / burst).toFixed(1)} a second, ${duration(burst)} (${gain.toFixed(1)}x)`,
      baseline: `${(1000 / single).toFixed(1)} a second, one by one`,
      target: 'at least 10x',
      holds: gain >= 10,
    },
  ]
}
