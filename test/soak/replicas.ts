import { setTimeout as sleep } from 'node:timers/promises'
import { parseArgs } from 'node:util'
import { z } from 'zod'
import { ahead, createQueue, sum, within } from '../../orchestrator/base/index.ts'
import { catchUp } from '../../orchestrator/gate/index.ts'
import { reopenReorged } from '../../orchestrator/gate/lifecycle/reorg.ts'
import { openActions } from '../../orchestrator/ledger/index.ts'
import { parseInput } from '../../orchestrator/model/index.ts'
import { startProxy } from '../../sandbox/provider/proxy.ts'
import { startChain } from '../support/chain.ts'
import { startPostgres } from '../support/postgres.ts'
import { closeWorkspaces, openRule, setUpWorkspace, transfer } from '../support/workspace.ts'
import { seeded } from './crash-round.ts'
import { auditChain, auditTrail, type Payment } from './replicas-audit.ts'
import { createFaults, type Miner, REPLICAS, SPARED, startMiner } from './replicas-faults.ts'
import { createFleet, type Fleet } from './replicas-fleet.ts'

// npm run soak:replicas -- [--seed TEXT] [--count N] [--minutes N] [--node hosted]

const CALLERS = 32
/** The share of each token's payments that its cap admits, so that callers race for a last unit four times. */
const SHARES = [20n, 40n, 60n, 80n]
/** One fault for this many actions, and each kind at least once. */
const ACTIONS_PER_FAULT = 100
const MAX_HEAP_GROWTH_MB = 15

const { values } = parseArgs({
  options: {
    seed: { type: 'string', default: '1' },
    count: { type: 'string', default: '5000' },
    minutes: { type: 'string', default: '60' },
    node: { type: 'string' },
  },
})
const count = parseInput(z.coerce.number().int().min(100), values.count, '--count')
const minutes = parseInput(z.coerce.number().positive().max(1440), values.minutes, '--minutes')
const node = parseInput(z.literal('hosted').optional(), values.node, '--node')
const startedAt = Date.now()
const elapsed = (): number => Math.round((Date.now() - startedAt) / 1000)
const megabytes = (bytes: number): number => Math.round(bytes / 2 ** 20)

for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1))
const [chain, postgres] = await Promise.all([startChain(), startPostgres()])
const proxy = await startProxy(chain.url)

async function setUp() {
  const payments: Payment[] = []
  const tokens = []
  for (const [place, share] of SHARES.entries()) {
    const symbol = `TOKEN${'ABCD'[place]}`
    const token = { symbol, address: await chain.deployToken(symbol, 6), cap: 0n }
    for (let n = place; n < count; n += SHARES.length)
      payments[n] = { token, amount: 1_000_000n + BigInt(n), answers: [] }
    const asked = sum(payments.filter((payment) => payment.token === token).map(({ amount }) => amount))
    tokens.push(Object.assign(token, { cap: (asked * share) / 100n, asked }))
  }
  const symbols = tokens.map(({ symbol }) => symbol)
  const w = await setUpWorkspace(chain, {
    env: { INTERLOCK_DATABASE_URL: postgres.url },
    config: { watch: { anchorEverySeconds: 60 } },
    policy: {
      tokens: Object.fromEntries(tokens.map(({ symbol, address }) => [symbol, { address, decimals: 6 }])),
      addresses: { treasury: chain.newAddress() },
      rules: [openRule('pay', symbols, 'transfer(address,uint256)')],
    },
    invariants: { outflows: tokens.map(({ symbol, cap }) => ({ asset: symbol, max: String(cap) })) },
  })
  for (const { address, asked } of tokens)
    await chain.write(address, 'mint(address,uint256)', [w.wallet.address, asked])
  // Puts the set-up beyond the reach of a lag or a reorg.
  for (let block = 0; block < 12; block++) await chain.client.mine({ blocks: 1 })
  return { w, payments }
}

/** Acts as an agent should: the same key again, to any replica, until it is paid or the cap refuses it. */
async function insist(fleet: Fleet, { token, amount, answers }: Payment, caller: string): Promise<void> {
  const random = seeded(`${values.seed}:${amount}:${caller}`)
  const action = { ...transfer(token.symbol, 'treasury', String(amount)), idempotencyKey: `pay-${amount}` }
  for (let toldMs = 0; ; await sleep(toldMs + 100 + random(900))) {
    if (fleet.problems.length > 0) throw new Error(fleet.problems.join('\n'))
    const decision = await fleet.send(random(REPLICAS), action)
    toldMs = Number(decision?.details?.retryAfterSeconds ?? 0) * 1000
    if (!decision) continue
    const { id, status, code, warnings } = decision
    answers.push({ id, status, code, warnings })
    if (status === 'executed' || code === 'OUTFLOW_CAP') return
    if (!decision.retryable) throw new Error(`${amount} ended as ${status}, ${code}: ${decision.reason}`)
  }
}

async function race(fleet: Fleet, miner: Miner, payments: Payment[]) {
  const random = seeded(values.seed)
  const faults = Object.entries(createFaults({ miner, postgres, proxy, fleet, random }))
  const spacing = Math.min(ACTIONS_PER_FAULT, Math.floor(count / 8))
  const played: Record<string, number> = {}
  const memory: NodeJS.MemoryUsage[] = []
  const inTurn = createQueue()
  let [next, fault] = [0, Promise.resolve()]

  async function draw(): Promise<Payment | undefined> {
    const n = next++
    if (n === 0 || n >= count) return payments[n]
    if (n % spacing === 0) {
      await fault
      const [name, play] = faults[(n / spacing - 1) % faults.length] as (typeof faults)[number]
      played[name] = (played[name] ?? 0) + 1
      fault = ahead(play())
      proxy.reset()
    }
    if (n % Math.ceil(count / 10) === 0) {
      memory.push(await fleet.memory(SPARED))
      console.log(`${n} of ${count} after ${elapsed()} s`)
    }
    return payments[n]
  }
  async function call(): Promise<void> {
    for (let payment = await inTurn(draw); payment; payment = await inTurn(draw)) {
      const callers = payment.amount % 9n === 0n ? ['first', 'twin'] : ['first']
      await Promise.all(callers.map((caller) => insist(fleet, payment, caller)))
    }
  }
  await Promise.all(Array.from({ length: CALLERS }, call))
  await fault
  return { played, memory: [...memory, await fleet.memory(SPARED)] }
}

async function soak(): Promise<string[]> {
  const { w, payments } = await setUp()
  const fleet = await createFleet(w.dir, { ...w.env, INTERLOCK_RPC_URL: proxy.url })
  const miner = await startMiner(
    chain,
    proxy,
    node && { node, token: (payments[0] as Payment).token.address },
  )
  // The first leader is one that may be killed.
  await Promise.all(Array.from({ length: REPLICAS - 1 }, (_, n) => fleet.start(n + 1)))
  while (fleet.leader() < 0) await sleep(50)
  await fleet.start(SPARED)
  const { played, memory } = await race(fleet, miner, payments)
  // Only the replicas settle what is open. This process just looks for what a last reorg undid.
  const isSettled = () =>
    reopenReorged(w.gate).then(async () => (await w.gate.ledger.read(openActions)).length === 0)
  while (fleet.leader() < 0 || !(await isSettled())) await sleep(500)
  const seconds = elapsed()
  await fleet.stop()
  await miner.stop()
  await chain.client.mine({ blocks: 1 })
  await catchUp(w.gate)

  const audits = [await auditChain(chain, w, payments), await auditTrail(w, payments)]
  const [heapMb, rssMb] = [
    memory.map(({ heapUsed }) => megabytes(heapUsed)),
    memory.map(({ rss }) => megabytes(rss)),
  ]
  const growth = (heapMb.at(-1) as number) - (heapMb[2] as number)
  const figures = {
    seconds,
    faults: played,
    takeovers: fleet.takeovers,
    heapMb: heapMb.join(' '),
    rssMb: rssMb.join(' '),
  }
  console.log(Object.assign(figures, ...audits.map((audit) => audit.figures)))
  return [
    ...fleet.problems,
    ...audits.flatMap(({ problems }) => problems),
    ...(fleet.takeovers === 0 ? ['no watcher took the lead over'] : []),
    ...(growth > MAX_HEAP_GROWTH_MB ? [`a replica's heap grew by ${growth} MB`] : []),
  ]
}

const problems = await within(minutes * 60_000, soak(), () => [`it did not end in ${minutes} minutes`]).catch(
  (error) => [String(error.stack ?? error)],
)
for (const problem of problems.slice(0, 20)) console.error(problem.slice(0, 2_000))
console.log(
  `seed ${values.seed}: ${problems.length > 0 ? 'FAILED' : `${count} actions kept every promise`}, in ${elapsed()} s`,
)
await closeWorkspaces()
await Promise.all([proxy.close(), chain.stop(), postgres.stop()])
process.exit(Number(problems.length > 0))
