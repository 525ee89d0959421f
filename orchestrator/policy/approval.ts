import type { Address } from 'viem'
import {
  type Duration,
  InputError,
  type Names,
  parseAmount,
  resolveAddresses,
  unitOf,
} from '../model/index.ts'
import type { RuleInput } from './schema.ts'

/** A rule's demand for people to agree. */
export type ApprovalTerms = {
  approvers: Address[]
  required: number
  /** What may go without approval, by token. If unset nothing may, and neither may a token that is left out. */
  above?: ReadonlyMap<Address, bigint>
  /** `above` bounds the rule's total over this time. If unset, it bounds each action alone. */
  window?: Duration
  expiresAfter: Duration
}

const DEFAULT_EXPIRY: Duration = { text: '1h', seconds: 3600 }
const DEFAULT_WINDOW: Duration = { text: '24h', seconds: 86_400 }

/** Resolves a rule's `approval`. */
export function compileApproval(
  names: Names,
  input: NonNullable<RuleInput['approval']>,
  where: string,
): ApprovalTerms {
  const { required = 1, window = DEFAULT_WINDOW, expiresAfter = DEFAULT_EXPIRY } = input
  const approvers = [...(resolveAddresses(names, input.approvers, `${where}.approvers`) ?? [])]
  if (approvers.includes(names.wallet))
    throw new InputError(`${where}.approvers`, 'names the wallet, which cannot approve its own actions')
  if (required > approvers.length)
    throw new InputError(
      `${where}.required`,
      `is ${required}, but there are ${approvers.length} different approvers`,
    )
  if (input.window && input.above === undefined) throw new InputError(`${where}.window`, 'needs "above"')
  const thresholds = [input.above ?? []].flat().map((amount): [Address, bigint] => {
    const token = unitOf(names, amount)
    if (!token)
      throw new InputError(
        `${where}.above`,
        'needs a unit, which says what is counted',
        'Write it like "100 USDC".',
      )
    return [token, parseAmount(names, amount, `${where}.above`)]
  })
  return {
    approvers,
    required,
    above: input.above === undefined ? undefined : new Map(thresholds),
    window: input.above === undefined || window === 'action' ? undefined : window,
    expiresAfter,
  }
}
