import type { Address } from 'viem'
import { beforeAll, expect, test } from 'vitest'
import { runCli } from '../../support/cli.ts'
import { setUpWorkspace, type TestWorkspace, useChain } from '../../support/workspace.ts'

/** Answers 0 to any call with an argument, and reverts on the rest, such as `decimals()`. */
const NO_DECIMALS = '0x36600414600b5760205ff35b5f5ffd'
/** Answers 8 to any call with no argument, like a price feed, and reverts on the rest. */
const ONLY_DECIMALS = '0x36600414600a575f5ffd5b60085f5260205ff3'

const chain = await useChain()
let w: TestWorkspace
let at: Record<'six' | 'other' | 'vault' | 'nft' | 'multi' | 'bare' | 'feed' | 'nothing', Address>

beforeAll(async () => {
  w = await setUpWorkspace(chain)
  const six = await chain.deployToken('A', 6)
  at = {
    six,
    other: await chain.deployToken('B', 18),
    vault: await chain.deploy('TestVault', [six]),
    nft: await chain.deploy('TestNft'),
    multi: await chain.deploy('TestMultiToken'),
    bare: chain.newAddress(),
    feed: chain.newAddress(),
    nothing: chain.newAddress(),
  }
  await chain.client.setCode({ address: at.bare, bytecode: NO_DECIMALS })
  await chain.client.setCode({ address: at.feed, bytecode: ONLY_DECIMALS })
  await chain.client.mine({ blocks: 1 })
})

const cli = (...args: string[]) =>
  runCli(args, { dir: w.dir, env: { ...w.env, INTERLOCK_OWNER_KEY: w.owner.key } })

test.each([[[]], [['--print']]])(
  'policy anchor %j refuses wrong decimals, and names the right ones',
  async (flags) => {
    w.write({ policy: { tokens: { A: { address: at.six, decimals: 18 } }, rules: [] } })
    const nonce = await chain.nonce(w.owner.address)
    const { code, stdout, stderr } = await cli('policy', 'anchor', ...flags)
    expect(stderr).toMatch(/tokens\.A\.decimals: A has 6 decimals on chain, but 18.*Set "decimals" to 6/s)
    expect([code, stdout, await chain.nonce(w.owner.address)]).toEqual([2, '', nonce])
  },
)

test.each<[string, keyof typeof at, object, string]>([
  ['too few decimals', 'six', { decimals: 0 }, 'decimals'],
  ['an address with no code', 'nothing', { decimals: 6 }, 'address'],
  ['an NFT with no code', 'nothing', { standard: 'erc721' }, 'address'],
  ['a contract that holds no balances', 'feed', { decimals: 8 }, 'address'],
  ['decimals that nothing confirms', 'bare', { decimals: 18 }, 'decimals'],
  ['an ERC-20 as an NFT', 'six', { standard: 'erc721' }, 'standard'],
  ['an ERC-20 as an ERC-1155', 'six', { standard: 'erc1155' }, 'standard'],
  ['an NFT as an ERC-20', 'nft', { decimals: 0 }, 'standard'],
  ['an ERC-1155 as an ERC-721', 'multi', { standard: 'erc721' }, 'standard'],
  ['an NFT with decimals', 'nft', { standard: 'erc721', decimals: 18 }, 'decimals'],
  ["another token as a vault's", 'vault', { decimals: 6, underlying: 'B' }, 'underlying'],
])('anchoring refuses %s', async (_, which, token, field) => {
  const tokens = { B: { address: at.other, decimals: 18 }, A: { address: at[which], ...token } }
  await expect(w.anchor({ policy: { tokens, rules: [] } })).rejects.toThrow(`tokens.A.${field}:`)
})

test('honest tokens of every kind are anchored, one with no decimals() in base units', async () => {
  const tokens = {
    A: { address: at.six, decimals: 6 },
    SHARE: { address: at.vault, decimals: 6, underlying: 'A' },
    NFT: { address: at.nft, standard: 'erc721' },
    MULTI: { address: at.multi, standard: 'erc1155' },
    BARE: { address: at.bare, decimals: 0 },
  }
  w.write({ policy: { tokens, rules: [] } })
  expect(await cli('policy', 'anchor')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('is in force'),
  })
})
