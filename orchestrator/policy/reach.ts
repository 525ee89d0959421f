import type { AbiParameter, Address, Hex } from 'viem'
import { max, min } from '../base/index.ts'
import { componentsOf, elementOf, NATIVE, PERMIT2, UNLIMITED } from '../model/index.ts'
import { routerRole } from '../protocols/index.ts'
import type { Condition } from './conditions.ts'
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

/** Where a standard function keeps its arguments. With no `token`, it is the contract called. */
const STANDARD: Record<Hex, { kind: Reach['kind']; party: number; amount?: number; token?: number }> = {
  '0xa9059cbb': { kind: 'send', party: 0, amount: 1 }, // transfer
  '0x23b872dd': { kind: 'send', party: 1, amount: 2 }, // transferFrom
  '0x42842e0e': { kind: 'send', party: 1 }, // ERC-721 safeTransferFrom
  '0xb88d4fde': { kind: 'send', party: 1 }, // the same, with data
  '0xf242432a': { kind: 'send', party: 1 }, // ERC-1155 safeTransferFrom
  '0x2eb2c2d6': { kind: 'send', party: 1 }, // safeBatchTransferFrom
  '0x095ea7b3': { kind: 'approve', party: 0, amount: 1 }, // approve
  '0x39509351': { kind: 'approve', party: 0, amount: 1 }, // increaseAllowance
  '0xa22cb465': { kind: 'approve', party: 0, amount: 1 }, // setApprovalForAll
  '0x87517c45': { kind: 'approve', token: 0, party: 1, amount: 2 }, // Permit2's approve
}

function conditionsOn({ conditions }: Rule, argument: number | undefined): Condition[] {
  return conditions.filter(({ steps: [first] }) => first && 'member' in first && first.member === argument)
}

function addressesAt(rule: Rule, argument: number): Address[] | undefined {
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
  const { sign, fn, maxValue, expect = [] } = rule
  if (sign) {
    if (!('token' in sign)) return []
    const kind = sign.kind === 'payment' || sign.kind === 'permit2-transfer' ? 'send' : 'approve'
    return [{ kind, tokens: [sign.token], parties: sign.parties && [...sign.parties], most: sign.max }]
  }
  const targets = rule.targets && [...rule.targets]
  const reaches: Reach[] = [{ kind: 'send', tokens: [NATIVE], parties: targets, most: maxValue }]
  const standard = fn && STANDARD[fn.selector]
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
  const { fn } = rule
  // The swap decoders insist that a router's output goes to the wallet.
  if (!fn || STANDARD[fn.selector] || routerRole(fn.selector)) return []
  const walk = (members: readonly AbiParameter[], place: number[]): string[] =>
    members.flatMap((member, index) => {
      const item = elementOf(member)?.element ?? member
      const here = [...place, index]
      if (item.type === 'tuple') return walk(componentsOf(item), here)
      const isRecipient = /^_?(to|dst|recipients?|receivers?|beneficiary|spender|onBehalfOf)_?$/i.test(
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
  const selector = granting.fn?.selector
  const viaPermit2 = granting.sign?.kind === 'permit2-allowance' || selector === '0x87517c45'
  const target = viaPermit2 ? PERMIT2 : token
  const lowering = viaPermit2 ? '0x87517c45' : selector === '0xa22cb465' ? selector : '0x095ea7b3'
  const { party, amount } = STANDARD[lowering] as { party: number; amount: number }
  const granted = reachOf(granting).find(({ kind }) => kind === 'approve')?.parties
  const allowing = rules.filter((rule) => {
    if (rule.sign || (rule.targets && !(target && rule.targets.has(target)))) return false
    if (rule.revokes) return true
    const spenders = addressesAt(rule, party)
    return (
      rule.fn?.selector === lowering &&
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
