import { randomUUID } from 'node:crypto'
import { type Hex, parseEther, toHex } from 'viem'
import { expect, it } from 'vitest'
import { z } from 'zod'
import { type Account, type Progress, STEP_BY_STEP } from '../../../orchestrator/accounts/index.ts'
import { stringify, wireWord } from '../../../orchestrator/base/index.ts'
import { balanceQuery, readReceipt, wordOf } from '../../../orchestrator/chain/index.ts'
import type { Gate } from '../../../orchestrator/gate/index.ts'
import { type Attempt, ETHER } from '../../../orchestrator/model/index.ts'
import { callRecord } from '../../../orchestrator/model/records.ts'
import { createWatcher, reconcile } from '../../../orchestrator/monitor/index.ts'
import { getCapabilities } from '../../../orchestrator/servers/rpc/bundles.ts'
import { diagnose, interlockOf } from '../../../orchestrator/workspace/index.ts'
import { setUpWorkspace, useChain } from '../../support/workspace.ts'

const chain = await useChain()

/** A toy custodian: it sends each call from the node's own copy of the wallet, with a nonce and fees of its choosing. */
function custodian({ rpc, wallet, chainId, account }: Gate): Account {
  async function progressOf(attempt: Attempt): Promise<Progress> {
    const hash = attempt.memo as Hex | undefined
    const receipt = hash && (await readReceipt(rpc, hash))
    return receipt
      ? { state: 'landed', attempt, receipt, noncesUsed: 1, sponsored: false }
      : { state: 'pending', resend: !hash, hash }
  }
  return {
    caveats: ['the custodian picks the fees'],
    gas: { mayBeSponsored: false, toKeep: (fee) => 2n * fee },
    history: account.history,
    isAtomic: async () => false,
    route: async () => STEP_BY_STEP,
    executor: {
      name: 'custodian',
      pace: { pollMs: 20, resendMs: 0, reorgCheckMs: 0 },
      examine: async () => 'the custodian knows the wallet',
      simulate: async () => {},
      prepare: async ({ call }) => ({ id: randomUUID(), payload: stringify(call), createdAt: Date.now() }),
      unwrap: async ({ payload }) => ({ chainId, from: wallet, call: callRecord.parse(JSON.parse(payload)) }),
      async send({ call }, attempt, journal) {
        await rpc.request('anvil_impersonateAccount', [wallet], z.unknown())
        const memo = await rpc.request(
          'eth_sendTransaction',
          [{ ...call, from: wallet, value: toHex(call.value) }],
          wireWord,
        )
        await journal.remember(attempt, memo)
        return progressOf({ ...attempt, memo })
      },
      status: (_order, [attempt]) => progressOf(attempt as Attempt),
      close: async () => {},
    },
  }
}

it('a new kind of account is checked, charged, followed and reconciled with no change to the gate', async () => {
  const treasury = chain.newAddress()
  const w = await setUpWorkspace(chain, {
    policy: { addresses: { treasury }, rules: [{ name: 'pay', to: ['treasury'], maxValue: '1 ETH' }] },
    invariants: { outflows: [{ asset: 'ETH', max: '1 ETH' }] },
    env: { INTERLOCK_WALLET_KEY: undefined },
  })
  const gate = { ...w.gate, account: custodian(w.gate) }
  const interlock = interlockOf({ ...w.workspace, gate })
  const pay = { to: 'treasury', value: '0.4 ETH' }

  expect(await interlock.send({ calls: [pay, pay] })).toMatchObject({
    status: 'executed',
    warnings: ['the custodian picks the fees'],
    transactions: [{ status: 'success' }, { status: 'success' }],
  })
  expect(await interlock.send(pay)).toMatchObject({ status: 'blocked', code: 'OUTFLOW_CAP' })
  expect(await chain.balanceOf('ETH', treasury)).toBe(parseEther('0.8'))
  expect(await interlock.status()).toMatchObject({ executor: 'custodian', frozen: false, open: [] })
  expect(await reconcile(gate)).toMatchObject({ status: 'clean' })
  expect(await diagnose({ ...w.workspace, gate })).toContainEqual({
    check: 'executor',
    verdict: 'ok',
    text: 'the custodian knows the wallet',
  })
})

it('a new kind of account says whether its bundles are atomic, and has its controls watched', async () => {
  const w = await setUpWorkspace(chain, { policy: { rules: [] } })
  // Any word on chain will do for a control. This one is a stranger's balance, which nothing else watches.
  const dial = chain.newAddress()
  const queries = [balanceQuery(ETHER, dial)]
  const account: Account = {
    ...custodian(w.gate),
    isAtomic: true,
    controls: {
      queries,
      read: { queries, decode: ([answer]) => ({ quorum: [String(wordOf(answer))] }) },
      describe: ({ control, added }) => ({
        event: 'custody-changed',
        message: `its ${control} is now ${added}`,
      }),
    },
  }
  const gate = { ...w.gate, account }
  const interlock = interlockOf({ ...w.workspace, gate })
  expect(
    await getCapabilities({ interlock, gate, method: 'wallet_getCapabilities', params: [] }),
  ).toMatchObject({
    [toHex(gate.chainId)]: { atomic: { status: 'supported' } },
  })

  const watcher = createWatcher(gate, { anchorEverySeconds: 0 })
  const alerts = async () => (await watcher.tick()).events.filter(({ level }) => level === 'alert')
  expect(await alerts()).toEqual([])
  await gate.rpc.request('anvil_setBalance', [dial, toHex(2)], z.unknown())
  await gate.rpc.request('evm_mine', [], z.unknown())
  expect(await alerts()).toMatchObject([{ event: 'custody-changed', message: 'its quorum is now 2' }])
  expect(await alerts()).toEqual([])
})
