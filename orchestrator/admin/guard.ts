import { type Address, type LocalAccount, zeroAddress } from 'viem'
import { InputError } from '../base/errors.ts'
import { sendAdmin } from '../gate/admin-call.ts'
import type { Gate } from '../gate/gate.ts'
import { isGuard } from '../gate/guarded.ts'
import { observe, type Standing } from '../gate/observe.ts'
import { send } from '../gate/send.ts'
import { checkFreeze } from '../gate/stages/freeze.ts'
import { callsIntent } from '../intent/intent.ts'
import type { Decision } from '../store/decision.ts'
import { planAffirmation } from './affirm.ts'
import { type Submission, submit } from './submit.ts'

/** The keys for installing the guard. With `owner: 'print'`, `payer` deploys it and the affirmation is given back. */
export type GuardKeys = { owner(): Promise<LocalAccount | 'print'>; payer(): Promise<LocalAccount> }

/** How far a change of delegate came. `calls` are left for the owner; `decision` is unset if there was nothing to sign. */
export type GuardChange = Submission & { delegate: Address; decision?: Decision }

async function findAffirmedGuard(gate: Gate, { snapshot }: Standing): Promise<Address | undefined> {
  for (const authority of snapshot.authorities)
    if (await isGuard(gate, authority, snapshot.head.number)) return authority
  return undefined
}

/** Deploys GuardedAccount and has the owner affirm it, unless that is done, then points the wallet at it through the gate. */
export async function installGuard(gate: Gate, keys: GuardKeys): Promise<GuardChange> {
  if (!gate.executor.ownsNonces)
    throw new InputError(
      'interlock.json: executor',
      'is not "local"',
      "The guard needs the local executor: KeeperHub's sponsor installs a delegate of its own.",
    )
  // Affirming would end a freeze, which installing the guard must not do in passing.
  const standing = await checkFreeze(gate)
  let delegate = await findAffirmedGuard(gate, standing)
  if (!delegate) {
    await keys.owner()
    const args = [gate.registries.freezeSwitch, gate.registries.policyRegistry]
    delegate = (
      await sendAdmin(gate, await keys.payer(), {
        contract: 'guardedAccount',
        functionName: 'constructor',
        args,
      })
    ).created as Address
  }
  return delegateTo(gate, delegate, keys)
}

/** Clears the wallet's code through the gate. */
export function removeGuard(gate: Gate, keys: Pick<GuardKeys, 'owner'>): Promise<GuardChange> {
  return delegateTo(gate, zeroAddress, keys)
}

async function delegateTo(
  gate: Gate,
  delegate: Address,
  keys: Pick<GuardKeys, 'owner'>,
): Promise<GuardChange> {
  const { snapshot } = await checkFreeze(gate)
  let submission: Submission = { sent: [], calls: [] }
  if (!snapshot.authorities.includes(delegate)) {
    const { call } = await planAffirmation(gate, { delegates: [delegate] })
    submission = await submit(gate, [call], await keys.owner())
  }
  if (submission.calls.length > 0 || (await observe(gate)).snapshot.authority === delegate)
    return { ...submission, delegate }
  const intent = callsIntent(
    gate.chainId,
    gate.wallet,
    [{ to: gate.wallet, value: 0n, data: '0x' }],
    delegate,
  )
  return {
    ...submission,
    delegate,
    decision: await send(gate, { propose: () => ({ intent }), hash: intent.hash, builtIn: true }),
  }
}
