import type { Address } from 'viem'

/** A token as `policy.json` lists it. */
export type ListedToken = { address: Address; decimals: number }

/** The content of the two policy files, less `$schema`. */
export type PolicyFiles = { policy: object; invariants: object }

/** Base Sepolia's chain id. */
export const BASE_SEPOLIA = 84532

const WETH: ListedToken = { address: '0x4200000000000000000000000000000000000006', decimals: 18 }

/** USDC on Base Sepolia. */
export const SEPOLIA_USDC: ListedToken = {
  address: '0x036CbD53842c5426634e7929541eC2318f3dCF7e',
  decimals: 6,
}

/** The tokens that Interlock knows, by chain id. */
export const KNOWN_TOKENS: Record<number, Record<string, ListedToken>> = {
  8453: { USDC: { address: '0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913', decimals: 6 }, WETH },
  [BASE_SEPOLIA]: { USDC: SEPOLIA_USDC, WETH },
}

/** Rules that work as they are and let nothing reach another address: the wallet may pay itself, and revoke. */
export function starterPolicy(chainId: number, tokens: Record<string, ListedToken>): PolicyFiles {
  const assets = ['ETH', ...Object.keys(tokens)]
  const amount = (asset: string, times: number): string =>
    `${(asset === 'USDC' ? 10 : 0.001) * times} ${asset}`
  const payments = Object.keys(tokens).map((token) => ({
    name: `pay-${token.toLowerCase()}`,
    to: [token],
    function: 'transfer(address to, uint256 amount)',
    args: { to: { in: ['self'] }, amount: { max: amount(token, 1) } },
  }))
  const description = 'To pay someone, name them under "addresses" and add that name beside "self".'
  return {
    policy: {
      version: 1,
      chainId,
      tokens,
      addresses: {},
      rules: [
        { name: 'pay-eth', description, to: ['self'], maxValue: amount('ETH', 1) },
        ...payments,
        { name: 'revoke', revokes: true },
      ],
    },
    invariants: {
      version: 1,
      allowances: [],
      outflows: assets.map((asset) => ({ asset, max: amount(asset, 5), window: '24h' })),
    },
  }
}
