import type { IncomingMessage } from 'node:http'
import { x402Facilitator } from '@x402/core/facilitator'
import { type FacilitatorClient, x402HTTPResourceServer, x402ResourceServer } from '@x402/core/server'
import { toFacilitatorEvmSigner } from '@x402/evm'
import { registerExactEvmScheme } from '@x402/evm/exact/facilitator'
import { ExactEvmScheme } from '@x402/evm/exact/server'
import { UptoEvmScheme as UptoFacilitator } from '@x402/evm/upto/facilitator'
import { UptoEvmScheme } from '@x402/evm/upto/server'
import { EVM_NETWORK_CHAIN_ID_MAP } from '@x402/evm/v1'
import { type Address, createWalletClient, custom, defineChain, parseEther, publicActions } from 'viem'
import { nonceManager, privateKeyToAccount } from 'viem/accounts'
import { z } from 'zod'
import { sandboxX402DeployedBytecode } from '../../generated/contracts.ts'
import { X402_SPENDERS } from '../../orchestrator/model/index.ts'
import type { Cheats } from '../cheats.ts'
import { newKey } from '../govern.ts'

const PRICE = '$0.01'
/** What the `upto` route takes of that, in base units. */
const METERED = '4000'
const GOODS = { forecast: 'sunny' }

/** An HTTP answer. */
export type Reply = { status: number; headers: Record<string, string>; body?: unknown }

/** The chain that is paid on, and who is paid. */
export type ShopOptions = { cheats: Cheats; chainId: number; payTo: Address }

async function startFacilitator({ cheats, chainId }: ShopOptions): Promise<x402Facilitator> {
  const account = privateKeyToAccount(newKey().key, { nonceManager })
  await cheats.setBalance(account.address, parseEther('100'))
  for (const spender of Object.values(X402_SPENDERS))
    await cheats.rpc.request('anvil_setCode', [spender, sandboxX402DeployedBytecode], z.unknown())
  const client = createWalletClient({
    account,
    chain: defineChain({
      id: chainId,
      name: 'dev',
      nativeCurrency: { name: 'Ether', symbol: 'ETH', decimals: 18 },
      rpcUrls: { default: { http: [] } },
    }),
    transport: custom(
      { request: ({ method, params = [] }) => cheats.rpc.request(method, params, z.unknown()) },
      { retryCount: 0 },
    ),
    pollingInterval: 50,
  }).extend(publicActions)
  const signer = toFacilitatorEvmSigner({ ...client, address: account.address } as never)
  const facilitator = registerExactEvmScheme(new x402Facilitator(), { signer, networks: `eip155:${chainId}` })
  return facilitator.register(`eip155:${chainId}`, new UptoFacilitator(signer))
}

/** x402's own server and facilitator, selling one thing in each form of payment. */
export async function openShop(
  options: ShopOptions,
): Promise<(request: IncomingMessage, url: URL) => Promise<Reply>> {
  const { chainId, payTo } = options
  const network = `eip155:${chainId}` as const
  const facilitator = await startFacilitator(options)
  const inProcess: FacilitatorClient = {
    verify: (payment, terms) => facilitator.verify(payment, terms),
    settle: (payment, terms) => facilitator.settle(payment, terms),
    getSupported: async () => facilitator.getSupported() as never,
  }
  const exact = new ExactEvmScheme()
  const terms = { price: PRICE, network, payTo }
  const server = new x402HTTPResourceServer(
    new x402ResourceServer(inProcess).register(network, exact).register(network, new UptoEvmScheme()),
    {
      '/weather': { accepts: { scheme: 'exact', ...terms } },
      '/permit2': { accepts: { scheme: 'exact', ...terms, extra: { assetTransferMethod: 'permit2' } } },
      '/upto': { accepts: { scheme: 'upto', ...terms } },
    },
  )
  await server.initialize()

  /** The server package speaks version 2 alone. Its facilitator still settles version 1. */
  async function sellVersion1(header: string | undefined, url: URL): Promise<Reply> {
    const { amount, asset, extra } = await exact.parsePrice(PRICE, network)
    const [name] = Object.entries(EVM_NETWORK_CHAIN_ID_MAP).find(([, id]) => id === chainId) ?? []
    const about = {
      resource: url.href,
      description: '',
      mimeType: 'application/json',
      maxTimeoutSeconds: 300,
    }
    const offer = { scheme: 'exact', network: name, maxAmountRequired: amount, asset, extra, payTo, ...about }
    const receipt = header ? await facilitator.settle(JSON.parse(atob(header)), offer as never) : undefined
    if (receipt?.success)
      return { status: 200, headers: { 'x-payment-response': btoa(JSON.stringify(receipt)) }, body: GOODS }
    const error = receipt ? receipt.errorReason : 'payment is required'
    return { status: 402, headers: {}, body: { x402Version: 1, error, accepts: [offer] } }
  }

  return async ({ headers, method = 'GET' }, url) => {
    const path = url.pathname
    const getHeader = (name: string): string | undefined => headers[name.toLowerCase()]?.toString()
    if (path === '/v1') return sellVersion1(getHeader('x-payment'), url)
    const adapter = {
      getHeader,
      getMethod: () => method,
      getPath: () => path,
      getUrl: () => url.href,
      getAcceptHeader: () => 'application/json',
      getUserAgent: () => '',
    }
    const request = { adapter, path, method }
    const verdict = await server.processHTTPRequest(request)
    if (verdict.type === 'payment-error') return verdict.response
    if (verdict.type !== 'payment-verified')
      return { status: 404, headers: {}, body: { paths: ['/weather', '/v1', '/permit2', '/upto'] } }
    const { paymentPayload, paymentRequirements, declaredExtensions } = verdict
    const taken = path === '/upto' ? { amount: METERED } : undefined
    const settled = await server.processSettlement(
      paymentPayload,
      paymentRequirements,
      declaredExtensions,
      { request },
      taken,
    )
    return settled.success ? { status: 200, headers: settled.headers, body: GOODS } : settled.response
  }
}
