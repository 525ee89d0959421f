import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { type Address, toHex } from 'viem'
import { verifyTrail } from '../../orchestrator/audit/index.ts'
import { wireQuantity } from '../../orchestrator/base/index.ts'
import { type Gate, readHeadAfterAdmin } from '../../orchestrator/gate/index.ts'
import type { Decision, Interlock } from '../../orchestrator/index.ts'
import { findWalletState, meterSince, openSteps, storeLines } from '../../orchestrator/ledger/index.ts'
import { NATIVE, outflowMeter } from '../../orchestrator/model/index.ts'
import { anchorTrail } from '../../orchestrator/owner/index.ts'

/** The wei that a recipient holds, the wei charged to the budget, and the steps that hold a reservation. */
export type Books = { paid: bigint; charged: bigint; open: number }

/** A gate whose policy lets it pay a few wei to `treasury`, which nothing else pays meanwhile. */
export type Subject = Interlock & { gate: Gate; treasury: Address }

/** Reads the ledger, and the chain at a block that has all it settled: a node's `latest` may lag behind that. */
export async function readBooks(gate: Gate, recipient: Address): Promise<Books> {
  const { rpc, ledger } = gate
  const head = await readHeadAfterAdmin(gate, (await ledger.read(findWalletState))?.settledBlock)
  return {
    paid: await rpc.request('eth_getBalance', [recipient, toHex(head.number)], wireQuantity),
    charged: await ledger.read((db) => meterSince(db, outflowMeter(NATIVE))),
    open: (await ledger.read(openSteps)).length,
  }
}

/** Throws unless the trail verifies, with its anchors. */
export async function assertTrailVerifies({ rpc, ledger, registries }: Gate): Promise<void> {
  const { ok, problems } = await verifyTrail({ lines: storeLines(ledger), chain: { rpc, ...registries } })
  assert.deepEqual({ ok, problems }, { ok: true, problems: [] })
}

/** Throws unless a decision has a status, quoting its reason. */
export function assertStatus({ status, code, reason }: Decision, expected: Decision['status']): void {
  assert.equal(status, expected, `${status}, not ${expected}: ${code}: ${reason}`)
}

/** Throws unless `work` pays and charges exactly `wei`, and leaves nothing open. */
export async function assertPays(
  { gate, treasury }: Subject,
  wei: bigint,
  work: () => Promise<void>,
): Promise<void> {
  const { paid, charged, open } = await readBooks(gate, treasury)
  await work()
  assert.deepEqual(await readBooks(gate, treasury), { paid: paid + wei, charged: charged + wei, open })
}

const payment = ({ treasury }: Subject, wei: bigint) => ({ to: treasury, value: String(wei) })

/** What every executor must do through the gate. None needs control of the chain, so they can run live. */
export const EXECUTOR_CHECKS: Record<string, (subject: Subject) => Promise<void>> = {
  'a dry run sends nothing': (subject) =>
    assertPays(subject, 0n, async () => assertStatus(await subject.check(payment(subject, 1n)), 'allowed')),

  'a payment lands, is charged once, and leaves the wallet unfrozen': (subject) =>
    assertPays(subject, 2n, async () => {
      const decision = await subject.send(payment(subject, 2n))
      assertStatus(decision, 'executed')
      assert.deepEqual(
        decision.transactions.map(({ status }) => status),
        ['success'],
      )
      assert.deepEqual(await subject.decision(decision.id), decision)
      assert.equal((await subject.status()).frozen, false)
    }),

  'a key pays once, however often and however concurrently it is sent': (subject) =>
    assertPays(subject, 3n, async () => {
      const action = { ...payment(subject, 3n), idempotencyKey: randomUUID() }
      const decisions = [
        ...(await Promise.all([subject.send(action), subject.send(action)])),
        await subject.send(action),
      ]
      for (const decision of decisions) assertStatus(decision, 'executed')
      assert.equal(new Set(decisions.map(({ id }) => id)).size, 1)
      await assert.rejects(subject.send({ ...action, value: '4' }), /was used for a different action/)
    }),

  'identical payments with no key are each paid': (subject) =>
    assertPays(subject, 15n, async () => {
      const send = () => subject.send(payment(subject, 5n))
      const decisions = [await send(), ...(await Promise.all([send(), send()]))]
      for (const decision of decisions) assertStatus(decision, 'executed')
      assert.equal(new Set(decisions.map(({ transactions }) => transactions[0]?.hash)).size, 3)
    }),

  'a refusal sends nothing, and does not use up its key': (subject) =>
    assertPays(subject, 6n, async () => {
      const action = { ...payment(subject, 6n), idempotencyKey: randomUUID() }
      const refused = await subject.send({ ...action, to: toHex(0xdeadbeef, { size: 20 }) })
      assert.deepEqual([refused.status, refused.stage], ['blocked', 'policy'])
      assertStatus(await subject.send(action), 'executed')
    }),

  'the wallet anchors its trail, which then verifies': async ({ gate }) => {
    const { by, decision } = await anchorTrail(gate)
    assert.deepEqual([by, decision?.status], ['wallet', 'executed'])
    await assertTrailVerifies(gate)
  },
}
