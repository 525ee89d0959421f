import { type Address, encodeDeployData, type Hex, pad, toHex } from 'viem'
import { z } from 'zod'
import { sandboxUsdcAbi, sandboxUsdcBytecode, sandboxWethDeployedBytecode } from '../generated/contracts.ts'
import { lowerAddress, wireBytes } from '../orchestrator/base/index.ts'
import { PERMIT2 } from '../orchestrator/model/index.ts'
import { KNOWN_TOKENS, SEPOLIA_USDC } from '../orchestrator/workspace/index.ts'
import type { Cheats } from './cheats.ts'
import { readPublishedCode } from './published-code.ts'

/** WETH on Base and Base Sepolia. */
export const WETH: Address = '0x4200000000000000000000000000000000000006'
const MULTICALL3: Address = '0xca11bde05977b3631167028862be2a173976ca11'
const BASE = 8453
/** The chain for which Permit2's published code has its signing domain built in, with another address. */
const PERMIT2_BUILT_FOR = pad(toHex(31337)).slice(2)

/** USDC's address on Base, or for any other chain its address on Base Sepolia. */
export function usdcOn(chainId: number): Address {
  return lowerAddress((KNOWN_TOKENS[chainId]?.USDC ?? SEPOLIA_USDC).address)
}

/** Puts USDC, WETH, Permit2 and Multicall3 where Base has them. It takes no transaction. */
export async function placeBaseContracts({ rpc }: Cheats, chainId: number): Promise<void> {
  const { permit2, multicall3 } = readPublishedCode()
  const construct = (data: Hex): Promise<Hex> => rpc.request('eth_call', [{ data }, 'latest'], wireBytes)
  const name = chainId === BASE ? 'USD Coin' : 'USDC'
  const usdc = encodeDeployData({ abi: sandboxUsdcAbi, bytecode: sandboxUsdcBytecode, args: [name] })
  const codes = {
    [usdcOn(chainId)]: await construct(usdc),
    [WETH]: sandboxWethDeployedBytecode,
    // Told that it was built for no chain, it works its domain out on every one.
    [PERMIT2]: permit2.replace(PERMIT2_BUILT_FOR, '0'.repeat(64)),
    [MULTICALL3]: await construct(multicall3),
  }
  for (const placing of Object.entries(codes)) await rpc.request('anvil_setCode', placing, z.unknown())
}
