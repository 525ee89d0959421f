import { type Address, type Hex, verifyTypedData } from 'viem'
import { z } from 'zod'
import { wireWord } from '../../base/index.ts'
import type { History } from '../account.ts'
import { unwrapGuarded } from '../guarded/envelope.ts'
import { SPONSOR_NONCE_SLOT, SPONSOR_STATION } from './constants.ts'
import { executionTypedData, unwrapSponsored } from './sponsored.ts'

/** The `details` of an `execution` entry in which a remote executor says how a step went. */
const statusReply = z.object({
  body: z.object({
    executionId: z.string(),
    status: z.string(),
    transactionHash: wireWord.optional().catch(undefined),
  }),
})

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
    unwrap: (call) => ({ calls: unwrapGuarded(wallet, call)?.calls ?? [call] }),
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

/** What a remote executor says of a step in the `details` of an `execution` entry, if anything. */
export function reportIn(details: unknown): { status: string; hash?: Hex } | undefined {
  const body = statusReply.safeParse(details).data?.body
  return body && { status: body.status, hash: body.transactionHash }
}

/** Whether a step's failure code says that the remote executor turned it down, so that nothing was sent. */
export function wasTurnedDown(code: string | undefined): boolean {
  return code?.startsWith('KEEPERHUB_') === true
}
