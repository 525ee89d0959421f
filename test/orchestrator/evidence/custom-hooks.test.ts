import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { zeroHash } from 'viem'
import { afterAll, expect, it } from 'vitest'
import { sha256 } from '../../../orchestrator/base/index.ts'
import type { Rpc } from '../../../orchestrator/chain/index.ts'
import type { CanonicalWriteIntent } from '../../../orchestrator/policy/evidence/write-policy.ts'
import { createHooks, type WritePolicy } from '../../../orchestrator/policy/index.ts'
import { calldata } from '../../support/chain.ts'
import { ROUTER, swapAction, swapData, swapPolicy } from '../../support/price.ts'
import { compile, HEAD, intentOf, MARKET, WALLET } from './rig.ts'

const API_KEY = 'ins_0123456789'
const dir = mkdtempSync(join(tmpdir(), 'interlock-hooks-'))
afterAll(() => rmSync(dir, { recursive: true }))

async function run(
  hook: unknown,
  settings: object = { kind: 'registered', timeoutMs: 300 },
  mode = 'enforce',
  action: object = swapAction(),
) {
  const policy = compile(swapPolicy(MARKET, settings, mode))
  const registered = hook ? { 'price-safety': hook as WritePolicy } : undefined
  const hooks = createHooks({ rpc: {} as Rpc, dir, registered, insightApiKey: API_KEY })
  const intent = intentOf(policy, action)
  const review = await hooks.beforeWrite(policy, intent, { head: HEAD, safetyContext: { urgent: true } })
  return { review, intent, after: () => hooks.afterWrite(policy, review, { callIndex: 0, txHash: zeroHash }) }
}

const ALLOW = { decision: 'allow', code: 'OK' }
const fail = () => {
  throw new Error(`https://user:pw@node.test/v2/secret refused ${API_KEY}`)
}

it("shows a hook a frozen call, with the caller's claims in warn only", async () => {
  const seen: CanonicalWriteIntent[] = []
  const hook = {
    beforeWrite: (intent: CanonicalWriteIntent) => ({ ...ALLOW, evidence: { n: BigInt(seen.push(intent)) } }),
  }
  const { review, intent } = await run(hook)
  await run(hook, undefined, 'warn')
  expect(review.results).toMatchObject([{ decision: 'allow', evidence: { n: '1' } }])
  expect(seen[0]).toMatchObject({
    ...intent.calls[0],
    chainId: 84532,
    from: WALLET,
    intentHash: intent.hash,
    decodedFunction: 'exactInputSingle',
  })
  expect([seen[0], seen[0]?.decodedArgs?.[0]].every((part) => part && Object.isFrozen(part))).toBe(true)
  expect(seen.map(({ safetyContext }) => safetyContext)).toEqual([undefined, { urgent: true }])
})

it.each([
  ['blocks', () => ({ decision: 'block', code: 'NO' }), 'NO'],
  ['throws', fail, 'HOOK_FAILED'],
  ['changes the call', (intent: object) => Object.assign(intent, { value: 1n }), 'HOOK_FAILED'],
  ['hangs', () => new Promise(() => {}), 'HOOK_TIMEOUT'],
  ['answers nothing', () => undefined, 'HOOK_INVALID'],
  ['quotes its expiry', () => ({ ...ALLOW, expiresAt: '1' }), 'HOOK_INVALID'],
  ['gives too much evidence', () => ({ ...ALLOW, evidence: 'x'.repeat(20_000) }), 'HOOK_INVALID'],
  ['has expired', () => ({ ...ALLOW, expiresAt: 1 }), 'EVIDENCE_EXPIRED'],
  ['is not registered', undefined, 'HOOK_UNAVAILABLE'],
])('refuses when a hook %s', async (_, beforeWrite, code) => {
  expect((await run(beforeWrite && { beforeWrite })).review.refusal?.code).toBe(code)
})

it('shows a hook each listed call inside a multicall, decoded', async () => {
  const hook: WritePolicy = {
    beforeWrite({ decodedArgs }) {
      const [{ amountIn = 0n }] = decodedArgs as [{ amountIn?: bigint }]
      return amountIn > 5n ? { decision: 'block', code: 'TOO_LARGE' } : { decision: 'allow', code: 'OK' }
    },
  }
  const swap = (amountIn: bigint) => swapData(MARKET, WALLET, { amountIn })
  const calls = [swap(1n), calldata(ROUTER.multicall, [[swap(9n), calldata(ROUTER.refundETH)]])]
  const action = { to: 'router', function: ROUTER.multicall, args: [calls] }
  const { review } = await run(hook, undefined, 'enforce', action)
  expect(review.results.map(({ code }) => code)).toEqual(['OK', 'TOO_LARGE'])
  expect(review.refusal?.code).toBe('TOO_LARGE')
})

it('records a failing afterWrite, without its secrets', async () => {
  const { after } = await run({ beforeWrite: () => ALLOW, afterWrite: fail })
  expect(await after()).toMatchObject([{ txHash: zeroHash, error: 'it threw: https://node.test refused …' }])
})

it('runs a module only while its bytes are those pinned', async () => {
  const source = "export default { beforeWrite: () => ({ decision: 'block', code: 'FROM_MODULE' }) }"
  const codeFor = async (path: string) =>
    (await run(undefined, { kind: 'module', path, sha256: sha256(source) })).review.refusal?.code
  writeFileSync(join(dir, 'hook.mjs'), source)
  expect(await codeFor('hook.mjs')).toBe('FROM_MODULE')
  writeFileSync(join(dir, 'hook.mjs'), source.replace('block', 'allow'))
  for (const path of ['hook.mjs', 'absent.mjs', '.']) expect(await codeFor(path)).toBe('HOOK_UNAVAILABLE')
})
