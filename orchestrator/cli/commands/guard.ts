import { getAddress } from 'viem'
import type { Gate } from '../../gate/index.ts'
import { type GuardChange, type GuardKeys, installGuard, removeGuard } from '../../owner/index.ts'
import type { Keys } from '../../workspace/index.ts'
import { withBatchFile } from '../batch-file.ts'
import { EXIT, type Invocation, type Report } from '../command.ts'
import { submissionLines } from '../views/calls.ts'
import { decisionLines, exitOf } from '../views/decision.ts'
import { linkFor } from '../views/explorer.ts'

type Options = { print?: boolean }

/** `interlock guard install` */
export function install({ dir, options }: Invocation<Options>): Promise<Report> {
  return withBatchFile(dir, async ({ gate, keys }) => {
    const change = await installGuard(gate, await guardKeys(keys, options))
    await assertFinished(change, keys, options)
    const lock = change.calls.length > 0 ? " The call below makes its removal need the owner's key." : ''
    return report(gate, change, `The wallet is guarded by ${getAddress(change.delegate)}.${lock}`)
  })
}

/** `interlock guard remove` */
export function remove({ dir, options }: Invocation<Options>): Promise<Report> {
  return withBatchFile(dir, async ({ gate, keys }) => {
    const change = await removeGuard(gate, await guardKeys(keys, options))
    await assertFinished(change, keys, options)
    return report(gate, change, 'The wallet has no delegate.')
  })
}

/** A Safe has no key here, so the guardian pays for the deployment. It gains nothing by that. */
async function guardKeys(keys: Keys, { print }: Options): Promise<GuardKeys> {
  return {
    owner: print || !keys.has('owner') ? 'print' : await keys.need('owner'),
    payer: () => keys.need(print && keys.has('guardian') && !keys.has('owner') ? 'guardian' : 'owner'),
  }
}

/** If the owner's call is still to be made and `--print` was not given, fails for the owner's missing key. */
async function assertFinished(
  { isInPlace, calls }: GuardChange,
  keys: Keys,
  { print }: Options,
): Promise<void> {
  if (!isInPlace && calls.length > 0 && !print) await keys.need('owner')
}

function report(gate: Gate, change: GuardChange, success: string): Report {
  const { decision, isInPlace } = change
  const link = linkFor(gate)
  const waiting = decision ? [] : ['Once the owner has made the call below, run this command again.']
  const text = [
    ...(decision ? decisionLines(decision, link) : []),
    ...(isInPlace ? [success] : waiting),
    ...submissionLines(change, link),
  ]
  return { json: change, text, exit: decision ? exitOf(decision) : EXIT.ok }
}
