import type { Address } from 'viem'
import { z } from 'zod'
import { wireWord } from '../../base/index.ts'
import type { History } from '../account.ts'
import { unwrapGuarded } from '../guarded/envelope.ts'
import { SPONSOR_NONCE_SLOT, SPONSOR_STATION } from './constants.ts'
import { isSignedBy, unwrapSponsored } from './sponsored.ts'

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
      return (await isSignedBy(wallet, wrapper, chainId)) ? wrapper.call : undefined
    },
    reportIn(details) {
      const body = statusReply.safeParse(details).data?.body
      return body && { status: body.status, hash: body.transactionHash }
    },
    wasTurnedDown: (code) => code?.startsWith('KEEPERHUB_') === true,
  }
}
