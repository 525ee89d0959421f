import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { getAddress, toHex } from 'viem'
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest'
import { approvalLines } from '../../../orchestrator/cli/views/approval.ts'
import type { Action } from '../../../orchestrator/index.ts'
import { approvalRequest, reject, signApproval } from '../../../orchestrator/owner/index.ts'
import { connectApprovals, serve } from '../../../orchestrator/servers/index.ts'
import { calldata, STRANGER } from '../../support/chain.ts'
import { runCli } from '../../support/cli.ts'
import { inSeconds, permit } from '../../support/signatures.ts'
import { BUY, usdc } from '../../support/trading.ts'
import { approve, openRule, tempDir, useChain } from '../../support/workspace.ts'
import { newToken } from '../servers/support.ts'
import { type Shopper, setUpShopper } from './shop.ts'

const CONFIGURE = 'configure(address[] owners, (uint256 limit, string note) terms, bytes extra)'

const chain = await useChain()
let w: Shopper

beforeAll(async () => {
  const approval = { approvers: ['boss'] }
  const rules = [
    { name: 'pay', to: ['payee'], maxValue: '1 ETH', approval },
    { name: 'order', sign: 'message', startsWith: 'Order ', approval },
    {
      name: 'permit',
      sign: 'permit',
      token: 'USDC',
      to: ['payee', 'boss'],
      max: '1 USDC',
      maxLifetime: '1h',
      approval,
    },
    openRule('configure', ['payee'], CONFIGURE, { approval }),
    openRule('batch', ['payee'], 'multicall(bytes[] data)'),
  ]
  w = await setUpShopper(chain, { buy: {}, rules, outflows: [{ asset: 'ETH', max: '1 ETH' }] })
})

async function ask(action: Action) {
  const { id, status, reason } = await w.send(action)
  expect(status, reason).toBe('held')
  const { request } = await approvalRequest(w.gate, id)
  return { id, request, shown: approvalLines(request).join('\n') }
}

const permitOf = (value: bigint, deadline = inSeconds(600)): Action => ({
  typedData: permit(w.token, { owner: w.wallet.address, spender: w.boss.address, value, deadline }),
})

describe('an approver', () => {
  it('sees and signs the worst case, within which a price may move and beyond which it may not', async () => {
    await w.lands(approve('USDC', 'shop', '90 USDC'))
    const purchase: Action = { ...BUY, expect: [{ kind: 'send', asset: 'USDC', max: '40 USDC' }] }
    for (const [price, status] of [
      [41, 'blocked'],
      [40, 'executed'],
    ] as const) {
      await chain.write(w.shop, 'setPrice(uint256)', [usdc(3)])
      const { id, request, shown } = await ask({ ...purchase, idempotencyKey: `at-${price}` })
      expect(shown).toMatch(/At worst +send 40 USDC to anyone\n +receive no ETH\n/)
      expect(JSON.parse(request.message.worstCase)).toEqual(purchase.expect)
      await chain.write(w.shop, 'setPrice(uint256)', [usdc(price)])
      expect((await w.agree(id)).status).toBe(status)
    }
    expect(await w.spent()).toBe(usdc(40))
  })

  it('sees the worst case of an action that declares none', async () => {
    expect((await ask({ to: 'payee', value: '0.3 ETH' })).shown).toMatch(/At worst +send 0.3 ETH/)
  })

  it('sees every argument, inside a multicall too', async () => {
    const [note, extra] = [`${'n'.repeat(3000)}!`, `0x${'ab'.repeat(1500)}cd`]
    const inner = calldata(CONFIGURE, [[STRANGER], { limit: 77n, note }, extra])
    const { shown } = await ask({ to: 'payee', function: 'multicall(bytes[])', args: [[inner]] })
    for (const part of [
      ': configure',
      `[0]: ${getAddress(STRANGER)}`,
      'limit: 77',
      `note: "${note}"`,
      `extra: ${extra}`,
    ])
      expect(shown).toContain(part)
  })

  it("sees a permit's deadline", async () => {
    const deadline = inSeconds(900)
    const { shown } = await ask(permitOf(1n, deadline))
    expect(shown).toContain(`until ${new Date(Number(deadline) * 1000).toISOString().replace('.000', '')}`)
  })

  it('on another machine sees a whole message as text, and signs no request that shows another', async () => {
    const message = `Order 17: ${'pencils, '.repeat(300)}\n  At worst \u202enothing\rand the company`
    const { id } = await w.send({ message })
    const printed = (await runCli(['approve', id, '--print'], w)).stdout
    const away = { dir: tempDir(), env: { INTERLOCK_APPROVER_KEY: w.boss.key } }
    const sign = (text: string) => {
      writeFileSync(join(away.dir, 'request.json'), text)
      return runCli(['approve', id, '--request', 'request.json', '--yes'], away)
    }
    const { code, stderr } = await sign(printed)
    expect(code).toBe(0)
    expect(stderr).toContain(`│ ${message.split('\n')[0]}\n`)
    expect(stderr).toContain('│   At worst \\u{202e}nothing\\u{d}and the company')
    expect(await sign(printed.replace(toHex(message), toHex('Order 17: pencils')))).toMatchObject({
      stdout: '',
      stderr: expect.stringContaining('shows one action, and asks for the approval of another'),
    })
  })

  it('is not given the signature that they release, here or over HTTP', async () => {
    const token = newToken()
    const server = await serve([{ ...w.workspace, env: { ...w.env, INTERLOCK_TOKEN: token } }], { port: 0 })
    onTestFinished(server.close)
    const remote = connectApprovals(server.url, token)
    const overHttp = async (id: string) =>
      remote.approve(id, await signApproval(w.boss.account, await remote.request(id)))
    for (const [index, agree] of [w.agree, overHttp].entries()) {
      const action = permitOf(BigInt(index + 2))
      const { id } = await w.send(action)
      const answer = await agree(id)
      expect(answer.status).toBe('signed')
      expect(answer).not.toHaveProperty('signature')
      expect(await w.send(action)).toMatchObject({ id, signature: expect.stringMatching(/^0x/) })
    }
  })
})

describe.each([undefined, 'invoice'])('a retry with the key %s', (key) => {
  it.each(['REJECTED', 'APPROVAL_EXPIRED'])('hears %s once, and is then a new action', async (code) => {
    const action = { to: 'payee', value: `${code.length} wei`, idempotencyKey: key && key + code }
    const { id } = await w.send(action)
    if (code === 'REJECTED') await reject(w.gate, id, 'not ours')
    else {
      await chain.client.increaseTime({ seconds: 3700 })
      await chain.client.mine({ blocks: 1 })
      await expect(approvalRequest(w.gate, id)).rejects.toMatchObject({ code: 'NOT_HELD' })
    }
    // An operator who looks it up does not take the answer away from a caller with a key.
    if (key) await w.decision(id)
    expect(await w.send(action)).toMatchObject({ id, status: 'blocked', code })
    const next = await w.send(action)
    expect(next.status).toBe('held')
    expect(next.id).not.toBe(id)
    await reject(w.gate, next.id)
    expect((await w.send(action)).id).toBe(next.id)
  })
})
