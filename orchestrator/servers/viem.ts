import { type CustomTransport, custom, getAddress, type Hex, type LocalAccount, toHex } from 'viem'
import { GATE, type Interlock } from '../workspace/index.ts'
import { provide } from './rpc/provider.ts'

/**
 * A viem transport that answers as `/rpc` does, in this process.
 *
 * @example createWalletClient({ chain, account: interlockAccount(interlock), transport: interlockTransport(interlock) })
 */
export function interlockTransport(interlock: Interlock): CustomTransport {
  return custom(
    { request: ({ method, params }) => provide(interlock, method, params) },
    // The gate's client has retried already.
    { key: 'interlock', name: 'Interlock', retryCount: 0 },
  )
}

/**
 * A viem account whose signatures come from the gate. It signs no transaction for its caller: use it with
 * `interlockTransport`, which sends through the gate. A refusal is thrown, with the decision in `data`.
 *
 * @example await interlockAccount(interlock).signTypedData(permit)
 */
export function interlockAccount(interlock: Interlock): LocalAccount<'interlock'> {
  const address = getAddress(interlock[GATE].wallet)
  const ask = (method: string, ...params: unknown[]) => provide(interlock, method, params) as Promise<Hex>
  return {
    address,
    source: 'interlock',
    publicKey: '0x',
    // viem asks an account of type "local" to sign transactions. For any other type it hands them to the transport.
    type: 'json-rpc' as 'local',
    signMessage({ message }) {
      const bytes = typeof message === 'string' ? toHex(message) : message.raw
      return ask('personal_sign', typeof bytes === 'string' ? bytes : toHex(bytes), address)
    },
    signTypedData: ({ domain = {}, types, primaryType, message }) =>
      ask('eth_signTypedData_v4', address, { domain, types, primaryType, message }),
    signTransaction: () => ask('eth_signTransaction'),
  }
}
