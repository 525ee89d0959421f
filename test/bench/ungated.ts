import { type Address, createWalletClient, erc20Abi, http, publicActions } from 'viem'
import type { TestChain } from '../support/chain.ts'

/** A new wallet that pays with viem alone: simulate, write, wait. */
export async function ungatedPayer(
  chain: TestChain,
  { url, usdc, treasury }: { url: string; usdc: Address; treasury: Address },
  pollingInterval = 10,
): Promise<() => Promise<void>> {
  const { account, address } = await chain.newAccount()
  await chain.write(usdc, 'mint(address,uint256)', [address, 10n ** 9n])
  // viem's default would wait for seconds whenever its first look for the receipt came too early.
  const options = { account, chain: chain.client.chain, transport: http(url), pollingInterval }
  const client = createWalletClient(options).extend(publicActions)
  return async () => {
    const call = {
      address: usdc,
      abi: erc20Abi,
      functionName: 'transfer',
      args: [treasury, 10_000n],
    } as const
    const { request } = await client.simulateContract(call)
    const { status } = await client.waitForTransactionReceipt({ hash: await client.writeContract(request) })
    if (status !== 'success') throw new Error('an ungated transfer reverted')
  }
}
