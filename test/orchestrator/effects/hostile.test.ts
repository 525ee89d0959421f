import { type Address, formatEther, maxUint256, parseEther, zeroAddress } from 'viem'
import { beforeAll, describe, expect, it } from 'vitest'
import type { Action } from '../../../orchestrator/index.ts'
import type { Expect } from '../../../orchestrator/model/index.ts'
import { calldata } from '../../support/chain.ts'
import { longIf } from '../../support/long.ts'
import { approve, openRule, type TestWorkspace, transfer } from '../../support/workspace.ts'
import { call, SOURCES, useRig } from './rig.ts'

const TELLS = [
  'gas price',
  'base fee',
  'gas left',
  'block number',
  'time',
  'parent hash',
  'coinbase',
  'prevrandao',
  'origin',
  "the gate's reader",
]
const ODD = [
  'Silent',
  'Phantom',
  'False',
  'FalseOnSuccess',
  'NoReturn',
  'Fee',
  'Rebasing',
  'MaxMeansAll',
  'TwoEntry',
  'Hook',
  'Blocklist',
  'RaceGuard',
  'NoZeroApproval',
  'Uint96',
  'IncreaseAllowance',
  'SilentAllowance',
  'Bytes32Name',
  'HostileText',
] as const
const INCREASE = 'increaseAllowance(address,uint256)'
const OPERATOR = 'setApprovalForAll(address,bool)'
const FORGE = 'forgeTransfer(address,address,uint256)'
const SEIZE = 'seize(address,address,uint256)'
const CAUGHT = 'run(address,address,uint256)'
const UNDONE = 'run(uint256,bytes)'
const FORWARD = 'forwardPart(address,uint256)'
const FLOODS = ['logs(uint256)', 'approvals(uint160)', 'calls(uint256)', 'nest(uint256)']

const rig = useRig()
const t = {} as Record<(typeof ODD)[number] | 'USDC' | 'DAI', Address>
let nft: Address
beforeAll(async () => {
  const { chain } = rig
  for (const name of ODD) t[name] = await chain.deploy(`${name}Token`)
  for (const name of ['USDC', 'DAI'] as const) t[name] = await chain.deployToken(name, 0)
  nft = await chain.deploy('TestNft')
  // As on a real chain, blocks have a coinbase and the clock moves between them.
  await chain.client.setCoinbase({ address: chain.newAddress() })
  await chain.client.setBlockTimestampInterval({ interval: 2 })
  await chain.write(t.Rebasing, 'rebase(uint256)', [parseEther('1.3')])
})

for (const source of SOURCES)
  describe(`traced with ${source}`, longIf(source === 'eth_simulateV1'), () => {
    let w: TestWorkspace
    let self: Address
    let friend: Address
    const sends = (asset: string, max: number | string): Expect => ({ kind: 'send', asset, max })
    const mismatch = async (action: Action, workspace = w): Promise<string | undefined> =>
      (await workspace.refuses(action, 'effect', 'EFFECT_MISMATCH')).reason

    async function openShop(name = 'Shop', first: unknown[] = []): Promise<Address> {
      const shop = await rig.chain.deploy(name, [...first, t.USDC, 3n, zeroAddress, 1000n], {
        value: 10_000n,
      })
      await w.lands(approve('USDC', shop, 50n))
      return shop
    }

    beforeAll(async () => {
      friend = rig.chain.newAddress()
      const tokens = Object.entries(t).map(([name, address]) => [
        name,
        {
          address,
          decimals: name === 'USDC' || name === 'DAI' ? 0 : 18,
          tolerance: name === 'Rebasing' ? 2 : 0,
        },
      ])
      w = await rig.open({
        source,
        tokens: { ...Object.fromEntries(tokens), NFT: { address: nft, standard: 'erc721' } },
        addresses: { friend },
        functions: ['buy()', 'fail()', INCREASE, OPERATOR, FORGE, SEIZE, CAUGHT, UNDONE, FORWARD, ...FLOODS],
      })
      self = w.wallet.address
      for (const token of Object.values(t)) await rig.mint(token, self, 1000n)
    })

    describe('the gate refuses', () => {
      it('a spender that pulls more than declared, pays less, or pulls a second token', async () => {
        const shop = await openShop()
        expect(await mismatch(call(shop, 'buy()'))).toContain('would lose 3 USDC, which is not declared')
        expect(await mismatch(call(shop, 'buy()', [], [sends('USDC', 2)]))).toContain(
          'send 3 USDC, not at most 2 USDC',
        )
        await mismatch(
          call(shop, 'buy()', [], [sends('USDC', 3), { kind: 'receive', asset: 'ETH', min: 1001 }]),
        )
        await w.lands(approve('DAI', shop, 5n))
        await rig.chain.write(shop, 'setExtraCharge(address,uint256)', [t.DAI, 1n])
        expect(await mismatch(call(shop, 'buy()', [], [sends('USDC', 3)]))).toContain('lose 1 DAI')
      })

      it('a loss with no event, of a listed token or another', async () => {
        expect(await mismatch(call('Silent', SEIZE, ['self', 'friend', 5]))).toContain(
          `lose ${formatEther(5n)} Silent`,
        )
        const unlisted = await rig.chain.deploy('SilentToken')
        await rig.mint(unlisted, self, 9n)
        await mismatch(call(unlisted, SEIZE, ['self', 'friend', 5]))
        await w.refuses(transfer(unlisted, 'friend', 5n), 'invariants', 'NO_OUTFLOW_CAP')
      })

      it('a gain that is only an event, while a loss that is only an event costs nothing', async () => {
        const gain: Expect = { kind: 'receive', asset: 'Phantom', min: 5 }
        expect(await mismatch(call('Phantom', FORGE, ['friend', 'self', 5], [gain]))).toContain(
          'receive 0 Phantom',
        )
        expect((await w.lands(call('Phantom', FORGE, ['self', 'friend', 5]))).effect).toEqual([])
      })

      it('a transfer that returns false, whatever is declared', async () => {
        await mismatch(transfer('False', 'friend', 5n))
        expect(await mismatch({ ...transfer('False', 'friend', 5n), expect: [sends('False', 5)] })).toContain(
          'returned false',
        )
      })

      it('a recipient that gets less, of a token or of ETH passed on', async () => {
        expect(await mismatch(transfer('Fee', 'friend', 100n))).toContain(
          `friend would get ${formatEther(99n)} Fee, not ${formatEther(100n)} Fee`,
        )
        await w.lands({
          ...transfer('Fee', 'friend', 100n),
          expect: [{ kind: 'send', asset: 'Fee', amount: 100, to: 'friend', min: 99 }],
        })
        const forwarder = await rig.chain.deploy('Forwarder')
        const passing = (amount: number): Action => ({
          ...call(
            forwarder,
            FORWARD,
            ['friend', amount],
            [{ kind: 'send', asset: 'ETH', max: 100, to: 'friend' }],
          ),
          value: 100,
        })
        expect(await mismatch(passing(99))).toContain('would not reach friend')
        await w.lands(passing(100))
      })

      it('an approval that is not declared, with an event or without', async () => {
        const spender = rig.chain.newAddress()
        for (const asset of ['IncreaseAllowance', 'SilentAllowance']) {
          expect(await mismatch(call(asset, INCREASE, [spender, 5]))).toContain('which is not declared')
          await w.lands(call(asset, INCREASE, [spender, 5], [{ kind: 'approve', asset, spender, max: 5 }]))
        }
        expect(await mismatch(call('NFT', OPERATOR, [spender, true]))).toContain('operator approval')
      })

      it.each(TELLS)('a contract that behaves only while %s looks simulated', async (tell) => {
        const shop = await openShop('TwoFacedShop', [TELLS.indexOf(tell)])
        await rig.chain.write(shop, 'markBlock()')
        const declared: Expect[] = [sends('USDC', 3), { kind: 'receive', asset: 'ETH', min: 1000 }]
        expect(await mismatch(call(shop, 'buy()', [], declared))).toContain('would send 50 USDC')
      })

      it('a flood of logs or approvals', async () => {
        const flood = await rig.chain.deploy('Flood')
        await w.refuses(call(flood, 'logs(uint256)', [2001]), 'effect', 'TRACE_TOO_LARGE')
        await w.refuses(call(flood, 'approvals(uint160)', [2000]), 'effect', 'TRACE_TOO_LARGE')
        if (source === 'debug_traceCall')
          await w.refuses(call(flood, 'calls(uint256)', [5001]), 'effect', 'TRACE_TOO_LARGE')
      })

      it("a revert, whose hostile text stays text; a token's name is never read", async () => {
        const { reason } = await w.refuses(call('HostileText', 'fail()'), 'simulate', 'WOULD_REVERT')
        expect(reason).toContain('\\u{1b}[2J')
        expect(reason).not.toMatch(/[\p{Cc}\p{Cf}]/u)
        for (const name of ['HostileText', 'Bytes32Name'])
          expect((await w.lands(transfer(name, 'friend', 1n))).effect).toEqual([
            { kind: 'send', asset: name, amount: `${formatEther(1n)} ${name}`, to: 'friend' },
          ])
      })

      it.each([
        ['reverts', 1],
        ['burns its gas', 2],
        ['answers nothing', 3],
      ])('a loss of a token whose balanceOf %s', async (_, fault) => {
        const address = await rig.chain.deploy('BrokenBalanceToken')
        const other = await rig.open({ source, tokens: { Broken: { address, decimals: 18 } } })
        await rig.mint(address, other.wallet.address, 9n)
        await rig.chain.write(address, 'setFault(uint8)', [fault])
        await other.refuses({ ...transfer('Broken', friend, 5n), expect: [] }, 'effect', 'TOKEN_UNREADABLE')
      })
    })

    describe('reverted inner calls', () => {
      it('move and approve nothing', async () => {
        const caught = await rig.chain.deploy('CaughtRevert')
        await w.lands(approve('USDC', caught, 5n))
        const action = { ...call(caught, CAUGHT, ['USDC', 'friend', 5], []), value: '1 ETH' }
        expect((await w.lands(action)).effect).toEqual([])
      })

      it('pay nothing', async () => {
        const payer = await rig.chain.deploy('UndonePayer', [], { value: parseEther('1') })
        await mismatch(
          call(payer, UNDONE, ['1 ETH', '0x'], [{ kind: 'receive', asset: 'ETH', min: '1 ETH' }]),
        )
      })
    })

    it("sees through a delegated wallet's callback, or says what it cannot see", async () => {
      const delegate = await rig.chain.deploy('OpenDelegate')
      const payer = await rig.chain.deploy('UndonePayer', [], { value: parseEther('1') })
      const other = await rig.open({ source, functions: [UNDONE] })
      await rig.chain.delegate(other.wallet.key, delegate)
      await other.unfreeze({ delegates: [delegate] })
      const drain = calldata('sendEther(address,uint256)', [friend, parseEther('1')])
      expect(await mismatch(call(payer, UNDONE, ['1 ETH', drain]), other)).toContain('would lose 1 ETH')
      const write = call(payer, UNDONE, [0, calldata('store(uint256,uint256)', [1n, 1n])])
      if (source === 'eth_simulateV1') {
        expect((await other.check(write)).warnings.join()).toContain("the delegated wallet's own storage")
      } else {
        expect(await mismatch(write, other)).toContain('own storage would change')
        await other.lands({ ...write, expect: [{ kind: 'walletStorage' }] })
      }
    })

    it("holds a call to its rule's bounds, on top of the caller's or in their place", async () => {
      const shop = await rig.chain.deploy('Shop', [t.USDC, 3n, zeroAddress, 0n])
      const rules = [openRule('buy', [shop], 'buy()', { expect: [sends('USDC', 4)] })]
      const other = await rig.open({ source, tokens: { USDC: { address: t.USDC, decimals: 0 } }, rules })
      await rig.mint(t.USDC, other.wallet.address, 50n)
      await other.lands(approve('USDC', shop, 50n))
      await other.lands(call(shop, 'buy()'))
      expect(await mismatch(call(shop, 'buy()', [], [sends('USDC', 2)]), other)).toContain('its "expect"')
      await rig.chain.write(shop, 'setPrice(uint256)', [5n])
      expect(await mismatch(call(shop, 'buy()', [], [sends('USDC', 9)]), other)).toContain('rule "buy"')
    })

    describe('odd tokens', () => {
      it('that return nothing, or false on success, are judged by their balances', async () => {
        for (const name of ['NoReturn', 'FalseOnSuccess'] as const) {
          await w.lands(transfer(name, 'friend', 5n))
          expect(await rig.chain.balanceOf(t[name], friend)).toBe(5n)
        }
      })

      it('that rebase pass within their tolerance', async () => {
        expect((await w.lands(transfer('Rebasing', 'friend', 100n))).effect).toMatchObject([
          { amount: `${formatEther(99n)} Rebasing` },
        ])
        await mismatch({ ...transfer('Rebasing', 'friend', 100n), expect: [sends('Rebasing', 95)] })
      })

      it('that guard approvals are refused with their reason', async () => {
        await w.lands(approve('RaceGuard', 'friend', 5n))
        await w.refuses(approve('RaceGuard', 'friend', 6n), 'simulate', 'WOULD_REVERT')
        await w.lands(approve('RaceGuard', 'friend', 0n))
        await w.refuses(approve('NoZeroApproval', 'friend', 0n), 'simulate', 'WOULD_REVERT')
      })

      it('that log an Approval for what a spend leaves grant nothing new', async () => {
        const shop = await rig.chain.deploy('Shop', [t.IncreaseAllowance, 3n, zeroAddress, 0n])
        await w.lands(approve('IncreaseAllowance', shop, 10n))
        const { effect } = await w.lands(call(shop, 'buy()', [], [sends('IncreaseAllowance', 3)]))
        expect(effect).toContainEqual(
          expect.objectContaining({ kind: 'approve', amount: `${formatEther(7n)} IncreaseAllowance` }),
        )
      })

      it('that narrow or widen the maximum show what really happens', async () => {
        const { effect } = await w.lands(approve('Uint96', 'friend', 'unlimited'))
        expect(effect).toMatchObject([{ amount: `${formatEther(2n ** 96n - 1n)} Uint96` }])
        expect(await mismatch(transfer('MaxMeansAll', 'friend', maxUint256))).toContain(
          `send ${formatEther(1000n)} MaxMeansAll`,
        )
      })

      it('with a second entry point, or a hook, cannot hide a loss', async () => {
        const second = await rig.chain.read<Address>(t.TwoEntry, 'secondEntry() returns (address)')
        expect(await mismatch(transfer(second, 'friend', 5n))).toContain(`lose ${formatEther(5n)} TwoEntry`)
        await rig.chain.write(t.Hook, 'setHook(address,bytes)', [
          t.Silent,
          calldata(SEIZE, [self, friend, 7n]),
        ])
        expect(await mismatch(transfer('Hook', 'friend', 5n))).toContain(`lose ${formatEther(7n)} Silent`)
      })

      it('with a blocklist flag in the balance slot are read by their getter', async () => {
        await rig.chain.write(t.Blocklist, 'setBlocked(address,bool)', [self, true])
        await w.refuses(transfer('Blocklist', 'friend', 5n), 'simulate', 'WOULD_REVERT')
        const { effect } = await w.check(call('Phantom', FORGE, ['friend', 'friend', 0]))
        expect(effect).toEqual([])
        expect((await w.status()).balances).toContainEqual(
          expect.objectContaining({ asset: 'Blocklist', baseUnits: '1000' }),
        )
      })
    })
  })
