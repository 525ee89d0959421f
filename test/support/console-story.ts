import type { Address } from 'viem'
import type { Decision } from '../../orchestrator/index.ts'
import { anchorTrail } from '../../orchestrator/owner/index.ts'
import type { WritePolicy } from '../../orchestrator/policy/index.ts'
import type { TestAccount, TestChain } from './chain.ts'
import { permit } from './signatures.ts'
import { approve, openRule, setUpWorkspace, type TestWorkspace, transfer } from './workspace.ts'

/** A wallet with something for each of the console's views. */
export type Story = {
  w: TestWorkspace
  usdc: Address
  vendor: Address
  /** A token with a script in its name and revert string. */
  hostile: Address
  approver: TestAccount
  paid: Decision
  held: Decision
}

const invoices: WritePolicy = {
  beforeWrite: () => ({
    decision: 'allow',
    code: 'INVOICE_FOUND',
    reason: 'it matches an open invoice',
    evidence: { invoice: 'INV-2041' },
  }),
}

/** Pays, is refused, approves, signs, anchors the trail, and leaves one action held. */
export async function playStory(chain: TestChain): Promise<Story> {
  const [usdc, hostile] = [await chain.deploy('UsdcLikeToken'), await chain.deploy('HostileTextToken')]
  const account = (): Promise<TestAccount> => chain.newAccount()
  const [vendor, router, approver] = [(await account()).address, (await account()).address, await account()]
  const pay = 'transfer(address to, uint256 amount)'
  const w = await setUpWorkspace(chain, {
    options: { writePolicies: { invoices } },
    policy: {
      tokens: { USDC: { address: usdc, decimals: 6 } },
      addresses: { vendor, router, hostile, treasurer: approver.address },
      rules: [
        { name: 'pay-eth', to: ['vendor'], maxValue: '1 ETH' },
        {
          name: 'pay-usdc',
          to: ['USDC'],
          function: pay,
          args: { to: { in: ['vendor'] } },
          approval: { approvers: ['treasurer'], above: '100 USDC' },
        },
        openRule('approve', ['USDC'], 'approve(address spender, uint256 amount)'),
        openRule('fail', ['hostile'], 'fail()'),
        { name: 'permit', sign: 'permit', token: 'USDC', to: ['router'], max: '20 USDC', maxLifetime: '2d' },
      ],
      writePolicy: {
        mode: 'enforce',
        targets: [{ chainId: 84532, contract: 'USDC', selectors: [pay], policy: 'invoices' }],
        policies: { invoices: { kind: 'registered' } },
      },
    },
    invariants: {
      allowances: [{ token: 'USDC', perSpender: '60 USDC', aggregate: '100 USDC' }],
      outflows: [
        { asset: 'ETH', max: '0.05 ETH', window: '24h' },
        { asset: 'USDC', max: '2000 USDC', window: '7d' },
      ],
    },
  })
  await chain.write(usdc, 'mint(address,uint256)', [w.wallet.address, 5_000_000_000n])
  const paid = await w.lands({
    ...transfer('USDC', 'vendor', '40 USDC'),
    expect: [{ kind: 'send', asset: 'USDC', max: '50 USDC', to: 'vendor' }],
  })
  await w.refuses({ to: 'vendor', value: '0.2 ETH' }, 'invariants', 'OUTFLOW_CAP')
  await w.lands(approve('USDC', 'router', '25 USDC'))
  await w.send({ typedData: permit(usdc, { owner: w.wallet.address, spender: router, value: 15_000_000n }) })
  await anchorTrail(w.gate)
  const held = await w.send(transfer('USDC', 'vendor', '250 USDC'))
  return { w, usdc, vendor, hostile, approver, paid, held }
}
