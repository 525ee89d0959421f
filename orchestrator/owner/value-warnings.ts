import type { Address } from 'viem'
import { nameOf } from '../model/index.ts'
import {
  isCoveredByLosses,
  openArguments,
  type Policy,
  type PolicyWarning,
  priceSource,
  type Rule,
} from '../policy/index.ts'

/** Whether a rule allows an exchange whose rate nothing in its calldata fixes. */
function isUnpriced({ names }: Policy, rule: Rule): boolean {
  const { fn, known, targets = [], expect } = rule
  if (!fn || expect?.some(({ kind }) => kind === 'receive')) return false
  if (known)
    return (
      known.role === 'liquidity' ||
      (!known.gives && [...targets].some((at) => names.tokens.get(at)?.underlying))
    )
  return openArguments(rule).some(({ type, maxLength }) => type === 'bytes' && maxLength === undefined)
}

/** The tokens that presets move: their assets, and the deposits and shares that stand for those. */
function presetTokens({ names, uses }: Policy): Address[] {
  const written = uses.flatMap(({ terms }) => [
    ...terms.assets,
    ...terms.markets.flatMap(({ loan, collateral }) => [loan, collateral]),
  ])
  const tokens = [...names.tokens.values()]
  const assets = tokens.filter(
    ({ name, address }) => written.includes(name) || written.some((one) => one.toLowerCase() === address),
  )
  const held = tokens.filter(
    ({ price, debtOf, standard }) =>
      !debtOf &&
      standard === 'erc20' &&
      assets.some(({ address }) => price && 'token' in price && price.token === address),
  )
  return [...assets, ...held].map(({ address }) => address)
}

/** Finds where a policy leaves value or debt unbounded, or lacks a limit that its presets need. */
export function valueWarnings(policy: Policy): PolicyWarning[] {
  const { names, limits, rules, uses } = policy
  const warnings: PolicyWarning[] = []
  const warn = (code: string, message: string): void => void warnings.push({ code, message })
  for (const rule of rules) {
    const { known } = rule
    const subject = subjectOf(rule)
    if ((known?.abi.name === 'borrow' || known?.right === 'delegation') && limits.debts?.max === undefined)
      warn(
        'NO_DEBT_CAP',
        `${subject} allows borrowing, but debts have no cap, so that will be refused; add "debts": { "max": "… USD", "minHealth": "1.5" }`,
      )
    if (known?.gives && known.right)
      warn(
        'GRANTS_RIGHT',
        `${subject} lets another account borrow or withdraw against the wallet, outside the gate`,
      )
    if (!rule.use && !limits.losses?.perAction && isUnpriced(policy, rule))
      warn(
        'VALUE_UNCHECKED',
        `${subject} allows an exchange at any rate; give its tokens a "price", and set "losses.perAction"`,
      )
  }
  if (uses.length > 0 && !(limits.losses?.perAction && limits.losses.windows.length > 0))
    warn(
      'NO_LOSS_LIMIT',
      'presets need "losses" to refuse a bad price; add "losses": { "perAction": "1%", "windows": [{ "max": "… USD", "window": "24h" }] }',
    )
  for (const token of presetTokens(policy)) {
    const name = nameOf(names, token)
    const { price } = names.tokens.get(token) ?? {}
    if (!price && !priceSource(names, token))
      warn(
        'NO_PRICE',
        `${name} has no price, so it is worth nothing when it arrives; give ${name === 'ETH' ? 'WETH' : 'it'} a "price" in policy.json`,
      )
    const mayLeave =
      isCoveredByLosses(names, limits, token) || limits.outflows.some((cap) => cap.token === token)
    if (price && 'token' in price && !mayLeave)
      warn(
        'NO_OUTFLOW_CAP',
        `${name} has neither a loss budget nor an outflow cap, so it could not be withdrawn`,
      )
  }
  return warnings
}

/** What a warning calls a rule: by its own name, or by that of its preset. */
export function subjectOf({ name, use }: Rule): string {
  return use ? `preset "${use}"` : `rule "${name}"`
}
