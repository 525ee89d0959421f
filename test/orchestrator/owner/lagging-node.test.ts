/** @module-tag slow */

import { randomInt } from 'node:crypto'
import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { describe, expect, it, onTestFinished } from 'vitest'
import { freezeCall, type Gate, sendAdmin } from '../../../orchestrator/gate/index.ts'
import { exportTrail } from '../../../orchestrator/ledger/index.ts'
import {
  freeze,
  installGuard,
  planAffirmation,
  planPolicyAnchor,
  submit,
} from '../../../orchestrator/owner/index.ts'
import {
  deployWorkspace,
  openUndeployed,
  readConfig,
  type Workspace,
} from '../../../orchestrator/workspace/index.ts'
import type { Faults } from '../../../sandbox/provider/faults.ts'
import { startProxy } from '../../../sandbox/provider/proxy.ts'
import { runCli, spawnCli } from '../../support/cli.ts'
import { LONG } from '../../support/long.ts'
import { openModelNode } from '../../support/model-node.ts'
import { setUpUndeployed, type Undeployed } from '../../support/undeployed.ts'
import { setUpWorkspace, tempDir, useChain } from '../../support/workspace.ts'

const chain = await useChain()
const SEND = 'eth_sendRawTransaction'

async function behindProxy(faults: Faults = {}) {
  const proxy = await startProxy(chain.url, faults)
  onTestFinished(proxy.close)
  return proxy
}

/** Opens the workspace afresh, as each command does. */
async function command<T>({ dir, env }: Undeployed, work: (workspace: Workspace) => Promise<T>): Promise<T> {
  const workspace = await openUndeployed({ dir, env })
  return work(workspace).finally(workspace.close)
}

async function expectOneSet(place: Undeployed): Promise<void> {
  expect(await place.contractsPaidFor()).toEqual(Object.values(readConfig(place.dir).registries ?? {}))
  expect(await chain.nonce(place.owner.address)).toBe(4)
}

const isFrozen = ({ registries, wallet }: Gate) =>
  chain.read<boolean>(registries.freezeSwitch, 'isFrozen(address) returns (bool)', [wallet])

/** Answers the next `times` reads after each broadcast from 2 blocks behind, and a third of the others. */
function lagsAfterSends(times: number): Faults {
  let left = 0
  return {
    lag: () => (left-- > 0 || randomInt(3) === 0 ? 2 : 0),
    intercept({ method }) {
      if (method === SEND) left = times
      return undefined
    },
  }
}

it(
  "every owner's and guardian's command works straight after the last, on a node that lags",
  LONG,
  async () => {
    const proxy = await behindProxy(lagsAfterSends(2))
    const place = await setUpUndeployed(chain, { rpcUrl: proxy.url })
    const [owner, guardian] = [place.owner.account, place.guardian.account]
    await command(place, deployWorkspace)
    await expectOneSet(place)
    await command(place, async ({ gate }) => submit(gate, (await planPolicyAnchor(gate)).calls, owner))
    expect(await command(place, ({ gate }) => planPolicyAnchor(gate))).toMatchObject({ calls: [] })
    expect(await command(place, ({ gate }) => freeze(gate, 'odd', [async () => guardian]))).toHaveProperty(
      'hash',
    )
    await command(place, async ({ gate }) => submit(gate, [(await planAffirmation(gate)).call], owner))
    const change = await command(place, ({ gate }) => installGuard(gate, { owner, payer: async () => owner }))
    expect(change, change.decision?.reason).toMatchObject({ isInPlace: true, sent: [{}, {}] })
    expect([await chain.nonce(place.owner.address), await chain.nonce(place.guardian.address)]).toEqual([
      9, 1,
    ])
  },
)

describe('a nonce that the node calls too low', () => {
  it('is left for the next if another transaction used it', async () => {
    const proxy = await behindProxy()
    const w = await setUpWorkspace(chain, { config: { rpcUrl: proxy.url } })
    await chain.client.mine({ blocks: 2 })
    await chain.pay(chain.newAddress(), 1n, { from: w.guardian.address })
    proxy.faults = {
      lag: 1,
      intercept: ({ method }) => void (method === SEND && Object.assign(proxy.faults, { lag: 0 })),
    }
    await sendAdmin(w.gate, w.guardian.account, freezeCall(w.gate, 'odd'))
    expect(await isFrozen(w.gate)).toBe(true)
  })

  it("is not signed again if it is the transaction's own, though no receipt shows that yet", async () => {
    const proxy = await behindProxy()
    const w = await setUpWorkspace(chain, { config: { rpcUrl: proxy.url } })
    const nonce = await chain.nonce(w.guardian.address)
    let hasLookedInBlock = false
    proxy.faults.intercept = async ({ method, params }, forward) => {
      if (method === SEND)
        return forward().then(() => ({ error: { code: -32000, message: 'nonce too low' } }))
      hasLookedInBlock ||= method === 'eth_getBlockByNumber' && params[1] === true
      return method === 'eth_getTransactionReceipt' && !hasLookedInBlock ? { result: null } : undefined
    }
    await sendAdmin(w.gate, w.guardian.account, freezeCall(w.gate, 'odd'))
    expect(await chain.nonce(w.guardian.address)).toBe(nonce + 1)
  })
})

describe('a deployment that is cut off', () => {
  /** Runs `deploy` until its nth broadcast, which reaches the chain or not. The node is gone from then on. */
  async function cutOff(nth: number, reaches: boolean): Promise<Undeployed> {
    const proxy = await behindProxy()
    const place = await setUpUndeployed(chain, { rpcUrl: proxy.url })
    let sends = 0
    proxy.faults.intercept = async ({ method }, forward) => {
      if (method === SEND && ++sends === nth && reaches) await forward()
      return sends >= nth ? { error: { code: -32000, message: 'cut off' } } : undefined
    }
    await expect(command(place, deployWorkspace)).rejects.toThrow('cut off')
    proxy.faults = {}
    return place
  }

  it.each([
    [2, true],
    [3, false],
    [4, true],
    [4, false],
  ])('at transaction %i (sent: %s) goes on from there', async (nth, reaches) => {
    const place = await cutOff(nth, reaches)
    await command(place, deployWorkspace)
    await expectOneSet(place)
    expect(await command(place, ({ gate }) => isFrozen(gate))).toBe(false)
    await expect(command(place, deployWorkspace)).rejects.toThrow('is set already')
  })

  it('waits for a transaction that is still in the pool', async () => {
    await chain.client.setAutomine(false)
    const place = await cutOff(1, true)
    const resumed = command(place, deployWorkspace)
    await expect.poll(() => command(place, ({ gate }) => countAuthorized(gate)), { timeout: 20_000 }).toBe(2)
    await chain.client.setAutomine(true)
    await chain.client.mine({ blocks: 1 })
    await resumed
    await expectOneSet(place)
  })

  it('ends no freeze that has come since its affirmation', async () => {
    const place = await cutOff(4, true)
    await command(place, ({ gate }) => sendAdmin(gate, place.guardian.account, freezeCall(gate, 'odd')))
    await command(place, deployWorkspace)
    expect(await command(place, ({ gate }) => isFrozen(gate))).toBe(true)
  })

  it('is not taken for a later --replace once it has ended', async () => {
    const place = await cutOff(2, true)
    const first = await command(place, deployWorkspace)
    const second = await command(place, (workspace) => deployWorkspace(workspace, { replace: true }))
    expect(await place.contractsPaidFor()).toEqual(
      [first, second].flatMap(({ registries }) => Object.values(registries)),
    )
  })
})

async function countAuthorized({ ledger }: Gate): Promise<number> {
  return (await text(exportTrail(ledger, 'jsonl'))).split('"authorized"').length - 1
}

it('deploy, killed again and again at ever later requests, pays for one set', LONG, async () => {
  const model = await openModelNode(chain)
  onTestFinished(() => model.stop().finally(model.close))
  const place = await setUpUndeployed(chain, { rpcUrl: model.node.url })
  await model.start({ lag: () => (randomInt(3) === 0 ? 2 : 0) })
  let kills = 0
  for (let code = null; code === null; ) {
    const child = spawnCli(['deploy'], place)
    let left = 2 + kills * 2
    model.node.faults.intercept = () => void (--left === 0 && child.kill('SIGKILL'))
    const said = text(child.stderr)
    ;[code] = await once(child, 'close')
    if (code === null) kills++
    else expect(code, await said).toBe(0)
  }
  expect(kills).toBeGreaterThan(8)
  await expectOneSet(place)
})

it.each(['hosted', 'free'] as const)(
  'init, deploy, policy anchor and send work in a row on the %s node',
  LONG,
  async (name) => {
    const model = await openModelNode(chain)
    onTestFinished(() => model.stop().finally(model.close))
    const [dir, wallet, owner] = [tempDir(), await chain.newAccount(), await chain.newAccount()]
    const env = { INTERLOCK_WALLET_KEY: wallet.key, INTERLOCK_OWNER_KEY: owner.key }
    writeFileSync(join(dir, 'pay.json'), JSON.stringify({ to: 'self', value: '1 wei' }))
    await model.start(name)
    const commands = [
      ['init', '--rpc', model.node.url],
      ['deploy'],
      ['policy', 'anchor'],
      ['send', 'pay.json'],
      ['guard', 'install'],
      ['send', 'pay.json'],
      ['freeze', '--reason', 'odd'],
      ['unfreeze'],
      ['doctor'],
    ]
    for (const args of commands) {
      const { code, stdout, stderr } = await runCli(args, { dir, env })
      expect(code, `${args[0]}: ${stdout}${stderr}`).toBe(0)
    }
    expect(await chain.nonce(owner.address)).toBe(10)
  },
)
