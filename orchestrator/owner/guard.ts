import { type Address, type LocalAccount, zeroAddress } from 'viem'
import type { Snapshot } from '../chain/index.ts'
import {
  assertMaySign,
  callsRequest,
  catchUp,
  type Gate,
  observeCurrent,
  send,
  sendAdmin,
} from '../gate/index.ts'
import { forgetAdmin, recordedGuards, recordGuard } from '../ledger/index.ts'
import { type Decision, InputError, OWN_KEY_PREFIX } from '../model/index.ts'
import { type AffirmOptions, planAffirmation } from './affirm.ts'
import { type Submission, submit } from './submit.ts'

/** `owner` affirms, or is `'print'` to have its calls given back. `payer` deploys the guard if none is known. */
export type GuardKeys = { owner: LocalAccount | 'print'; payer(): Promise<LocalAccount> }

/** How far a change of delegate came. `calls` are left for the owner; `decision` is unset if the wallet signed nothing. */
export type GuardChange = Submission & { delegate: Address; isInPlace: boolean; decision?: Decision }

/**
 * Has the owner affirm GuardedAccount, points the wallet at it through the gate, and then has the owner withdraw
 * "no code", so that only the owner can take the guard off. Run again, it does what is still undone.
 */
export async function installGuard(gate: Gate, { owner, payer }: GuardKeys): Promise<GuardChange> {
  const delegate = (await findGuard(gate, await settled(gate))) ?? (await deployGuard(gate, await payer()))
  await gate.ledger.write((tx) => recordGuard(tx, delegate))
  await gate.ledger.write((tx) => forgetAdmin(tx, ['guardedAccount']))
  const change = await delegateTo(gate, delegate, owner)
  if (!change.isInPlace || !(await settled(gate)).authorities.includes(zeroAddress)) return change
  const { sent, calls } = await affirm(gate, { dropDelegates: [zeroAddress] }, owner)
  return { ...change, sent: [...change.sent, ...sent], calls }
}

/** Has the owner affirm "no code", and clears the wallet's code through the gate. */
export function removeGuard(gate: Gate, { owner }: Pick<GuardKeys, 'owner'>): Promise<GuardChange> {
  return delegateTo(gate, zeroAddress, owner)
}

/** The wallet once earlier actions are settled. Affirming would end a freeze, so a frozen wallet is refused. */
async function settled(gate: Gate): Promise<Snapshot> {
  const { guards, whyUnguarded } = gate.account
  if (!guards) throw new InputError('interlock.json', 'sets up a wallet that cannot be guarded', whyUnguarded)
  await catchUp(gate)
  return readUnfrozen(gate)
}

async function readUnfrozen(gate: Gate): Promise<Snapshot> {
  const standing = await observeCurrent(gate)
  await assertMaySign(gate, standing)
  return standing.snapshot
}

async function findGuard(
  gate: Gate,
  { authority, authorities, head }: Snapshot,
): Promise<Address | undefined> {
  for (const candidate of [authority, ...authorities, ...(await gate.ledger.read(recordedGuards))])
    if ((await gate.account.guards?.kindOf(candidate, head.number)) === 'guard') return candidate
  return undefined
}

async function deployGuard(gate: Gate, payer: LocalAccount): Promise<Address> {
  const args = [gate.registries.freezeSwitch, gate.registries.policyRegistry]
  const intent = { contract: 'guardedAccount', functionName: 'constructor', args } as const
  const { created } = await sendAdmin(gate, payer, intent, { isResumable: true })
  return created as Address
}

async function affirm(gate: Gate, options: AffirmOptions, owner: GuardKeys['owner']): Promise<Submission> {
  const { call } = await planAffirmation(gate, options)
  // The call answers the freezes that came before it was drawn up, so there must be none by then.
  await readUnfrozen(gate)
  return submit(gate, [call], owner)
}

async function delegateTo(gate: Gate, delegate: Address, owner: GuardKeys['owner']): Promise<GuardChange> {
  const { authority, authorities, nonce } = await settled(gate)
  const submission = authorities.includes(delegate)
    ? { sent: [], calls: [] }
    : await affirm(gate, { delegates: [delegate] }, owner)
  if (submission.calls.length > 0 || authority === delegate)
    return { ...submission, delegate, isInPlace: authority === delegate }
  const decision = await send(gate, {
    // A call to the wallet would be traced in the old delegate, whose code could then block its own removal.
    ...callsRequest(gate, [{ to: zeroAddress, value: 0n, data: '0x' }], undefined, delegate),
    builtIn: true,
    // With no key, a like change whose caller crashed long ago would be taken for this one.
    idempotencyKey: `${OWN_KEY_PREFIX}delegate:${delegate}:${nonce}`,
  })
  return { ...submission, delegate, isInPlace: decision.status === 'executed', decision }
}
