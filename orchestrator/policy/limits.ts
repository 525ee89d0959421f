import { type Address, type Hex, pad, parseEther } from 'viem'
import { quote } from '../base/index.ts'
import {
  type Duration,
  InputError,
  NATIVE,
  type Names,
  nameOf,
  ONE,
  parseAmount,
  resolveAddress,
  resolveToken,
} from '../model/index.ts'
import { listedToken } from './listed-token.ts'
import { priceSource } from './prices.ts'
import type { InvariantsFile } from './schema.ts'

/** Bounds on a token's allowances: to any one spender, and to all together. */
export type AllowanceCap = { perSpender: bigint; aggregate: bigint; maxAge?: Duration }

/** A bound on a running total: over a rolling window, or for all time. `index` is its place in its list. */
export type WindowCap = { max: bigint; window?: Duration; index: number }

/** A bound on what leaves, narrowed by recipient, rule and agent if it says so. */
export type OutflowCap = WindowCap & {
  token: Address
  to?: Address
  perRecipient?: true
  rule?: string
  agent?: string
}

/** A storage slot that no action may change. */
export type WatchedSlot = { address: Address; slot: Hex; equals?: Hex }

/** `invariants.json`, resolved and with its defaults. */
export type Limits = {
  allowances: ReadonlyMap<Address, AllowanceCap>
  outflows: OutflowCap[]
  minBalances: { token: Address; min: bigint }[]
  feePerAction: bigint
  feeWindows: WindowCap[]
  actionWindows: WindowCap[]
  storage: WatchedSlot[]
  /** `perAction` is a share of `ONE`, and the windows are in dollars. */
  losses?: { perAction?: { share: bigint; text: string }; windows: WindowCap[] }
  debts?: { max?: bigint }
  /** It binds with no `debts` too, since a wallet may come with a loan. */
  minHealth: bigint
}

/** Leaves room for collateral to fall by a fifth. */
const DEFAULT_MIN_HEALTH = '1.25'

/** Whether the loss budgets bound what leaves of a token, so that it needs no outflow cap. */
export function isCoveredByLosses(names: Names, { losses }: Limits, token: Address): boolean {
  return losses !== undefined && losses.windows.length > 0 && priceSource(names, token) !== undefined
}

function compileValueLimits(
  { losses, debts }: InvariantsFile,
  source: string,
): Pick<Limits, 'losses' | 'debts' | 'minHealth'> {
  const figure = (text: string): bigint => parseEther(text.replace(/ USD$|%$/, ''))
  const minHealth = figure(debts?.minHealth ?? DEFAULT_MIN_HEALTH)
  if (minHealth < ONE)
    throw new InputError(
      `${source}: debts.minHealth`,
      'is below 1, where a loan is liquidated',
      'Write a figure such as "1.5".',
    )
  return {
    losses: losses && {
      perAction: losses.perAction
        ? { share: figure(losses.perAction) / 100n, text: losses.perAction }
        : undefined,
      windows: (losses.windows ?? []).map(({ max, window }, index) => ({ max: figure(max), window, index })),
    },
    debts: debts && { max: debts.max ? figure(debts.max) : undefined },
    minHealth,
  }
}

/** Room for 1.5 million gas at 3 gwei: far above Base's fees, far below a slipped decimal. */
const DEFAULT_FEE_PER_ACTION = parseEther('0.005')
/** Bounds what a looping agent can burn on gas in a day. */
const DEFAULT_FEE_WINDOWS: WindowCap[] = [
  { max: parseEther('0.1'), window: { text: '24h', seconds: 86_400 }, index: 0 },
]

/** Resolves `invariants.json` against the policy's names and rules. */
export function compileLimits(
  names: Names,
  known: { rules: ReadonlySet<string>; agents: ReadonlyMap<string, unknown> },
  file: InvariantsFile,
  source: string,
): Limits {
  const each = <In, Out>(
    field: string,
    items: In[] | undefined,
    compile: (item: In, at: string, index: number) => Out,
  ): Out[] => (items ?? []).map((item, index) => compile(item, `${source}: ${field}[${index}]`, index))

  const allowances = new Map<Address, AllowanceCap>()
  each('allowances', file.allowances, (cap, at) => {
    const named = resolveToken(names, cap.token, `${at}.token`)
    const token = names.rights.has(named) ? named : listedToken(names, cap.token, `${at}.token`).address
    if (token === NATIVE) throw new InputError(`${at}.token`, 'ETH has no allowances; name a token')
    if (allowances.has(token))
      throw new InputError(`${at}.token`, `${nameOf(names, token)} is capped twice`, 'Keep one.')
    allowances.set(token, {
      perSpender: parseAmount(names, cap.perSpender, `${at}.perSpender`, token),
      aggregate: parseAmount(names, cap.aggregate, `${at}.aggregate`, token),
      maxAge: cap.maxAge,
    })
  })

  const outflows = each('outflows', file.outflows, ({ asset, max, to, ...cap }, at, index): OutflowCap => {
    const token = listedToken(names, asset, `${at}.asset`).address
    if (to !== undefined && cap.perRecipient)
      throw new InputError(at, 'may have only one of "to" and "perRecipient"', 'Write a cap for each.')
    if (cap.agent !== undefined && !known.agents.has(cap.agent))
      throw new InputError(`${at}.agent`, `policy.json has no agent named ${quote(cap.agent)}`)
    if (cap.rule !== undefined && !known.rules.has(cap.rule))
      throw new InputError(`${at}.rule`, `policy.json has no rule named ${quote(cap.rule)}`)
    const recipient = to === undefined ? undefined : resolveAddress(names, to, `${at}.to`)
    return { ...cap, index, token, to: recipient, max: parseAmount(names, max, `${at}.max`, token) }
  })

  const { perAction, windows } = file.fees ?? {}
  return {
    ...compileValueLimits(file, source),
    allowances,
    outflows,
    minBalances: each('minBalances', file.minBalances, ({ asset, min }, at) => {
      const token = listedToken(names, asset, `${at}.asset`).address
      if (names.tokens.get(token)?.standard === 'erc1155')
        throw new InputError(
          `${at}.asset`,
          'an ERC-1155 collection has no single balance',
          'Use an outflow cap.',
        )
      return { token, min: parseAmount(names, min, `${at}.min`, token) }
    }),
    feePerAction: parseAmount(
      names,
      perAction ?? DEFAULT_FEE_PER_ACTION,
      `${source}: fees.perAction`,
      NATIVE,
    ),
    feeWindows: windows
      ? each('fees.windows', windows, ({ max, window }, at, index) => ({
          max: parseAmount(names, max, `${at}.max`, NATIVE),
          window,
          index,
        }))
      : DEFAULT_FEE_WINDOWS,
    actionWindows: each('actions', file.actions, ({ max, window }, _at, index) => ({
      max: BigInt(max),
      window,
      index,
    })),
    storage: each('storage', file.storage, ({ address, slot, equals }, at) => ({
      address: resolveAddress(names, address, `${at}.address`),
      slot: toWord(slot),
      equals: equals === undefined ? undefined : toWord(equals),
    })),
  }
}

function toWord(hex: string): Hex {
  return pad(hex.toLowerCase() as Hex)
}
