import { registerExactEvmScheme } from '@x402/evm/exact/client'
import { UptoEvmScheme } from '@x402/evm/upto/client'
import { wrapFetchWithPayment, x402Client } from '@x402/fetch'
import type { LocalAccount } from 'viem'
import { afterAll, vi } from 'vitest'
import { createRpc } from '../../../orchestrator/chain/index.ts'
import { type Interlock, interlockAccount } from '../../../orchestrator/index.ts'
import { approvalRequest, approve, signApproval } from '../../../orchestrator/owner/index.ts'
import { placeBaseContracts } from '../../../sandbox/base-contracts.ts'
import { createCheats } from '../../../sandbox/cheats.ts'
import { startPaidApi } from '../../../sandbox/paid-api/server.ts'
import { API, devPolicy, USDC } from '../../../sandbox/world.ts'
import { useChain } from '../../support/workspace.ts'
import { closeServed, setUpServed } from './support.ts'

/** The official client, with the gate as its signer. */
export function stockFetch(interlock: Interlock): (url: string) => Promise<Response> {
  const signer = interlockAccount(interlock)
  const client = registerExactEvmScheme(new x402Client(), { signer }).register(
    'eip155:*',
    new UptoEvmScheme(signer),
  )
  return wrapFetchWithPayment(fetch, client)
}

/** One test file's chain and sample API, and a way to set up a wallet that may pay it. */
export async function useX402() {
  const chain = await useChain()
  const cheats = createCheats(createRpc({ urls: [chain.url] }))
  await placeBaseContracts(cheats, 84532)
  const api = await startPaidApi({ cheats, chainId: 84532, payTo: API })
  const person = await chain.newAccount()
  afterAll(async () => {
    await closeServed()
    api.close()
    cheats.rpc.close()
  })

  async function setUp(rule: object = {}, max = '1 USDC', config = {}) {
    const { policy } = devPolicy() as { policy: { rules: { name: string }[] } }
    const rules = policy.rules.map((one) => (one.name === 'x402' ? { ...one, ...rule } : one))
    const wallet = await chain.newAccount()
    const signTypedData = vi.fn(wallet.account.signTypedData)
    const w = await setUpServed(chain, {
      wallet,
      options: { account: { ...wallet.account, signTypedData } as LocalAccount },
      config,
      policy: { ...policy, rules, agents: { shopper: { rules: ['x402'] } } },
      invariants: {
        actions: [{ max: 100, window: '1h' }],
        allowances: [{ token: 'USDC', perSpender: '3 USDC', aggregate: '3 USDC' }],
        outflows: [
          { asset: 'USDC', max: '5 USDC', window: '24h' },
          { asset: 'USDC', max, window: '24h', rule: 'x402', perRecipient: true },
        ],
      },
    })
    await chain.write(USDC, 'mint(address,uint256)', [w.wallet.address, 1_000_000n])
    const spent = async () => 1_000_000n - (await chain.balanceOf(USDC, w.wallet.address))
    const heldIds = async () => (await w.status()).open.map(({ id }) => id)
    const agree = async (id = '') =>
      approve(w.gate, id, await signApproval(person.account, (await approvalRequest(w.gate, id)).request))
    const charged = async () =>
      (await w.status()).budgets.filter(({ kind }) => kind === 'outflow').map(({ used }) => used)
    return { w, spent, charged, heldIds, agree, signTypedData }
  }

  return { chain, api, person, setUp }
}
