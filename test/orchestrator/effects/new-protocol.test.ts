import { zeroAddress } from 'viem'
import { afterAll, beforeAll, expect, it } from 'vitest'
import { policyInForce } from '../../../orchestrator/gate/index.ts'
import { compilePolicy } from '../../../orchestrator/policy/index.ts'
import { createNames, type Protocol } from '../../../orchestrator/protocols/index.ts'
import { PROTOCOLS } from '../../../orchestrator/protocols/list.ts'
import { defineFunction, loses } from '../../../orchestrator/protocols/protocol.ts'
import { startChain, type TestChain } from '../../support/chain.ts'
import { usdc } from '../../support/trading.ts'
import { approve, closeWorkspaces, openRule, setUpWorkspace } from '../../support/workspace.ts'

let chain: TestChain

beforeAll(async () => {
  chain = await startChain()
})
afterAll(async () => {
  await closeWorkspaces()
  await chain.stop()
})

const DRAW = 'draw(address token, address from, uint256 amount)'

/** The shop's `draw` takes the amount that its calldata names. */
const shopProtocol: Protocol = {
  functions: [defineFunction(DRAW, { declare: ({ address, amount }) => [loses(address(0), amount(2))] })],
}

/** A wallet that has let a shop draw on its tokens. With `protocols`, its policy is compiled with those. */
async function setUp(protocols?: Protocol[]) {
  const token = await chain.deploy('UsdcLikeToken')
  const shop = await chain.deploy('Shop', [token, 0n, zeroAddress, 0n])
  const w = await setUpWorkspace(chain, {
    policy: {
      tokens: { USDC: { address: token, decimals: 6 } },
      addresses: { shop },
      rules: [openRule('approve', ['USDC'], 'approve(address,uint256)'), openRule('draw', ['shop'], DRAW)],
    },
    invariants: {
      allowances: [{ token: 'USDC', perSpender: '9 USDC', aggregate: '9 USDC' }],
      outflows: [{ asset: 'USDC', max: '50 USDC' }],
    },
  })
  await chain.write(token, 'mint(address,uint256)', [w.wallet.address, usdc(100)])
  const { digest, text, names } = w.gate.draft()
  // The gate keeps the policy in force compiled, and has no option for other protocols.
  const inForce = await policyInForce(w.gate, digest)
  Object.assign(inForce, compilePolicy(JSON.parse(text), names.wallet, protocols))
  await w.lands(approve('USDC', 'shop', '9 USDC'))
  return w
}

const draw = { to: 'shop', function: DRAW, args: ['USDC', 'self', '2 USDC'] }

it('refuses an undeclared call that no protocol reads', async () => {
  const w = await setUp()
  await w.refuses(draw, 'effect')
})

it('lets the same call through once a protocol reads it', async () => {
  const w = await setUp([...PROTOCOLS, shopProtocol])
  expect((await w.lands(draw)).effect).toContainEqual(
    expect.objectContaining({ kind: 'send', asset: 'USDC', amount: '2 USDC' }),
  )
})

it('holds a call to what its protocol declares', async () => {
  const half = defineFunction(DRAW, { declare: ({ address, amount }) => [loses(address(0), amount(2) / 2n)] })
  const w = await setUp([...PROTOCOLS, { functions: [half] }])
  const { reason } = await w.refuses(draw, 'effect', 'EFFECT_MISMATCH')
  expect(reason).toContain('its calldata')
})

it('lets no protocol redefine the function of another', () => {
  const rival = { functions: [defineFunction('transfer(address,uint256)', { declare: () => [] })] }
  expect(() => createNames(zeroAddress, [], [], [], [...PROTOCOLS, rival])).toThrow(
    'two protocols define transfer',
  )
})
