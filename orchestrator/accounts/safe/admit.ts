import { InputError, type Intent, nameOf, Refusal } from '../../model/index.ts'
import type { Match, Policy } from '../../policy/index.ts'
import { compileForModule } from './compile.ts'
import { type Carried, carry, isGranting, statedBy } from './envelope.ts'
import type { Installation } from './state.ts'

/** Refuses what can never be done for a Safe, whatever the policy says. */
export function screenForModule({ safe, module }: Installation, intent: Intent): void {
  if (intent.kind === 'typedData' || intent.kind === 'message')
    throw new Refusal(
      'SAFE_CANNOT_SIGN',
      'nothing signs for the Safe, since no module could bound what a signature allows',
      {
        hint: 'In place of a permit, send the approval and the call that uses it as one bundle. For x402 or a sign-in, keep a small float in a wallet of its own, with its own workspace, and list that wallet as a payee here.',
      },
    )
  if (intent.calls.some(({ to }) => to === safe || to === module))
    throw new Refusal(
      'RESERVED_TARGET',
      'no action may call the Safe or its module, whatever the policy says',
    )
}

/** The leaves for some calls that the policy allows. Refuses an allowance that no later call could use. */
export function carryAll(policy: Policy, matches: readonly Match[]): Carried[] {
  try {
    compileForModule(policy)
  } catch (error) {
    if (!(error instanceof InputError)) throw error
    throw new Refusal(
      'MODULE_OUT_OF_STEP',
      `the Safe's module cannot hold the policy in force (${error.message})`,
      {
        hint: `${error.hint} The owner then runs \`interlock policy anchor\`.`,
      },
    )
  }
  const carried = matches.map((match) => carry(policy, match))
  const lastUse = carried.findLastIndex(({ leaf }) => leaf.kind === 'Other' && leaf.parties)
  const [unused] = carried
    .slice(lastUse + 1)
    .filter(isGranting)
    .map(statedBy)
  if (!unused) return carried
  const [token, spender] = [unused.token, unused.party].map((address) => nameOf(policy.names, address))
  throw new Refusal(
    'ALLOWANCE_ALONE',
    `no later call could use the allowance of ${token} to ${spender}, and the Safe's module clears it when the action ends`,
    { hint: 'Send the approval and the call that uses it as one bundle: {"calls": [approval, call]}.' },
  )
}
