import type { Address, Hex } from 'viem'

/** KeeperHub's MCP endpoint. */
export const KEEPERHUB_URL = 'https://app.keeperhub.com/mcp'

/** The gas station that relayers call, as others have recorded it on Base Sepolia and Sepolia. */
export const SPONSOR_STATION: Address = '0x5af5194b4b0909eb978e3cf1e25333852277f07d'

/** The EIP-7702 delegate that the first sponsored send installs in the wallet, for good. */
export const SPONSOR_DELEGATE: Address = '0x955d84139e7621bc571b117d8eb5d28a4a222c6f'

/** The slot of the wallet's own storage that counts its sponsored sends. */
export const SPONSOR_NONCE_SLOT: Hex = '0x34d5be385818fa5c8c4e7f9d5a028251d28ebab8aaf203a072d1dde2d49a1100'

/** The native value an organisation may send per UTC day, over all chains, until it raises the cap. */
export const DEFAULT_DAILY_CAP_WEI: bigint = 20_000_000_000_000_000n

/** The most that one transfer or approval of a listed stablecoin may be worth. */
export const STABLECOIN_LIMIT_USD = 100
