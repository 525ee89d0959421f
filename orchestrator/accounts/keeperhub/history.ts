import { type Address, verifyTypedData } from 'viem'
import type { History } from '../account.ts'
import { unwrapGuarded } from '../guarded/envelope.ts'
import { SPONSOR_NONCE_SLOT, SPONSOR_STATION } from './constants.ts'
import { executionTypedData, unwrapSponsored } from './sponsored.ts'

/** The history of a wallet for which KeeperHub's sponsor may send. Any key can be given to it, so this is every wallet's. */
export function sponsoredHistory(
  wallet: Address,
  chainId: number,
  station: Address = SPONSOR_STATION,
): History {
  return {
    noncesShowAll: false,
    relaySlot: SPONSOR_NONCE_SLOT,
    isRelayed: ({ to }) => to === station,
    innerCalls: (call) => unwrapGuarded(wallet, call)?.calls ?? [call],
    async relayedCall(transaction) {
      const wrapper = unwrapSponsored(transaction, { station })
      if (wrapper?.wallet !== wallet) return undefined
      // Anyone can write a wrapper for any wallet, with any bytes as its signature.
      const signed = {
        ...executionTypedData(wrapper, chainId),
        address: wallet,
        signature: wrapper.signature,
      }
      return (await verifyTypedData(signed).catch(() => false)) ? wrapper.call : undefined
    },
  }
}
