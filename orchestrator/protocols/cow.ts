import { type Address, encodeFunctionData, getContractAddress, type Hex, toHex } from 'viem'
import { lowerAddress } from '../base/index.ts'
import type { Call, Getter, KnownFunction, Use } from '../model/index.ts'
import { addressOf, approvalRules, callRule, type Preset } from './preset.ts'
import { defineFunction, type Protocol, selectorsOf } from './protocol.ts'

const GETTERS = selectorsOf({ filledAmount: 'filledAmount(bytes)', vaultRelayer: 'vaultRelayer()' })
const UID_BYTES = 56

/** The spender that fills an exchange's orders, and can draw for nothing else. The exchange creates it. */
export function relayerOf(exchange: Address): Address {
  return lowerAddress(getContractAddress({ from: exchange, nonce: 1n }))
}

/** An order's id: its hash, its owner and its deadline. It shows nothing of its terms. */
function uidOf({ nonce, deadline }: Use, owner: Address): Hex {
  return `${toHex(nonce, { size: 32 })}${owner.slice(2)}${toHex(deadline, { size: 4 }).slice(2)}`
}

/** The getter that says how much of an order is filled. A cancelled one is filled without end. */
export function filledGetter(use: Use, owner: Address): Getter {
  const tail = BigInt(`0x${uidOf(use, owner).slice(66).padEnd(64, '0')}`)
  return [use.party, GETTERS.filledAmount, 32n, BigInt(UID_BYTES), use.nonce, tail]
}

function readsOrder(confirms: (args: readonly unknown[]) => boolean): KnownFunction['order'] {
  return ({ args }) => {
    const uid = args[0] as Hex
    if (uid.length !== 2 + 2 * UID_BYTES) return undefined
    return {
      hash: BigInt(uid.slice(0, 66)),
      deadline: BigInt(`0x${uid.slice(-8)}`),
      confirms: confirms(args),
    }
  }
}

const PRE_SIGN = defineFunction('setPreSignature(bytes orderUid, bool signed)', {
  order: readsOrder((args) => args[1] === true),
  revokes: ({ args }) => args[1] === false,
})
const INVALIDATE = defineFunction('invalidateOrder(bytes orderUid)', {
  order: readsOrder(() => false),
  revokes: () => true,
})

/** The call that cancels an order, whether it was signed or pre-signed. */
export function cancelCall(use: Use, owner: Address): Call {
  return {
    to: use.party,
    value: 0n,
    data: encodeFunctionData({ abi: [INVALIDATE.abi], args: [uidOf(use, owner)] }),
  }
}

const preset: Preset = {
  name: 'cow@1',
  takes: 'assets',
  actions: { order: 'sign orders between' },
  promise: 'each paying the wallet itself and lasting at most 24h',
  rules({ at, address, assets }) {
    const sold = assets.filter((token) => token !== 'ETH')
    return [
      ...sold.map((token, index) => ({
        name: `order.${index + 1}`,
        sign: 'order',
        token,
        to: [at],
        assets,
        max: 'unlimited',
        maxLifetime: '24h',
      })),
      callRule('pre-sign', at, PRE_SIGN, { orderUid: { maxLength: UID_BYTES } }),
      ...approvalRules(sold, [relayerOf(address)]),
    ]
  },
  async survey({ at }, chain) {
    const [relayer = 0n] = (await chain.read([at, GETTERS.vaultRelayer])) ?? []
    if (addressOf(relayer) !== relayerOf(at))
      chain.fail('--at', "does not answer as CoW's settlement contract")
    chain.addAddress(relayerOf(at), 'cow-relayer')
    return { at: chain.addAddress(at, 'cow') }
  },
}

/** CoW Protocol. Its orders are typed data, which `readTypedData` reads. */
export const cowProtocol: Protocol = { functions: [PRE_SIGN, INVALIDATE], presets: [preset] }
