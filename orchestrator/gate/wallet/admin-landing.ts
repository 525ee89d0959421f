import { setTimeout as sleep } from 'node:timers/promises'
import {
  findNonceUse,
  type Head,
  type Receipt,
  type Rpc,
  readHead,
  readNonce,
  readReceipt,
} from '../../chain/index.ts'
import type { AdminAttempt } from '../../ledger/index.ts'
import { ignoreRefusal, Refusal } from '../../model/index.ts'
import { CATCH_UP_MS } from './admin-head.ts'

const LONGEST_PAUSE_MS = 500
/** How long a transaction may go without a receipt before its nonce is looked at, and it is sent again. */
const OVERDUE_MS = 1_000

/** The attempt that is in a block. */
export type AdminLanding = { attempt: AdminAttempt; status: Receipt['status']; block: bigint }

/** `displaced`: by this block, other transactions had used the nonce of every attempt. */
type Outcome =
  { state: 'landed'; landing: AdminLanding } | { state: 'displaced'; block: bigint } | { state: 'pending' }

async function readLanding(rpc: Rpc, attempts: readonly AdminAttempt[]): Promise<AdminLanding | undefined> {
  for (const attempt of attempts) {
    const receipt = await readReceipt(rpc, attempt.hash)
    if (receipt) return { attempt, status: receipt.status, block: receipt.blockNumber }
  }
  return undefined
}

/** Which attempt has landed or else, as of `head`, which may yet. A missing receipt proves nothing on a node that lags. */
export async function findLanding(
  rpc: Rpc,
  attempts: readonly AdminAttempt[],
  head: Head,
): Promise<{ landing?: AdminLanding; open: AdminAttempt[] }> {
  const open: AdminAttempt[] = []
  for (const attempt of attempts) {
    let landing = await readLanding(rpc, [attempt])
    if (!landing && (await readNonce(rpc, attempt.from, head.number)) <= attempt.nonce) open.push(attempt)
    else landing ??= await explainUsedNonce(rpc, attempt, head)
    if (landing) return { landing, open: [] }
  }
  return { open }
}

/** Gives nothing if another transaction used the attempt's nonce. */
async function explainUsedNonce(
  rpc: Rpc,
  attempt: AdminAttempt,
  head: Head,
): Promise<AdminLanding | undefined> {
  const { from, nonce, hash, after, landedIn } = attempt
  const search = { account: from, nonce, after: landedIn ? landedIn - 1n : after, last: head.number }
  const block = await findNonceUse(rpc, search)
  const user = block?.transactions.find((sent) => sent.from === from && sent.nonce === nonce)
  if (user && user.hash !== hash) return undefined
  // A node may drop old receipts.
  if (user && landedIn === block?.number) return { attempt, status: 'success', block: landedIn as bigint }
  for (const deadline = Date.now() + CATCH_UP_MS; Date.now() < deadline; await sleep(100)) {
    const landing = await readLanding(rpc, [attempt])
    if (landing) return landing
  }
  if (!user) return undefined
  throw new Refusal(
    'NODE_LAGGING',
    `transaction ${hash} is in a block, but the node gives no receipt for it`,
    {
      hint: 'Try again in a few seconds.',
      retryable: true,
    },
  )
}

/** Follows attempts that have been broadcast. A failure of the node that may pass does not end the wait. */
export async function awaitLanding(
  rpc: Rpc,
  attempts: readonly AdminAttempt[],
  { deadline, sendAgain }: { deadline: number; sendAgain(): Promise<void> },
): Promise<Outcome> {
  let dueAt = Date.now() + OVERDUE_MS
  async function look(): Promise<Outcome | undefined> {
    if (Date.now() < dueAt) {
      const landing = await readLanding(rpc, attempts)
      return landing && { state: 'landed', landing }
    }
    const head = await readHead(rpc)
    const { landing, open } = await findLanding(rpc, attempts, head)
    if (landing) return { state: 'landed', landing }
    if (open.length === 0) return { state: 'displaced', block: head.number }
    // The node took it once, or may have, so a refusal of the repeat does not mean that it cannot land.
    await sendAgain().catch(ignoreRefusal)
    dueAt = Date.now() + OVERDUE_MS
    return undefined
  }
  for (let pause = 10; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
    const outcome = await look().catch((error) => {
      if (!(error instanceof Refusal && error.retryable)) throw error
    })
    if (outcome) return outcome
    if (Date.now() >= deadline) return { state: 'pending' }
    await sleep(pause)
  }
}
