import type { AbiParameter, Address } from 'viem'
import { max, min } from '../base/index.ts'
import { componentsOf, elementOf, NATIVE, UNLIMITED } from '../model/index.ts'
import { loweringFunction } from '../protocols/index.ts'
import type { Condition } from './conditions.ts'
import type { OutflowCap } from './limits.ts'
import type { Policy } from './policy.ts'
import type { Rule } from './rules.ts'

/** Something that a rule lets the wallet give away. An unset `tokens` or `parties` means any. */
export type Reach = {
  kind: 'send' | 'approve'
  tokens?: Address[]
  parties?: Address[]
  /** The most in one call or signature. */
  most: bigint
}

/** Something that a valid policy probably does not mean. */
export type PolicyWarning = { code: string; message: string }

/** Whether an outflow cap counts what a rule sends of a token to a party. */
export function capCovers(cap: OutflowCap, token: Address, party: Address | undefined, rule: Rule): boolean {
  return cap.token === token && (!cap.to || cap.to === party) && (!cap.rule || cap.rule === rule.name)
}

function conditionsOn({ conditions }: Rule, argument: number | undefined): Condition[] {
  return conditions.filter(({ steps: [first] }) => first && 'member' in first && first.member === argument)
}

function addressesAt(rule: Rule, argument: number | undefined): Address[] | undefined {
  const allowed = conditionsOn(rule, argument).find(({ oneOf }) => oneOf)?.oneOf
  return allowed && ([...allowed] as Address[])
}

/** The greatest value that a rule lets an argument have. */
function mostAt(rule: Rule, argument: number | undefined): bigint {
  const bounds = conditionsOn(rule, argument).flatMap(({ oneOf, max: most = UNLIMITED }) => [
    most,
    oneOf ? max(0n, ...[...oneOf].map(BigInt)) : UNLIMITED,
  ])
  return min(UNLIMITED, ...bounds)
}

/** What a rule plainly lets leave or be approved. What an unknown function does shows only in its trace. */
export function reachOf(rule: Rule): Reach[] {
  const { sign, known, maxValue, expect = [] } = rule
  if (sign) {
    // An order moves nothing but what its relayer is approved for.
    if (!('token' in sign) || sign.kind === 'order') return []
    const kind = sign.kind === 'payment' || sign.kind === 'permit2-transfer' ? 'send' : 'approve'
    return [{ kind, tokens: [sign.token], parties: sign.parties && [...sign.parties], most: sign.max }]
  }
  const targets = rule.targets && [...rule.targets]
  const reaches: Reach[] = [{ kind: 'send', tokens: [NATIVE], parties: targets, most: maxValue }]
  const standard = known?.gives
  if (standard)
    reaches.push({
      kind: standard.kind,
      tokens: standard.token === undefined ? targets : addressesAt(rule, standard.token),
      parties: addressesAt(rule, standard.party),
      most: mostAt(rule, standard.amount),
    })
  else
    for (const bound of expect) {
      if (bound.kind === 'send')
        reaches.push({
          kind: 'send',
          tokens: [bound.token],
          parties: bound.to ? [bound.to] : targets,
          most: bound.most,
        })
    }
  return reaches.filter(({ most }) => most > 0n)
}

/** The arguments of a function that is not standard which are named like a recipient, and may be anyone. */
export function openRecipients(rule: Rule): string[] {
  const { fn, known } = rule
  // The swap decoders insist that a router's output goes to the wallet.
  if (!fn || known?.gives || known?.role) return []
  const walk = (members: readonly AbiParameter[], place: number[]): string[] =>
    members.flatMap((member, index) => {
      const item = elementOf(member)?.element ?? member
      const here = [...place, index]
      if (item.type === 'tuple') return walk(componentsOf(item), here)
      const isRecipient = /^_?(to|dst|recipients?|receivers?|beneficiary|spender|onBehalf(Of)?)_?$/i.test(
        member.name ?? '',
      )
      const isBound = rule.conditions.some(
        ({ oneOf, steps }) =>
          oneOf && steps.flatMap((step) => ('member' in step ? step.member : [])).join() === here.join(),
      )
      return item.type === 'address' && isRecipient && !isBound ? [member.name as string] : []
    })
  return walk(fn.abi.inputs, [])
}

/** Whether the wallet can take back what `granting` lets it grant on a token, without waiting for people. */
export function canRevoke({ rules }: Policy, granting: Rule, token: Address | undefined): boolean {
  const lowering = loweringFunction(granting.known, granting.sign?.kind)
  const target = lowering.at ?? token
  const { party, amount } = lowering.gives ?? {}
  const granted = reachOf(granting).find(({ kind }) => kind === 'approve')?.parties
  const allowing = rules.filter((rule) => {
    if (rule.sign || (rule.targets && !(target && rule.targets.has(target)))) return false
    if (rule.revokes) return true
    const spenders = addressesAt(rule, party)
    return (
      rule.fn?.selector === lowering.selector &&
      (!spenders || granted?.every((spender) => spenders.includes(spender))) &&
      conditionsOn(rule, amount).every(
        ({ oneOf, min: least }) => !least && (!oneOf || oneOf.has(0n) || oneOf.has(false)),
      )
    )
  })
  const binding = allowing.some(({ revokes }) => revokes)
    ? allowing.filter(({ revokes }) => revokes)
    : allowing
  return binding.length > 0 && binding.every(({ approval }) => !approval || approval.above)
}
