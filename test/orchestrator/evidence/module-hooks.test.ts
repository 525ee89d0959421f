/** @module-tag slow */

import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { beforeAll, expect, it, vi } from 'vitest'
import { sha256 } from '../../../orchestrator/base/index.ts'
import type { Decision } from '../../../orchestrator/index.ts'
import { runCli } from '../../support/cli.ts'
import { openRule, setUpWorkspace, type TestWorkspace, useChain } from '../../support/workspace.ts'

const FAULTS = {
  'misses an await': ['HOOK_FAILED', "Promise.reject(new Error('https://node.test/secret is down'))"],
  exits: ['HOOK_FAILED', 'process.exit(0)'],
  aborts: ['HOOK_FAILED', "process.kill(process.pid, 'SIGKILL')"],
  'never yields': ['HOOK_TIMEOUT', 'for (;;);'],
  'hoards memory': [
    'HOOK_FAILED',
    'const all = [1, 2, 3, 4, 5, 6].map(() => Buffer.alloc(1e8, 1)); while (all);',
  ],
  'changes the call': ['HOOK_FAILED', 'intent.decodedArgs[0] = 1n'],
  'answers a loop': ['HOOK_INVALID', 'const loop = {}; loop.loop = loop; return loop'],
}

const SOURCE = `import { writeSync } from 'node:fs'
  export default {
    runs: 0,
    beforeWrite(intent) {
      switch (Number(intent.decodedArgs[0])) {
        ${Object.values(FAULTS)
          .map(([, code], index) => `case ${index + 1}: { ${code}; break }`)
          .join('\n')}
        case 100: console.log('noise'); writeSync(1, 'more noise')
      }
      const { INTERLOCK_WALLET_KEY: key, SHOP_URL: own } = process.env
      return { decision: 'allow', code: 'OK', evidence: { runs: ++this.runs, value: intent.value + 1n, key, own } }
    },
    afterWrite({ evidence }) { throw new Error('after ' + evidence.value) },
  }`

const chain = await useChain()
let w: TestWorkspace
let hasty: TestWorkspace
const buy = (item: number) => ({ to: 'shop', function: 'buy(uint256)', args: [item] })

async function setUp(timeoutMs: number): Promise<TestWorkspace> {
  const shop = chain.newAddress()
  await chain.client.setCode({ address: shop, bytecode: '0x00' })
  const writePolicy = {
    mode: 'warn',
    targets: [{ chainId: 84532, contract: 'shop', selectors: ['buy(uint256)'], policy: 'mine' }],
    policies: { mine: { kind: 'module', path: 'hook.mjs', sha256: sha256(SOURCE), timeoutMs } },
  }
  const rules = [openRule('buy', ['shop'], 'buy(uint256)')]
  const made = await setUpWorkspace(chain, { policy: { addresses: { shop }, rules, writePolicy } })
  writeFileSync(join(made.dir, 'hook.mjs'), SOURCE)
  return made
}

beforeAll(async () => {
  w = await setUp(30_000)
  hasty = await setUp(300)
})

it("leaves the bin's output alone, shows a module no key, and lets the bin end", async () => {
  const options = { dir: w.dir, env: { ...w.env, SHOP_URL: 'mine' }, input: JSON.stringify(buy(100)) }
  const { stdout } = await runCli(['check', '-', '--json'], options)
  const { writePolicy }: Decision = JSON.parse(stdout)
  expect(writePolicy?.[0]?.evidence).toEqual({ runs: 1, value: '1', own: 'mine' })
})

it('starts a module once, and tells it of the transaction', async () => {
  await w.check(buy(0))
  expect((await w.lands(buy(0))).writePolicy).toMatchObject([{ evidence: { runs: 2 } }])
  await vi.waitFor(async () => expect(JSON.stringify(await w.trail())).toContain('it threw: after 1'), 10_000)
})

it.each(Object.entries(FAULTS).map(([name, [code]], index) => [name, code, index + 1] as const))(
  'outlives a module that %s',
  async (_, code, item) => {
    const faulty = await (code === 'HOOK_TIMEOUT' ? hasty : w).check(buy(item))
    expect(faulty).toMatchObject({ status: 'allowed', writePolicy: [{ decision: 'block', code }] })
    expect(JSON.stringify(faulty)).not.toContain('secret')
    expect((await w.check(buy(0))).writePolicy).toMatchObject([{ code: 'OK' }])
  },
)
