import type { Hex } from 'viem'
import { selectorsOf } from './protocol.ts'

/** Where ERC-1967 proxies, and older ones such as USDC, keep their code and their admin. */
export const PROXY_SLOTS = {
  implementation: '0x360894a13ba1a3210667c828492db98dca3e2076cc3735a920a3ca505d382bbc',
  admin: '0xb53127684a568b3173ae13b9f8a6016e243e63b6e8ee1178d6a717850b5d6103',
  beacon: '0xa3f0ad74e5423aebfd80d3ef4346578335a9a72aeaee59ff6cb3582b35133d50',
  zeppelinosImplementation: '0x7050c9e0f4ca769c69bd3a8ef740bc37934f8e2c036e5a723fd8ee048ed3f8c3',
  zeppelinosAdmin: '0x10d6a54a4754c8869d6886b5f5d7fbfa5b4522237ea5c60d11bc4e7a1ff9390b',
} as const satisfies Record<string, Hex>

/** The getters of a beacon's code, and of an `Ownable`'s owner. */
export const PROXY_GETTERS = selectorsOf({ implementation: 'implementation()', owner: 'owner()' })
