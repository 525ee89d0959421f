import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Page } from 'playwright-core'
import { type Address, getAddress } from 'viem'
import { privateKeyToAccount } from 'viem/accounts'
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest'
import { stringify } from '../../../orchestrator/base/index.ts'
import { observe } from '../../../orchestrator/gate/index.ts'
import { createWatcher } from '../../../orchestrator/monitor/index.ts'
import {
  approvalRequest,
  approve,
  createToken,
  freeze,
  signApproval,
} from '../../../orchestrator/owner/index.ts'
import { consoleLink, serve } from '../../../orchestrator/servers/index.ts'
import type { ServeOptions } from '../../../orchestrator/servers/serve.ts'
import { interlockOf, openWorkspace, type Workspace } from '../../../orchestrator/workspace/index.ts'
import { startProxy } from '../../../sandbox/provider/proxy.ts'
import { chromiumPath } from '../../support/browser.ts'
import type { TestAccount } from '../../support/chain.ts'
import {
  addWallet,
  card,
  go,
  looksRight,
  ON_PHONE,
  press,
  rows,
  says,
  textOf,
  useBrowser,
} from '../../support/console.ts'
import { startDevCli } from '../../support/dev.ts'
import { exampleOf, examplesOf, runShell } from '../../support/examples.ts'
import { closeRigs, setUpRig } from '../../support/executors.ts'
import { LONG } from '../../support/long.ts'
import { freePort, HAS_POSTGRES, startPostgres } from '../../support/postgres.ts'
import { inSeconds, payment } from '../../support/signatures.ts'
import { type SetUp, setUpWorkspace, tempDir, transfer, useChain } from '../../support/workspace.ts'
import { whilePaused } from './support.ts'

const chain = await useChain()
const vendor = chain.newAddress()
let usdc: Address
let ann: TestAccount
let bob: TestAccount

beforeAll(async () => {
  ;[usdc, ann, bob] = [
    await chain.deploy('UsdcLikeToken'),
    await chain.newAccount(),
    await chain.newAccount(),
  ]
})
afterAll(closeRigs)

const pay = (amount: number) => transfer('USDC', 'vendor', `${amount} USDC`)

function rules(approval: object = {}) {
  const rule = {
    name: 'pay',
    to: ['USDC'],
    function: 'transfer(address to, uint256 amount)',
    args: { to: { in: ['vendor'] } },
    approval: {
      approvers: ['ann', 'bob'],
      above: '10 USDC',
      window: 'action',
      expiresAfter: '2d',
      ...approval,
    },
  }
  return {
    policy: {
      tokens: { USDC: { address: usdc, decimals: 6 } },
      addresses: { vendor, ann: ann.address, bob: bob.address },
      agents: { buyer: { rules: ['pay'] } },
      rules: [rule],
    },
    invariants: { outflows: [{ asset: 'USDC', max: '200 USDC', window: '24h' }] },
  }
}

async function start(workspace: Workspace, options: Partial<ServeOptions> = {}) {
  const server = await serve([workspace], { port: 0, ...options })
  onTestFinished(server.close)
  return server
}

/** A served wallet with 1,000 USDC. Its background work stays out of the way. */
async function setUp(approval?: object, more: SetUp = {}, options?: Partial<ServeOptions>) {
  const config = { watch: { pollSeconds: 3_600 }, ...more.config }
  const w = await setUpWorkspace(chain, { ...rules(approval), ...more, config })
  await chain.write(usdc, 'mint(address,uint256)', [w.wallet.address, 1_000_000_000n])
  const { token } = await createToken(w.gate, 'finance', 'approver')
  const server = await start(w.workspace, options)
  return { w, token, server, link: consoleLink(server.url, token) }
}

const dialog = (page: Page) => page.getByRole('dialog')
const article = (page: Page) => page.getByRole('article')

async function signIn(page: Page, token: string): Promise<void> {
  await page.getByLabel('Token').fill(token)
  await press(page, 'Open')
}

describe.skipIf(!chromiumPath)('deciding in the console', LONG, () => {
  const open = useBrowser()

  it("leads from an alert's link, on a phone, past every wrong wallet to a quorum of two", async () => {
    const { w, token, server } = await setUp({ required: 2 })
    const { id } = await w.send({ ...pay(90), expect: [{ kind: 'send', asset: 'USDC', max: '150 USDC' }] })
    const page = await open(`${server.url}/#/action/${id}`, ON_PHONE)
    await signIn(page, (await createToken(w.gate, 'buyer', 'agent')).token)
    await says(page, "never an agent's")
    await signIn(page, token)
    const terms = ['Would now send 90 USDC to vendor', 'At worst send 150 USDC to vendor']
    await looksRight(page, 'held', 'Held because rule "pay" needs approval above 10 USDC', ...terms)

    await press(page, 'Approve…')
    await looksRight(page, 'no-wallet', 'This browser has no wallet', `interlock approve ${id}`)
    const [first, second] = [
      await addWallet(page, 'Fox', w.owner.account),
      await addWallet(page, 'Hare', bob.account),
    ]
    await says(
      dialog(page),
      ...terms,
      `to: ${getAddress(vendor)}`,
      'amount: 90000000',
      'Sign with Fox Sign with Hare',
    )
    await press(page, 'Sign with Fox')
    await looksRight(
      page,
      'wrong-account',
      /is not an approver that this needs. In Fox, connect ann \(0x.* or bob/,
    )
    Object.assign(first, {
      account: ann.account,
      chainId: 1,
      chains: [1],
      declines: 'wallet_addEthereumChain',
    })
    await press(page, 'Sign with Fox')
    await says(dialog(page), 'You declined to add chain 84532 in Fox')
    expect(first.asked).not.toContain('eth_signTypedData_v4')
    first.declines = 'eth_signTypedData_v4'
    await press(page, 'Sign with Fox')
    await says(dialog(page), 'You declined to sign in Fox. Nothing was approved')
    expect((await w.decision(id)).approval?.approvedBy).toEqual([])

    first.declines = undefined
    await press(page, 'Sign with Fox')
    await says(article(page), /^← Timeline held /, 'Approved by 1, and waiting for 1 more', 'Approved by ann')
    await press(page, 'Approve…')
    await press(page, 'Sign with Fox')
    await says(dialog(page), 'has approved this already. In Fox, connect bob')
    expect(second.asked).toEqual([])
    await press(page, 'Sign with Hare')
    await looksRight(
      page,
      'executed',
      /executed Action/,
      /History was held .* Approved by .* Approved by .* executed/,
    )
    expect(await chain.balanceOf(usdc, w.wallet.address)).toBe(910_000_000n)
    await article(page).getByRole('link', { name: 'was held' }).click()
    await says(article(page), 'Its action now executed')
    expect(await textOf(page)).not.toContain('interlock approve')
    await go(page, 'Overview')
    expect(await card(page, 'Latest actions').locator('.badge').allInnerTexts()).toEqual(['executed'])
    await go(page, 'Timeline')
    await page.getByRole('searchbox').fill('90 USDC')
    await expect.poll(() => rows(page).locator('.badge').allInnerTexts()).toEqual(['executed'])
  })

  it("approves an agent's x402 payment, follows it to its next try, and shows that agent's budget", async () => {
    const { policy } = rules()
    const terms = { token: 'USDC', to: ['vendor'], max: '5 USDC', maxLifetime: '1d' }
    const x402 = { name: 'pay', sign: 'payment', ...terms, approval: { approvers: ['ann'] } }
    const cap = { asset: 'USDC', max: '8 USDC', window: '24h', agent: 'buyer', perRecipient: true }
    const { w, link } = await setUp(
      {},
      { policy: { ...policy, rules: [x402] }, invariants: { outflows: [cap] } },
    )
    const message = { from: w.wallet.address, to: vendor, value: 2_000_000n, validBefore: inSeconds(7_200) }
    const tryIt = () => interlockOf(w.workspace, 'buyer').send({ typedData: payment(usdc, message) })
    await tryIt()
    const page = await open(link)
    await addWallet(page, 'Fox', ann.account)
    await go(page, 'Pending')
    await press(page, 'Approve…')
    await looksRight(page, 'x402', 'for agent buyer', 'value: 2000000', "its caller's next try")
    await press(page, 'Sign with Fox')
    await says(article(page), /^signed /)
    const renewed = await tryIt()
    await says(article(page), /^renewed /)
    await page.getByRole('link', { name: 'Show the try that took its approval' }).click()
    await says(article(page), `signed Action ${renewed.id}`, 'Approved by ann')
    await go(page, 'Overview')
    await looksRight(
      page,
      'agent',
      'Pending 1',
      'agent buyer · ',
      'Authorized 2 USDC',
      'USDC outflow to vendor by agent "buyer" in 24h 2 USDC',
    )
  })

  it('offers no signature of a request that is not the action in the trail', async () => {
    const { w, link } = await setUp()
    const [{ id }, other] = [await w.send(pay(20)), await w.send(pay(199))]
    const [own, foreign] = await Promise.all(
      [id, other.id].map(async (one) => (await approvalRequest(w.gate, one)).request),
    )
    const page = await open(link)
    await page.getByRole('link', { name: /vendor, 20 USDC/ }).click()
    await addWallet(page, 'Fox', ann.account)
    const forgeries = {
      'shows one action, and asks for the approval of another': { ...foreign, intent: own?.intent },
      'another action than the trail holds': { ...foreign, message: { ...foreign?.message, decision: id } },
    }
    for (const [refusal, request] of Object.entries(forgeries)) {
      await page.route('**/approvals/*', (route) => route.fulfill({ body: stringify({ request }) }), {
        times: 1,
      })
      await press(page, 'Approve…')
      await says(dialog(page), refusal)
      expect(await dialog(page).getByRole('button').allInnerTexts()).toEqual(['Close'])
      await press(page, 'Close')
    }
  })

  it('shows what an approved payment waits for, rejects it, and freezes; a viewer has no buttons', async () => {
    const { w, link, server } = await setUp()
    const [early, late, last] = [await w.send(pay(150)), await w.send(pay(90)), await w.send(pay(30))]
    await approve(
      w.gate,
      early.id,
      await signApproval(ann.account, (await approvalRequest(w.gate, early.id)).request),
    )
    const page = await open(link)
    const viewer = await open(consoleLink(server.url, (await createToken(w.gate, 'books', 'viewer')).token))
    await addWallet(page, 'Fox', ann.account)
    await page.getByRole('link', { name: 'Review' }).click()
    await press(page.locator('.held', { hasText: 'vendor, 90 USDC' }), 'Approve…')
    await looksRight(page, 'approve', 'Sign with Fox')
    await press(page, 'Sign with Fox')
    const waits =
      /It is approved, and waits for a cap: 240 USDC in 24h would pass the cap of 200 USDC. There is room at 20/
    await says(article(page), /^approved /, waits)
    await go(page, 'Pending')
    await looksRight(
      page,
      'pending',
      'Pending 2',
      /Held for a person held .*30 USDC.*Approved, not yet sent approved/,
      waits,
    )
    await go(viewer, 'Pending')
    await says(viewer, waits, `interlock approve ${last.id}`)
    expect(await textOf(viewer)).not.toContain(`interlock approve ${late.id}`)
    expect(await viewer.getByRole('button').count()).toBe(0)

    await press(card(page, 'Approved, not yet sent'), 'Reject…')
    await page.getByLabel('Why').fill('paid by card')
    await looksRight(page, 'reject', 'Reject this action?')
    await press(dialog(page), 'Reject')
    await says(article(page), /^rejected /, 'a person rejected it: paid by card', 'with the token of finance')

    await press(page, 'Freeze…')
    await page.getByLabel('Why').fill('odd payments')
    await looksRight(page, 'freeze', 'Only the owner can undo it')
    await press(dialog(page), 'Freeze')
    await says(dialog(page), 'The wallet is frozen', 'the freeze is on chain')
    expect((await observe(w.gate)).snapshot.isFrozen).toBe(true)
    await press(page, 'Close')
    await go(page, 'Overview')
    await looksRight(
      page,
      'frozen',
      'odd payments (by finance)',
      'the owner runs interlock unfreeze',
      /void USDC.transfer\(vendor, 30/,
    )
    await says(viewer, 'Pending Findings', 'No action is held')
  })

  it('lists a payment from the moment that it is sent, and no hold once its time is up', async () => {
    const { w, link } = await setUp({ expiresAfter: '10m' })
    await w.send(pay(20))
    const page = await open(link)
    await go(page, 'Pending')
    const { sending } = await whilePaused(chain, async () => {
      const sending = w.send(pay(5))
      await looksRight(
        page,
        'sent',
        'Pending 2',
        /Waiting for the chain sent .*USDC.transfer\(vendor, 5 USDC\)/,
      )
      expect((await w.trail()).at(-1)?.type).toBe('attempt')
      return { sending }
    })
    await sending
    await says(page, 'Pending 1', 'No action is waiting for the chain')
    await chain.client.increaseTime({ seconds: 700 })
    await chain.client.mine({ blocks: 1 })
    await says(page, 'Pending Findings', 'No action is held')
    await go(page, 'Overview')
    await says(page, 'expired USDC.transfer(vendor, 20 USDC)')
    expect(JSON.stringify(await w.trail())).not.toContain('APPROVAL_EXPIRED')
  })

  it('clears its badge when the node is back, and takes no local chain for a public one meanwhile', async () => {
    const node = await startProxy(chain.url)
    onTestFinished(node.close)
    const { w, link } = await setUp({}, { config: { rpcUrl: node.url } })
    const { id } = await w.lands(pay(5))
    const watch = () => createWatcher(w.gate, { anchorEverySeconds: 0 }).tick()
    await watch()
    node.faults.outage = true
    const page = await open(link)
    await watch()
    await looksRight(page, 'no-node', 'Findings 1', 'no node', 'Chain unreadable', 'Local chain 84532')
    await page.evaluate(`location.hash = '#/action/${id}'`)
    await says(article(page), 'success')
    expect(await page.locator('a[href^="http"]').count()).toBe(0)
    node.faults.outage = false
    // Another watcher than the one that raised the alert, as after a restart.
    await watch()
    await go(page, 'Findings')
    await says(page, /Findings 0x.* live /, 'No alert needs you', 'can read the chain again', 'past alert')
  })

  it('clears the badge of a watcher that ran through the outage', async () => {
    const node = await startProxy(chain.url)
    onTestFinished(node.close)
    const config = { rpcUrl: node.url, watch: { pollSeconds: 0.3 } }
    const { w, link } = await setUp({}, { config }, { watch: true })
    await w.lands(pay(5))
    const page = await open(link)
    await says(page, / live /)
    node.faults.outage = true
    await says(page, /Findings \d /)
    node.faults.outage = false
    await says(page, /Findings 0x.* live /)
  })

  it('starts again when the server comes back with another trail', async () => {
    const env = { INTERLOCK_TOKEN: 'one-token-for-both-of-the-servers' }
    const { w, server } = await setUp({}, { env })
    await w.lands(pay(7))
    const next = await setUpWorkspace(chain, { ...rules(), env })
    await freeze(next.gate, 'the second wallet', [])
    const page = await open(consoleLink(server.url, env.INTERLOCK_TOKEN))
    await says(page, '7 USDC', 'Hash chain intact')
    await server.close()
    await start(next.workspace, { port: Number(new URL(server.url).port) })
    await looksRight(page, 'replaced', 'now holds another trail', 'the second wallet', 'Hash chain intact')
    expect(await textOf(page)).not.toMatch(/7 USDC|forged|broken/)
  })

  it('says that it is stale when `dev` is restarted under it, and shows the new trail once that is served', async () => {
    const [dir, port] = [tempDir(), await freePort()]
    async function restart() {
      const dev = await startDevCli([], { dir })
      onTestFinished(async () => void (await dev.stop()))
      const workspace = await openWorkspace({ dir, env: {} })
      onTestFinished(workspace.close)
      return { dev, workspace, link: consoleLink(`http://127.0.0.1:${port}`, dev.approver?.token ?? '') }
    }
    const first = await restart()
    const server = await start(first.workspace, { port })
    const page = await open(first.link)
    await says(page, / live /)
    await first.dev.stop()
    const second = await restart()
    await looksRight(page, 'restarted', /Stale\. The store failed: .* must be restarted\. Anything/)
    await server.close()
    await start(second.workspace, { port })
    await signIn(page, second.link)
    await says(page, 'now holds another trail', / live /, getAddress(second.dev.wallet).slice(0, 8))
  })

  it('follows the README, from `dev` to a payment, an alert and an approval with the printed key', async () => {
    const dir = tempDir()
    const dev = await startDevCli([], { dir })
    onTestFinished(async () => void (await dev.stop()))
    const port = String(await freePort())
    const [start = '', hold = ''] = examplesOf('../README', 'sh', 'Pay, be alerted and approve')
    // The console's guide opens with the same commands.
    expect(exampleOf('guides/console', 'sh')).toContain(hold.replace(/ +#.*/, ''))
    const serving = start.replace('serve &', `serve --port ${port} >log 2>&1 &`)
    const [paid, pid] = (await runShell(`${serving}echo pid $!`, dir)).split('pid ')
    onTestFinished(() => void process.kill(Number(pid)))
    expect(paid).toMatch(/^EXECUTED/)
    const logs = (words: string) =>
      expect.poll(() => readFileSync(join(dir, 'log'), 'utf8'), { timeout: 30_000 }).toContain(words)
    await logs('Serving')
    await expect(runShell(hold, dir)).rejects.toMatchObject({ stdout: expect.stringMatching(/^HELD/) })
    await logs('An action needs approval')
    const { token = '', key = '0x' } = dev.approver ?? {}
    const page = await open(consoleLink(`http://127.0.0.1:${port}`, token))
    await addWallet(page, 'Fox', privateKeyToAccount(key))
    await page.getByRole('link', { name: 'Review' }).click()
    await press(page, 'Approve…')
    await press(page, 'Sign with Fox')
    await says(article(page), /^executed /, 'USDC.transfer(vendor, 90 USDC)')
    expect(readFileSync(join(dir, 'log'), 'utf8')).not.toMatch(/ilk_|"path":"\/console"/)
  })

  it.skipIf(!HAS_POSTGRES)('approves on one PostgreSQL replica, and shows it on another', async () => {
    const postgres = await startPostgres()
    onTestFinished(postgres.stop)
    const { w, token, link } = await setUp({}, { env: { INTERLOCK_DATABASE_URL: postgres.url } })
    const replica = await openWorkspace({ dir: w.dir, env: w.env })
    onTestFinished(replica.close)
    await w.send(pay(90))
    const [here, there] = [
      await open(link, ON_PHONE),
      await open(consoleLink((await start(replica)).url, token)),
    ]
    await says(there, '1 action waits for approval')
    await addWallet(here, 'Fox', ann.account)
    await go(here, 'Pending')
    await press(here, 'Approve…')
    await press(here, 'Sign with Fox')
    await says(there, /Latest actions executed USDC.transfer\(vendor, 90 USDC\)/, '110 USDC left of 200 USDC')
    await press(there, 'Freeze…')
    await there.getByLabel('Why').fill('a drill')
    await press(dialog(there), 'Freeze')
    await says(here.getByRole('banner'), 'frozen')
    await says(dialog(there), 'the freeze is on chain')
  })

  it('approves a payment that KeeperHub sends, and lists it while that has no block', async () => {
    const w = await setUpRig(chain, usdc, 'sponsored')
    await w.anchor(rules())
    const { token } = await createToken(w.gate, 'finance', 'approver')
    const { id } = await w.send(pay(20))
    const page = await open(consoleLink((await start(w.workspace)).url, token))
    await addWallet(page, 'Fox', bob.account)
    await go(page, 'Pending')
    await press(page, 'Approve…')
    await whilePaused(chain, async () => {
      await press(page, 'Sign with Fox')
      await says(card(page, 'Waiting for the chain'), 'sent USDC.transfer(vendor, 20 USDC)')
      await expect.poll(w.sends).toBe(1)
    })
    await says(article(page), `executed Action ${id}`, 'handed to the keeperhub executor')
    expect(await chain.balanceOf(usdc, w.wallet.address)).toBe(30_000_000n)
  })
})
