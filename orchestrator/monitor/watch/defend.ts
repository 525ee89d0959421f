import { max } from '../../base/index.ts'
import { atPriority, readGrants, readHead, timeAt, viewAt } from '../../chain/index.ts'
import { describeGrant } from '../../effects/index.ts'
import { sendRevoke } from '../../gate/index.ts'
import { readAllowance, readFlags } from '../../ledger/index.ts'
import { type Decision, type Grant, grantKey, InputError, messageOf } from '../../model/index.ts'
import type { Session } from '../reconcile/session.ts'
import { recordEvents, type WatchEvent } from './events.ts'

const FIRST_PAUSE_MS = 5_000
const LONGEST_PAUSE_MS = 600_000

/** The revokes that failed, by `grantKey`. Each waits twice as long as before, or until `standing` changes. */
export type Setbacks = Map<string, { standing: string; pauseMs: number; at: number }>

const standingOf = ({ epoch, digest }: Session['snapshot']): string => `${epoch} ${digest}`

type Due = { grant: Grant; why: string }

/** The grants to revoke at some time of the chain's, less those whose last try was too recent. */
export function findDue(
  { gate, survey, policy, snapshot }: Session,
  setbacks: Setbacks,
  now: number,
): Promise<Due[]> {
  const isWaiting = (grant: Grant): boolean => {
    const setback = setbacks.get(grantKey(grant))
    return setback?.standing === standingOf(snapshot) && Date.now() < setback.at + setback.pauseMs
  }
  return gate.ledger.read(async (db) => {
    const flags = await readFlags(db)
    const due: Due[] = []
    // One that cannot be read may stand all the same.
    for (const grant of [...survey.allowances.map((one) => one.grant), ...survey.unreadable]) {
      const maxAge = policy?.limits.allowances.get(grant.token)?.maxAge
      const since = maxAge && (await readAllowance(db, grant)).since
      const isOld = since && now - since > maxAge.seconds
      const why = flags[grant.spender]?.reason ?? (isOld && `it is older than ${maxAge.text}`)
      if (why && !isWaiting(grant)) due.push({ grant, why })
    }
    return due
  })
}

async function isGone(
  { gate, snapshot }: Session,
  grant: Grant,
  decision: Decision | undefined,
): Promise<boolean> {
  const { rpc, wallet } = gate
  const landed = decision?.transactions.at(-1)?.block ?? (await readHead(rpc)).number
  // The answer may be an older, identical revoke, since which the grant has come back.
  const block = max(BigInt(landed), snapshot.head.number)
  const [allowance] = await readGrants(viewAt(rpc, block), [grant], wallet)
  return allowance?.amount === 0n
}

async function revoke(session: Session, { grant, why }: Due): Promise<WatchEvent> {
  const { gate, names } = session
  // A watcher that lacks the wallet's key must still raise the alarm.
  const answer = await sendRevoke(gate, grant).catch((error) => {
    if (error instanceof InputError) return error
    throw error
  })
  const decision = answer instanceof InputError ? undefined : answer
  const what = describeGrant(names, grant)
  const { token, spender, via } = grant
  const hash = decision?.transactions.at(-1)?.hash
  const details = { token, spender, via, id: decision?.id, hash, subject: grantKey(grant) }
  const readBack = await isGone(session, grant, decision).then(
    (isZero) => ({ isZero, problem: 'it landed, and zero cannot be read back' }),
    (error) => ({ isZero: false, problem: `it landed, and zero cannot be read back: ${messageOf(error)}` }),
  )
  if (readBack.isZero)
    return { event: 'revoked', level: 'info', message: `${what} is now zero: ${why}`, details }
  const obstacle = answer instanceof InputError ? answer.message : (answer.reason ?? readBack.problem)
  const message = `${what} STILL STANDS, though ${why}. Its revoke is ${decision?.status ?? 'unsent'}: ${obstacle}`
  return { event: 'revoke-failed', level: 'alert', message, details: { ...details, code: answer.code } }
}

/** Revokes, all at once and each through the gate, the grants of flagged spenders and those past their age. */
export async function revokeDue(session: Session, setbacks: Setbacks): Promise<WatchEvent[]> {
  const { gate, snapshot } = session
  const standing = standingOf(snapshot)
  const due = await findDue(session, setbacks, timeAt(snapshot.head.timestamp))
  return Promise.all(
    due.map(async (one) => {
      const event = await atPriority('urgent', () => revoke(session, one))
      const key = grantKey(one.grant)
      const pauseMs = Math.min(2 * (setbacks.get(key)?.pauseMs ?? FIRST_PAUSE_MS / 2), LONGEST_PAUSE_MS)
      if (event.level === 'alert') setbacks.set(key, { standing, pauseMs, at: Date.now() })
      else setbacks.delete(key)
      await gate.ledger.write((tx) => recordEvents(tx, [event]))
      return event
    }),
  )
}
