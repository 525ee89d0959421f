import { type AbiFunction, type Address, encodeFunctionData, type Hex, parseAbiItem, toHex } from 'viem'
import { z } from 'zod'
import { wireAddress, wireBytes, wireQuantity } from '../orchestrator/base/index.ts'
import type { Rpc } from '../orchestrator/chain/index.ts'
import { InterlockError } from '../orchestrator/model/index.ts'

const receiptSchema = z.object({ status: wireQuantity, contractAddress: wireAddress.nullish() })

/** Acts on an anvil around the gate, with methods that no real node has. */
export type Cheats = {
  rpc: Rpc
  setBalance(address: Address, wei: bigint): Promise<void>
  /** Calls a function as any account, which needs ETH but no key. Throws if it reverts. */
  callAs(from: Address, to: Address, signature: string, args: readonly unknown[], wei?: bigint): Promise<void>
  /** Deploys creation code as any account. */
  deployAs(from: Address, data: Hex): Promise<Address>
  /** The balance of a token, or of ETH. */
  balanceOf(holder: Address, token?: Address): Promise<bigint>
}

/** `rpc` must lead to an anvil. */
export function createCheats(rpc: Rpc): Cheats {
  async function sendAs(request: { from: Address; to?: Address; data: Hex; value?: Hex }) {
    await rpc.request('anvil_impersonateAccount', [request.from], z.unknown())
    const receipt = await rpc
      .request('eth_sendTransactionSync', [request], receiptSchema, { retry: false })
      .finally(() => rpc.request('anvil_stopImpersonatingAccount', [request.from], z.unknown()))
    if (receipt.status !== 1n) throw new InterlockError('REVERTED', `a call from ${request.from} reverted`)
    return receipt
  }
  return {
    rpc,
    setBalance: async (address, wei) =>
      void (await rpc.request('anvil_setBalance', [address, toHex(wei)], z.unknown())),
    callAs: async (from, to, signature, args, wei = 0n) =>
      void (await sendAs({ from, to, data: encode(signature, args), value: toHex(wei) })),
    deployAs: async (from, data) => (await sendAs({ from, data })).contractAddress as Address,
    async balanceOf(holder, token) {
      if (!token) return rpc.request('eth_getBalance', [holder, 'latest'], wireQuantity)
      const call = { to: token, data: encode('balanceOf(address)', [holder]) }
      return BigInt((await rpc.request('eth_call', [call, 'latest'], wireBytes)).slice(0, 66))
    },
  }
}

function encode(signature: string, args: readonly unknown[]): Hex {
  const declaration: string = `function ${signature}`
  return encodeFunctionData({ abi: [parseAbiItem(declaration) as AbiFunction], args })
}
