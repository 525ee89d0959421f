import { type Address, maxUint256, zeroAddress } from 'viem'
import { beforeAll, describe, expect, it } from 'vitest'
import { readHead } from '../../../orchestrator/chain/index.ts'
import { type ProgressReport, scanAllowances } from '../../../orchestrator/gate/index.ts'
import type { Names } from '../../../orchestrator/model/index.ts'
import { PERMIT2 } from '../../../orchestrator/model/index.ts'
import { revoke } from '../../../orchestrator/owner/index.ts'
import type { TestAccount } from '../../support/chain.ts'
import { installPermit2 } from '../../support/protocols.ts'
import { approve, type TestWorkspace, transfer } from '../../support/workspace.ts'
import { call, type Lax, used, useRig } from '../effects/rig.ts'

const PERMIT2_APPROVE = 'approve(address,address,uint160,uint48)'
const FAR = 2 ** 40

const rig = useRig()
let usdc: Address
let nft: Address
beforeAll(async () => {
  usdc = await rig.chain.deployToken('USDC', 0)
  nft = await rig.chain.deploy('TestNft')
  await installPermit2(rig.chain)
})

/** A wallet that approved strangers before Interlock knew it. */
async function withPast(...amounts: bigint[]): Promise<{ wallet: TestAccount; spenders: Address[] }> {
  const wallet = await rig.chain.newAccount()
  const spenders = amounts.map(() => rig.chain.newAddress())
  await rig.mint(usdc, wallet.address, 100n)
  for (const [at, spender] of spenders.entries())
    await rig.chain.write(usdc, 'approve(address,uint256)', [spender, amounts[at]], { from: wallet.address })
  return { wallet, spenders }
}

const open = (lax: Lax): Promise<TestWorkspace> =>
  rig.open({
    tokens: { USDC: { address: usdc, decimals: 0 }, NFT: { address: nft, standard: 'erc721' } },
    functions: [PERMIT2_APPROVE, 'setApprovalForAll(address,bool)'],
    invariants: { allowances: [{ token: 'USDC', perSpender: 30, aggregate: 50 }] },
    ...lax,
  })
const listed = async (w: TestWorkspace): Promise<string[]> =>
  (await w.status()).allowances.map(({ via, amount }) => `${via} ${amount}`).sort()
const anyone = (): Address => rig.chain.newAddress()

describe('the search for approvals', () => {
  const scan = async ({ gate }: TestWorkspace, names: Names, budgetMs: number) =>
    scanAllowances(gate, { names, head: await readHead(gate.rpc), budgetMs, mostPages: 0 })

  it('finds unknown spenders in ranges of 10 blocks, resumes, and reports progress', async () => {
    const scanFromBlock = Number(await rig.chain.client.getBlockNumber())
    await rig.chain.client.mine({ blocks: 25 })
    const { wallet } = await withPast(20n, 20n)
    await rig.chain.client.mine({ blocks: 25 })
    const proxy = await rig.proxy({ logRange: { blocks: 10 } })
    const reports: ProgressReport[] = []
    const w = await open({
      wallet,
      config: { rpcUrl: proxy.url, scanFromBlock },
      options: { onProgress: (report) => reports.push(report) },
    })
    const { to } = await scan(w, w.gate.draft().names, 0)
    expect(to).toBe(BigInt(scanFromBlock + 9))
    proxy.reset()
    await w.refuses(approve('USDC', anyone(), 11n), 'invariants', 'AGGREGATE_ALLOWANCE_CAP')
    const starts = proxy.calls.flatMap(({ method, params }) =>
      method === 'eth_getLogs' ? [Number((params[0] as { fromBlock: string }).fromBlock)] : [],
    )
    expect(Math.min(...starts)).toBeGreaterThan(scanFromBlock)
    expect(reports.at(-1)?.done).toBe(reports.at(-1)?.total ?? -1n)
    await w.lands(approve('USDC', anyone(), 10n))
  })

  it('starts over for a new token', async () => {
    const scanFromBlock = Number(await rig.chain.client.getBlockNumber())
    await rig.chain.client.mine({ blocks: 25 })
    const proxy = await rig.proxy({ logRange: { blocks: 10 } })
    const w = await open({ config: { rpcUrl: proxy.url, scanFromBlock } })
    const { names } = w.gate.draft()
    await scan(w, names, Number.POSITIVE_INFINITY)
    await rig.chain.client.mine({ blocks: 2 })

    const tokens = new Map([...names.tokens, [anyone(), names.tokens.get(usdc) as never]])
    expect((await scan(w, { ...names, tokens }, 0)).to).toBe(BigInt(scanFromBlock + 9))
  })

  it("says what lies before its start block, where only the policy's addresses are read", async () => {
    const { wallet, spenders } = await withPast(5n, 7n)
    const scanFromBlock = Number(await rig.chain.client.getBlockNumber()) + 1
    const w = await open({ wallet, addresses: { named: spenders[0] as Address }, config: { scanFromBlock } })
    expect(await listed(w)).toEqual(['token 5 USDC'])
    expect((await w.status()).scan?.notScanned).toContain(`blocks before ${scanFromBlock}`)
  })
})

it('an old unlimited approval blocks new approvals, but neither a payment nor its own lowering', async () => {
  const {
    wallet,
    spenders: [old = '0x'],
  } = await withPast(maxUint256)
  const w = await open({ wallet })
  await w.refuses(approve('USDC', anyone(), 1n), 'invariants', 'AGGREGATE_ALLOWANCE_CAP')
  await w.lands(transfer('USDC', anyone(), 1n))
  await w.lands(approve('USDC', old, 1000n))
  expect(await used(w, 'USDC')).toBe(1n)
})

it.each([30n, 25n])(
  'an approval of %d that is on its way holds contract calls back, though it raised nothing when it was checked',
  async (amount) => {
    const { chain } = rig
    const { wallet } = await withPast()
    const shop = await chain.deploy('Shop', [usdc, 0n, zeroAddress, 0n])
    const proxy = await rig.proxy()
    const w = await open({ wallet, config: { rpcUrl: proxy.url, waitSeconds: 0.2 } })
    await w.lands(approve('USDC', shop, 30n))
    proxy.faults.intercept = ({ method }) => (method.startsWith('eth_sendRaw') ? 'drop' : undefined)
    expect((await w.send(approve('USDC', shop, amount))).status).toBe('unknown')
    await chain.write(shop, 'draw(address,address,uint256)', [usdc, wallet.address, 30n])
    expect((await w.check(approve('USDC', anyone(), 30n))).code).toBe('APPROVAL_PENDING')
  },
)

it('an operator counts as unlimited, and needs a cap', async () => {
  const w = await open({})
  const spender = anyone()
  const action = call(
    'NFT',
    'setApprovalForAll(address,bool)',
    [spender, true],
    [{ kind: 'operator', asset: 'NFT', spender, approved: true }],
  )
  await w.refuses(action, 'invariants', 'NO_ALLOWANCE_CAP')
  await w.anchor({ invariants: { allowances: [{ token: 'NFT', perSpender: 5, aggregate: 5 }] } })
  await w.refuses(action, 'invariants', 'SPENDER_ALLOWANCE_CAP')
})

describe('Permit2', () => {
  const permit = (spender: Address, amount: number, expiry = FAR) =>
    call('Permit2', PERMIT2_APPROVE, ['USDC', spender, amount, expiry])

  it('has both layers capped, and a draw through them booked once', async () => {
    const w = await open({ wallet: (await withPast()).wallet })
    const spender = await rig.chain.newAccount()
    await w.refuses(approve('USDC', 'Permit2', 31n), 'invariants', 'SPENDER_ALLOWANCE_CAP')
    await w.lands(approve('USDC', 'Permit2', 30n))
    await w.refuses(permit(spender.address, 31), 'invariants', 'SPENDER_ALLOWANCE_CAP')
    await w.lands(permit(spender.address, 30))
    await w.refuses(permit(anyone(), 21), 'invariants', 'AGGREGATE_ALLOWANCE_CAP')
    const args = [w.wallet.address, spender.address, 8n, usdc]
    await rig.chain.write(PERMIT2, 'transferFrom(address,address,uint160,address)', args, {
      from: spender.address,
    })
    expect(await used(w, 'USDC')).toBe(8n)
    expect(await listed(w)).toEqual(['permit2 22 USDC', 'token 22 USDC'])
  })

  it('counts an expired allowance as nothing, and as all new when it is revived', async () => {
    const { wallet } = await withPast()
    const spender = anyone()
    await rig.chain.write(PERMIT2, PERMIT2_APPROVE, [usdc, spender, 90n, 1], { from: wallet.address })
    const w = await open({ wallet })
    await w.lands(permit(anyone(), 30))
    await w.refuses(permit(spender, 80), 'invariants', 'SPENDER_ALLOWANCE_CAP')
  })
})

it('revoke takes back one, those over the cap, or all, through the gate', async () => {
  const { wallet, spenders } = await withPast(1n, 40n, 30n, 25n, 2n)
  const from = wallet.address
  await rig.chain.write(PERMIT2, PERMIT2_APPROVE, [usdc, anyone(), 3n, FAR], { from })
  await rig.chain.write(nft, 'setApprovalForAll(address,bool)', [anyone(), true], { from })
  await rig.mint(nft, from, 1n)
  await rig.chain.write(nft, 'approve(address,uint256)', [anyone(), 1n], { from })
  const w = await open({ wallet })
  const statuses = async (selection: object): Promise<string[]> =>
    (await revoke(w.gate, selection)).decisions.map(({ status }) => status)
  expect(await statuses({ token: 'USDC', spender: spenders[0] })).toEqual(['executed'])
  expect(await statuses({ token: 'USDC', overCap: true })).toEqual(['executed', 'executed'])
  expect(await listed(w)).toEqual([
    'operator unlimited',
    'permit2 3 USDC',
    'token 1 NFT',
    'token 2 USDC',
    'token 25 USDC',
  ])
  expect(await statuses({})).toEqual(Array(5).fill('executed'))
  expect(await listed(w)).toEqual([])
  expect(await Promise.all(spenders.map((spender) => rig.chain.allowance(usdc, from, spender)))).toEqual(
    Array(5).fill(0n),
  )
  expect([await used(w, 'USDC'), await used(w, 'NFT')]).toEqual([0n, 0n])
})
