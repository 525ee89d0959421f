import { setTimeout as sleep } from 'node:timers/promises'
import { expect, it, onTestFinished } from 'vitest'
import { freezeWallet, type Gate } from '../../../orchestrator/gate/index.ts'
import { freezeStore } from '../../../orchestrator/ledger/index.ts'
import { createWatcher } from '../../../orchestrator/monitor/index.ts'
import { freeze } from '../../../orchestrator/owner/index.ts'
import { LONG } from '../../support/long.ts'
import { setUpWorkspace, type TestWorkspace, useChain } from '../../support/workspace.ts'

const chain = await useChain()
const cause = { code: 'UNAUTHORIZED', reason: 'a theft' }

const tick = (gate: Gate) => createWatcher(gate, { anchorEverySeconds: 0 }).tick()
const isFrozen = (w: TestWorkspace): Promise<boolean> =>
  chain.read<boolean>(w.registries.freezeSwitch, 'isFrozen(address) returns (bool)', [w.wallet.address])

const SENDERS = {
  gate: (gate: Gate) => freezeWallet(gate, cause),
  owner: (gate: Gate) => freeze(gate, 'a drill', [gate.guardian]),
  watcher: (gate: Gate) => gate.ledger.write((tx) => freezeStore(tx, cause)).then(() => tick(gate)),
}

it.each([
  { sender: 'gate', where: 'its own' },
  { sender: 'gate', where: 'another' },
  { sender: 'owner', where: 'another' },
  { sender: 'watcher', where: 'another' },
] as const)(
  'a watcher sends no second freeze while the $sender in $where process has one on its way',
  async ({ sender, where }) => {
    const w = await setUpWorkspace(chain)
    const { gate } = where === 'another' ? await w.reopen() : w
    await tick(w.gate)
    const guardian = w.guardian.address
    const before = await chain.nonce(guardian)
    await chain.client.setAutomine(false)
    onTestFinished(() => chain.client.setAutomine(true))

    const freezing = SENDERS[sender](gate)
    await expect
      .poll(() => chain.client.getTransactionCount({ address: guardian, blockTag: 'pending' }), {
        timeout: 60_000,
      })
      .toBe(before + 1)
    const ticking = tick(w.gate)
    // Time for the watcher to send one, if it would.
    await sleep(500)
    await chain.client.mine({ blocks: 1 })
    await chain.client.setAutomine(true)
    await Promise.all([freezing, ticking])
    expect(await chain.nonce(guardian)).toBe(before + 1)
  },
)

it('a watcher sends the freeze that another process failed to send', async () => {
  const w = await setUpWorkspace(chain)
  const { gate } = await w.reopen()
  expect(await freezeWallet({ ...gate, guardian: async () => undefined }, cause)).toHaveProperty('problem')
  expect(await tick(w.gate)).toMatchObject({ problems: [], frozen: true })
  expect(await isFrozen(w)).toBe(true)
})

it('a watcher sends the freeze of a process that has fallen silent', LONG, async () => {
  const w = await setUpWorkspace(chain)
  const { gate } = await w.reopen()
  await new Promise<void>((stalled) => {
    void freezeWallet({ ...gate, guardian: () => new Promise(() => stalled()) }, cause)
  })
  expect(await tick(w.gate)).toMatchObject({ problems: [], frozen: true })
  expect(await isFrozen(w)).toBe(true)
})
