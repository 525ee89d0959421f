import { getTypesForEIP712Domain, toHex } from 'viem'
import { KNOWN_CHAINS } from '../../../orchestrator/base/chains.ts'
import type { SignedPart } from '../../../orchestrator/model/approval-request.ts'
import { fields, items, text } from '../values.ts'

type Provider = { request(call: { method: string; params?: unknown[] }): Promise<unknown> }

/** A wallet in this browser, under the name that it gives itself. */
export type Wallet = { name: string; provider: Provider }

/** EIP-1193's code for a person's "no", and the one that wallets give for a chain that they lack. */
const DECLINED = 4001
const UNKNOWN_CHAIN = 4902
/** A wallet signs only for a chain that it has, though a signature asks nothing of its node. */
const PUBLIC_NODES = new Map([
  [8453, 'https://mainnet.base.org'],
  [84532, 'https://sepolia.base.org'],
])

/** Tells of the wallets that announce themselves (EIP-6963), now and again whenever one is late. */
export function discoverWallets(onChange: (wallets: Wallet[]) => void, signal: AbortSignal): void {
  const found = new Map<string, Wallet>()
  const announced = (event: Event): void => {
    const { info, provider } = fields((event as CustomEvent).detail)
    const { uuid, name } = fields(info)
    if (typeof fields(provider).request !== 'function' || found.has(text(uuid))) return
    found.set(text(uuid), { name: text(name).slice(0, 40) || 'a wallet', provider: provider as Provider })
    onChange([...found.values()])
  }
  // The browsers inside some phones' wallets still offer only this.
  const injected = fields(window).ethereum as Provider | undefined
  onChange(injected ? [{ name: "this browser's wallet", provider: injected }] : [])
  addEventListener('eip6963:announceProvider', announced, { signal })
  dispatchEvent(new Event('eip6963:requestProvider'))
}

function call(
  { name, provider }: Wallet,
  what: string,
  method: string,
  ...params: unknown[]
): Promise<unknown> {
  return provider.request({ method, params }).catch((error: unknown) => {
    const { code, message } = fields(error)
    const why =
      code === DECLINED
        ? `You declined to ${what} in ${name}`
        : `${name} could not ${what}: ${text(message).replace(/\.$/, '')}`
    throw new Error(`${why}. Nothing was approved`, { cause: error })
  })
}

/** The accounts that a wallet lets this page see. */
export async function accountsOf(wallet: Wallet): Promise<string[]> {
  return items(await call(wallet, 'connect', 'eth_requestAccounts')).map(text)
}

/** Brings a wallet to a chain, and adds the chain to it if need be. */
export async function switchTo(wallet: Wallet, id: number): Promise<void> {
  const current = async (): Promise<number> => Number(await call(wallet, 'name its chain', 'eth_chainId'))
  if ((await current()) === id) return
  const [chainId, node] = [toHex(id), PUBLIC_NODES.get(id)]
  const change = () => call(wallet, `switch to chain ${id}`, 'wallet_switchEthereumChain', { chainId })
  await change().catch(async (error: Error) => {
    const { code, data } = fields(error.cause)
    if (!node || ![code, fields(fields(data).originalError).code].includes(UNKNOWN_CHAIN)) throw error
    const nativeCurrency = { name: 'Ether', symbol: 'ETH', decimals: 18 }
    const chain = { chainId, chainName: KNOWN_CHAINS.get(id)?.name, nativeCurrency, rpcUrls: [node] }
    await call(wallet, `add chain ${id}`, 'wallet_addEthereumChain', chain)
    await change()
  })
  const now = await current()
  if (now !== id)
    throw new Error(`${wallet.name} is on chain ${now}. Switch it to chain ${id}, and try again`)
}

/** Has an account sign typed data. */
export async function signWith(wallet: Wallet, account: string, typedData: SignedPart): Promise<string> {
  const types = { EIP712Domain: getTypesForEIP712Domain(typedData), ...typedData.types }
  return text(
    await call(wallet, 'sign', 'eth_signTypedData_v4', account, JSON.stringify({ ...typedData, types })),
  )
}
