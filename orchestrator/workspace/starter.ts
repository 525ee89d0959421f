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

/** Who may be paid besides the wallet itself, and how much of each asset may leave in a day. */
export type StarterChoices = { payee?: string; daily?: Record<string, string> }

/** Rules that work as they are. With no choices, nothing can reach another address: the wallet may pay itself, and revoke. */
export function starterPolicy(
  chainId: number,
  tokens: Record<string, ListedToken>,
  { payee, daily = {} }: StarterChoices = {},
): PolicyFiles {
  const recipients = payee ? ['payee', 'self'] : ['self']
  const assets = ['ETH', ...Object.keys(tokens)]
  const amount = (asset: string, times: number): string =>
    daily[asset] ?? `${(asset === 'USDC' ? 10 : 0.001) * times} ${asset}`
  const payments = Object.keys(tokens).map((token) => ({
    name: `pay-${token.toLowerCase()}`,
    to: [token],
    function: 'transfer(address to, uint256 amount)',
    args: { to: { in: recipients }, amount: { max: amount(token, 1) } },
  }))
  const description = 'To pay someone, name them under "addresses" and add that name beside "self".'
  return {
    policy: {
      version: 1,
      chainId,
      tokens,
      addresses: payee ? { payee } : {},
      rules: [
        { name: 'pay-eth', description, to: recipients, maxValue: amount('ETH', 1) },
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
