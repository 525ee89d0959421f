import { type Address, type Hex, maxUint256, parseEther, toHex } from 'viem'
import { beforeAll, describe, expect, it } from 'vitest'
import type { Action, Decision } from '../../../orchestrator/index.ts'
import { type Expect, parseAmount, resolveToken } from '../../../orchestrator/model/index.ts'
import { calldata } from '../../support/chain.ts'
import { longIf } from '../../support/long.ts'
import { deployProtocols, type Protocols } from '../../support/protocols.ts'
import { approve, type TestWorkspace } from '../../support/workspace.ts'
import { call, SOURCES, useRig } from './rig.ts'

const SWAP = 'exactInputSingle((address,address,uint24,address,uint256,uint256,uint160))'
const UNWRAP = 'unwrapWETH9(uint256,address)'
const V2_SELL =
  'swapExactTokensForTokensSupportingFeeOnTransferTokens(uint256,uint256,address[],address,uint256)'
const MINT = 'mint((address,address,uint24,int24,int24,uint256,uint256,uint256,uint256,address,uint256))'
const PERMIT2_APPROVE = 'approve(address,address,uint160,uint48)'
const LOCKDOWN = 'lockdown((address,address)[])'
const NFT_SEND = 'safeTransferFrom(address,address,uint256)'
const MULTI_SEND = 'safeTransferFrom(address,address,uint256,uint256,bytes)'
const BATCH_SEND = 'safeBatchTransferFrom(address,address,uint256[],uint256[],bytes)'
const DELIVER = 'deliver(address,uint256,address[])'
const OPERATOR = 'setApprovalForAll(address,bool)'
const [DEPOSIT, REDEEM] = ['deposit(uint256,address)', 'redeem(uint256,address,address)']

const rig = useRig()
let p: Protocols
beforeAll(async () => {
  p = await deployProtocols(rig.chain)
})

for (const source of SOURCES)
  describe(`honest actions, traced with ${source}`, longIf(source === 'eth_simulateV1'), () => {
    let w: TestWorkspace
    let self: Address
    let friend: Address
    const firstId = BigInt(SOURCES.indexOf(source) * 10)

    beforeAll(async () => {
      friend = rig.chain.newAddress()
      w = await rig.open({
        source,
        tokens: {
          WETH: { address: p.weth, decimals: 18 },
          USDC: { address: p.usdc },
          FEE: { address: p.feeToken, decimals: 18 },
          SHARE: { address: p.vault, underlying: 'USDC' },
          NFT: { address: p.erc721, standard: 'erc721' },
          MULTI: { address: p.erc1155, standard: 'erc1155' },
        },
        addresses: {
          friend,
          other: rig.chain.newAddress(),
          router: p.swapRouter,
          v2: p.v2Router,
          manager: p.positionManager,
        },
        functions: [
          ...['deposit()', 'withdraw(uint256)', 'multicall(bytes[])', SWAP, UNWRAP, V2_SELL, MINT],
          ...[
            DEPOSIT,
            REDEEM,
            PERMIT2_APPROVE,
            LOCKDOWN,
            NFT_SEND,
            MULTI_SEND,
            BATCH_SEND,
            OPERATOR,
            DELIVER,
          ],
        ],
      })
      self = w.wallet.address
      await rig.mint(p.usdc, self, 10_000_000_000n)
      for (const token of [p.weth, p.feeToken])
        await rig.chain.write(token, 'transfer(address,uint256)', [self, parseEther('5')])
    })

    const balances = async (): Promise<bigint[]> =>
      Promise.all(assets().map((asset) => rig.chain.balanceOf(asset, self)))
    const assets = () => ['ETH', p.weth, p.usdc, p.feeToken, p.vault, p.erc721, p.positionManager] as const

    function predicted(effect: Decision['effect'], asset: string): bigint {
      const { names } = w.gate.draft()
      const isAsset = (name: string) => resolveToken(names, name, '') === resolveToken(names, asset, '')
      return effect.reduce((net, line) => {
        if ((line.kind !== 'send' && line.kind !== 'receive') || !isAsset(line.asset)) return net
        return net + parseAmount(names, line.amount ?? '', '') * (line.kind === 'send' ? -1n : 1n)
      }, 0n)
    }

    /** Passes a dry run, lands with that run's effect as its `expect`, and moves just what was predicted. */
    async function proves(action: Action): Promise<Decision['effect']> {
      const dry = await w.check(action)
      expect(dry, dry.reason).toMatchObject({ status: 'allowed', source })
      const before = await balances()
      const { transactions } = await w.lands({ ...action, expect: dry.effect as Expect[] })
      const receipt = await rig.chain.client.getTransactionReceipt({ hash: transactions[0]?.hash as Hex })
      const fee = receipt.gasUsed * receipt.effectiveGasPrice
      const moved = (await balances()).map((after, at) => after - (before[at] ?? 0n) + (at === 0 ? fee : 0n))
      expect(moved).toEqual(assets().map((asset) => predicted(dry.effect, asset)))
      return dry.effect
    }
    const kinds = (effect: Decision['effect']): string[] =>
      effect.map((line) => `${line.kind} ${'asset' in line ? line.asset : ''}`).sort()

    it('wrap and unwrap', async () => {
      expect(await proves({ ...call('WETH', 'deposit()'), value: '1 ETH' })).toEqual([
        { kind: 'send', asset: 'ETH', amount: '1 ETH', to: 'WETH' },
        { kind: 'receive', asset: 'WETH', amount: '1 WETH' },
      ])
      const unwrapped = await proves(call('WETH', 'withdraw(uint256)', ['0.5 WETH']))
      expect(kinds(unwrapped)).toEqual(['receive ETH', 'send WETH'])
    })

    it('Uniswap v3 swaps both ways, from native ETH and into it', async () => {
      const swap = (from: string, to: string, amount: string) =>
        call('router', SWAP, [[from, to, 3000, 'self', amount, 1, 0]])
      await w.lands(approve('USDC', 'router', '200 USDC'))
      await w.lands(approve('WETH', 'router', '0.1 WETH'))
      expect(kinds(await proves(swap('USDC', 'WETH', '100 USDC')))).toEqual([
        'approve USDC',
        'receive WETH',
        'send USDC',
      ])
      expect(kinds(await proves(swap('WETH', 'USDC', '0.1 WETH')))).toEqual([
        'approve WETH',
        'receive USDC',
        'send WETH',
      ])
      const paid = await proves({ ...swap('WETH', 'USDC', '0.1 WETH'), value: '0.1 ETH' })
      expect(kinds(paid)).toEqual(['receive USDC', 'send ETH'])
      const toRouter = [p.usdc, p.weth, 3000, toHex(2, { size: 20 }), 100_000_000n, 1n, 0n]
      const steps = [calldata(SWAP, [toRouter]), calldata(UNWRAP, [1n, self])]
      const intoEther = await proves(call('router', 'multicall(bytes[])', [steps]))
      expect(kinds(intoEther)).toEqual(['approve USDC', 'receive ETH', 'send USDC'])
    })

    it('Uniswap v2 swaps of a fee-on-transfer token', async () => {
      for (const [from, to] of [
        ['FEE', 'WETH'],
        ['WETH', 'FEE'],
      ] as const) {
        await w.lands(approve(from, 'v2', `0.5 ${from}`))
        const effect = await proves(call('v2', V2_SELL, [`0.5 ${from}`, 1, [from, to], 'self', maxUint256]))
        expect(kinds(effect)).toEqual([`approve ${from}`, `receive ${to}`, `send ${from}`])
      }
    })

    it('minting a v3 position', async () => {
      await w.lands(approve('USDC', 'manager', '1000 USDC'))
      await w.lands(approve('WETH', 'manager', '1 WETH'))
      const [a, b] = p.weth < p.usdc ? (['WETH', 'USDC'] as const) : (['USDC', 'WETH'] as const)
      const most = { WETH: '1 WETH', USDC: '1000 USDC' }
      const position = [a, b, 3000, -887_220, 887_220, most[a], most[b], 0, 0, 'self', maxUint256]
      const effect = await proves(
        call(
          'manager',
          MINT,
          [position],
          [
            { kind: 'send', asset: 'WETH', max: most.WETH },
            { kind: 'send', asset: 'USDC', max: most.USDC },
            { kind: 'receive', asset: 'manager', min: 1 },
          ],
        ),
      )
      expect(effect).toContainEqual({
        kind: 'receive',
        asset: 'manager',
        id: expect.any(String),
        amount: '1',
      })
    })

    it('a vault deposit and redeem', async () => {
      await w.lands(approve('USDC', 'SHARE', '50 USDC'))
      expect(await proves(call('SHARE', DEPOSIT, ['50 USDC', 'self']))).toContainEqual({
        kind: 'receive',
        asset: 'SHARE',
        amount: '50 SHARE',
      })
      await w.refuses(call('SHARE', REDEEM, ['50 SHARE', 'friend', 'self']), 'effect', 'EFFECT_MISMATCH')
      expect(kinds(await proves(call('SHARE', REDEEM, ['50 SHARE', 'self', 'self'])))).toEqual([
        'receive USDC',
        'send SHARE',
      ])
    })

    it('Permit2 approve and lockdown', async () => {
      const signature = 'allowance(address,address,address) returns (uint160)'
      const standing = () => rig.chain.read(p.permit2, signature, [self, p.usdc, friend])
      const line = { kind: 'approve', asset: 'USDC', spender: 'friend', via: 'permit2' }
      expect(await proves(call('Permit2', PERMIT2_APPROVE, ['USDC', 'friend', '7 USDC', 2 ** 40]))).toEqual([
        { ...line, amount: '7 USDC' },
      ])
      expect(await standing()).toBe(7_000_000n)
      expect(await proves(call('Permit2', LOCKDOWN, [[['USDC', 'friend']]]))).toEqual([
        { ...line, amount: '0 USDC' },
      ])
      expect(await standing()).toBe(0n)
    })

    it('an ERC-721 approval, transfer and operator', async () => {
      const id = String(firstId + 1n)
      await rig.mint(p.erc721, self, BigInt(id))
      expect(await proves(approve('NFT', 'router', id))).toEqual([
        { kind: 'approve', asset: 'NFT', id, spender: 'router', amount: '1 NFT' },
      ])
      expect(await proves(call('NFT', NFT_SEND, ['self', 'friend', id]))).toContainEqual({
        kind: 'send',
        asset: 'NFT',
        id,
        amount: '1 NFT',
        to: 'friend',
      })
      expect(await rig.chain.read(p.erc721, 'ownerOf(uint256) returns (address)', [id])).toBe(friend)
      for (const approved of [true, false]) {
        const declared: Expect[] = [{ kind: 'operator', asset: 'NFT', spender: 'friend', approved }]
        expect(await proves(call('NFT', OPERATOR, ['friend', approved], declared))).toEqual(declared)
      }
    })

    it('two NFTs to two recipients in one call', async () => {
      const spender = await rig.chain.deploy('NftCourier')
      for (const id of [2n, 3n]) await rig.mint(p.erc721, self, firstId + id)
      await w.lands(
        call('NFT', OPERATOR, [spender, true], [{ kind: 'operator', asset: 'NFT', spender, approved: true }]),
      )
      const action = call(
        spender,
        DELIVER,
        ['NFT', firstId + 2n, ['friend', 'other']],
        [{ kind: 'send', asset: 'NFT', max: 2 }],
      )
      expect(await proves(action)).toMatchObject([{ to: 'friend' }, { to: 'other' }])
    })

    it('ERC-1155 transfers, single and batch', async () => {
      for (const id of [1n, 2n])
        await rig.chain.write(p.erc1155, 'mint(address,uint256,uint256)', [self, id, 10n])
      const line = { kind: 'send', asset: 'MULTI', to: 'friend' }
      expect(await proves(call('MULTI', MULTI_SEND, ['self', 'friend', 1, 3, '0x']))).toEqual([
        { ...line, id: '1', amount: '3 MULTI' },
      ])
      expect(await proves(call('MULTI', BATCH_SEND, ['self', 'friend', [1, 2], [4, 5], '0x']))).toEqual([
        { ...line, id: '1', amount: '4 MULTI' },
        { ...line, id: '2', amount: '5 MULTI' },
      ])
      const held = (id: bigint) =>
        rig.chain.read(p.erc1155, 'balanceOf(address,uint256) returns (uint256)', [self, id])
      expect([await held(1n), await held(2n)]).toEqual([3n, 5n])
    })
  })
