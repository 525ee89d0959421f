import type { Address } from 'viem'
import {
  type Bound,
  type Fn,
  InputError,
  type KnownFunction,
  NATIVE,
  type Names,
  parseAmount,
  parseFunction,
  resolveAddresses,
  resolveBounds,
} from '../model/index.ts'
import { type ApprovalTerms, compileApproval } from './approval.ts'
import { type Condition, compileConditions } from './conditions.ts'
import type { RuleInput } from './schema.ts'
import { compileSignTerms, resolveAssets, type SignTerms } from './sign-rules.ts'

/** A rule, ready to match calls. */
export type Rule = {
  name: string
  /** Any target, if unset. */
  targets?: ReadonlySet<Address>
  /** Empty calldata only, if unset. */
  fn?: Fn
  /** What a protocol says of `fn`. */
  known?: KnownFunction
  conditions: Condition[]
  maxValue: bigint
  attributionTag: boolean
  expect?: Bound[]
  revokes: boolean
  /** If set, it allows signatures and no call. */
  sign?: SignTerms
  approval?: ApprovalTerms
  /** The only tokens that its swaps may trade. Any, if unset. */
  assets?: ReadonlySet<Address>
  /** The entry of `use` that it comes from. */
  use?: string
  /** A `bytes32` argument that has no condition. */
  openWord?: string
}

/** Resolves one rule. `functions` shares a parsed signature between rules, so that a call is decoded once. */
export function compileRule(names: Names, input: RuleInput, where: string, functions: Map<string, Fn>): Rule {
  const sign = compileSignTerms(names, input, where)
  const approval = input.approval && compileApproval(names, input.approval, `${where}.approval`)
  if (sign)
    return {
      name: input.name,
      conditions: [],
      maxValue: 0n,
      attributionTag: false,
      revokes: false,
      sign,
      approval,
    }
  if (input.revokes) {
    const extra = (['function', 'args', 'maxValue', 'expect'] as const).find((key) => key in input)
    if (extra)
      throw new InputError(
        `${where}.${extra}`,
        'cannot stand beside "revokes"',
        'Put it in a rule of its own.',
      )
  } else if (input.to === undefined) {
    throw new InputError(`${where}.to`, 'is missing', 'List the addresses that this rule may call.')
  }
  const targets = resolveAddresses(names, input.to, `${where}.to`)
  let fn: Fn | undefined
  if (input.function !== undefined) {
    fn = functions.get(input.function) ?? parseFunction(input.function, `${where}.function`)
    functions.set(input.function, fn)
  } else if (input.args) {
    throw new InputError(`${where}.args`, 'needs "function"')
  }
  const known = fn && names.functions.get(fn.selector)
  if (input.assets && known?.role !== 'swap')
    throw new InputError(`${where}.assets`, 'applies only to a swap or an order', 'Put limits under "args".')
  return {
    ...(fn
      ? compileConditions(
          { names, fn, targets: [...(targets ?? [])], where: `${where}.args` },
          input.args ?? {},
        )
      : { conditions: [] }),
    assets: resolveAssets(names, input.assets, `${where}.assets`),
    name: input.name,
    targets,
    fn,
    known,
    maxValue: parseAmount(names, input.maxValue ?? 0, `${where}.maxValue`, NATIVE),
    attributionTag: input.attributionTag ?? false,
    expect: input.expect && resolveBounds(names, input.expect, `${where}.expect`),
    revokes: input.revokes ?? false,
    approval,
  }
}
