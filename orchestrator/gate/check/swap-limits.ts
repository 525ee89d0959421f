import type { Address } from 'viem'
import { guardBounds, type Verified } from '../../accounts/index.ts'
import { addTo, max, sum } from '../../base/index.ts'
import { type Declaration, type Outcome, outcomeOf } from '../../effects/index.ts'
import {
  type Bound,
  describeAmount,
  grantKey,
  type Names,
  nameOf,
  Refusal,
  UNLIMITED,
} from '../../model/index.ts'
import type { Swap } from '../../protocols/index.ts'

// A trace shows today's price. Once signed, a swap is bound only by its calldata and by the guard.

/** One call, or the whole action: its swaps, and its traced outcome. */
type Span = { swaps: readonly Swap[]; outcome: Outcome; which: string }

/** How far below the trace the wallet's balance of a token can end. It is `UNLIMITED` if nothing bounds it. */
type Slippage = (token: Address) => bigint

/** Refuses swaps that could land on worse terms than were declared, or at any rate at all. */
export function assertSwapsLimited(verified: Verified, whole: Outcome, isEnforced: boolean): void {
  const { ruling, measured, declarations } = verified
  if (!ruling.matches.some(({ swaps }) => swaps)) return
  const { names } = ruling.policy
  const calls = ruling.matches.map(
    ({ swaps = [] }, index): Span => ({
      swaps,
      outcome: outcomeOf(measured, index, index + 1),
      which: ruling.matches.length > 1 ? `call ${index}: ` : '',
    }),
  )
  const byGuard = isEnforced ? guardSlippage(verified, calls, whole) : () => UNLIMITED
  if (ruling.declared) {
    const declaration = { bounds: ruling.declared, closed: true, author: 'its "expect"' }
    const all = { swaps: calls.flatMap(({ swaps }) => swaps), outcome: whole, which: '' }
    const byCalldata: Slippage = (token) => sum(calls.map((call) => calldataSlippage(call, token)))
    assertEnforced(names, declaration, all, byCalldata, byGuard)
  }
  for (const [index, call] of calls.entries()) {
    if (ruling.matches[index]?.isByVersion) assertBorneOut(names, call)
    if (!isEnforced) assertPaysOnce(verified, index, call)
    assertSomeLimit(names, call, byGuard, isEnforced ? ruling.declared : undefined)
    for (const declaration of declarations[index] ?? [])
      assertEnforced(names, declaration, call, (token) => calldataSlippage(call, token), byGuard)
  }
}

/** The most that some swaps' calldata lets them take of each token. */
export function mostSold(swaps: readonly Swap[] = []): Map<Address, bigint> {
  const sold = new Map<Address, bigint>()
  for (const { tokenIn, maxIn } of swaps) addTo(sold, tokenIn, maxIn)
  return sold
}

function leastBought(swaps: readonly Swap[], token: Address): bigint {
  return sum(swaps.filter(({ tokenOut }) => tokenOut === token).map(({ minOut }) => minOut))
}

function tokensOf(swaps: readonly Swap[]): Set<Address> {
  return new Set(swaps.flatMap(({ tokenIn, tokenOut }) => [tokenOut, tokenIn]))
}

function changeOf({ effects }: Outcome, token: Address): bigint {
  return sum(
    effects.map((effect) => {
      if ((effect.kind !== 'send' && effect.kind !== 'receive') || effect.asset.address !== token) return 0n
      return effect.kind === 'send' ? -effect.amount : effect.amount
    }),
  )
}

function calldataSlippage({ swaps, outcome }: Span, token: Address): bigint {
  if (!tokensOf(swaps).has(token)) return 0n
  const worst = leastBought(swaps, token) - (mostSold(swaps).get(token) ?? 0n)
  return max(0n, changeOf(outcome, token) - worst)
}

/** The guard sees only the end of a bundle, so any one call can use up all the room that its bound leaves. */
function guardSlippage(verified: Verified, calls: readonly Span[], whole: Outcome): Slippage {
  const { ruling, declarations, absent } = verified
  const { policy, intent, declared } = ruling
  const { names } = policy
  const steps = calls.map(({ outcome }) => outcome)
  const bounds = guardBounds({ names, calls: intent.calls, declared, declarations, whole, steps, absent })
  return (token) => {
    const bound = bounds
      .filter((one) => one.kind === 'balance')
      .find(({ asset, holder }) => asset.address === token && holder === names.wallet)
    return bound && bound.leastChange > -UNLIMITED ? changeOf(whole, token) - bound.leastChange : UNLIMITED
  }
}

/** The worst change of a token's balance that a declaration allows, if it sets a limit. */
function declaredWorst({ bounds, closed }: Declaration, token: Address): bigint | undefined {
  const moves = bounds
    .filter((bound) => bound.kind === 'send' || bound.kind === 'receive')
    .filter((move) => move.token === token)
  if (moves.length === 0) return closed ? 0n : undefined
  // Exact amounts restate the trace, as a pasted dry run does. The calldata then holds the limits.
  if (moves.every(({ least, most }) => least === most && most > 0n)) return undefined
  return sum(moves.map((move) => (move.kind === 'send' ? -move.most : move.least)))
}

function assertEnforced(
  names: Names,
  declaration: Declaration,
  { swaps, outcome, which }: Span,
  byCalldata: Slippage,
  byGuard: Slippage,
): void {
  for (const token of tokensOf(swaps)) {
    const worst = declaredWorst(declaration, token)
    if (worst === undefined) continue
    const room = changeOf(outcome, token) - worst
    const tolerance = names.tokens.get(token)?.tolerance ?? 0n
    if (byCalldata(token) <= room + tolerance || byGuard(token) <= room + tolerance) continue

    const show = (amount: bigint): string => describeAmount(names, token, amount)
    const gap = byCalldata(token) - room
    const inAll = swaps.length > 1 ? ', over all the swaps' : ''
    const isBought = swaps.some(({ tokenOut }) => tokenOut === token)
    const limit = isBought ? leastBought(swaps, token) : (mostSold(swaps).get(token) ?? 0n)
    const [field, needed, bound] = isBought
      ? ['minimum output', limit + gap, 'at least']
      : ['maximum input', max(0n, limit - gap), 'at most']
    throw new Refusal(
      'SWAP_LIMIT_NOT_ENFORCED',
      `${which}the calldata's ${field} is ${show(limit)}, but keeping to ${declaration.author} if the price moves takes ${bound} ${show(needed)}${inAll}`,
      {
        hint: `Set the ${field} in the calldata to ${bound} ${show(needed)}${inAll}.${isBought ? WHERE : ''}`,
      },
    )
  }
}

/** Versions of a router lay some inputs out differently, so limits that the trace breaks are not the ones it reads. */
function assertBorneOut(names: Names, { swaps, outcome, which }: Span): void {
  for (const token of tokensOf(swaps)) {
    const worst = leastBought(swaps, token) - (mostSold(swaps).get(token) ?? 0n)
    if (changeOf(outcome, token) + (names.tokens.get(token)?.tolerance ?? 0n) >= worst) continue
    throw new Refusal(
      'SWAP_LIMIT_NOT_ENFORCED',
      `${which}the trace breaks the calldata's own limit on ${nameOf(names, token)}, so the router does not read it as the gate does`,
      { hint: "Build the call for this router's version." },
    )
  }
}

const WHERE =
  ' Output that the router holds needs it in the sweepToken or unwrapWETH9, and an exact output has none with a price limit.'

/** `guarded` is what the caller declared, if the guard holds the whole action to it. */
function assertSomeLimit(
  names: Names,
  { swaps, outcome, which }: Span,
  byGuard: Slippage,
  guarded: readonly Bound[] = [],
): void {
  for (const { tokenIn, tokenOut, maxIn } of swaps) {
    // The decoder's own "at least 1" is nobody's minimum.
    const hasMinimum =
      leastBought(swaps, tokenOut) > 0n ||
      changeOf(outcome, tokenOut) - byGuard(tokenOut) > 1n ||
      guarded.some((bound) => bound.kind === 'receive' && bound.token === tokenOut && bound.least > 0n)
    if (!hasMinimum)
      throw new Refusal(
        'NO_MINIMUM_OUTPUT',
        `${which}the calldata sets no minimum output, so the swap could pay any amount of ${nameOf(names, tokenOut)}, or none`,
        { hint: `Set the minimum output in the calldata to the least that you would take.${WHERE}` },
      )
    if (maxIn >= UNLIMITED && byGuard(tokenIn) === UNLIMITED)
      throw new Refusal(
        'NO_MAXIMUM_INPUT',
        `${which}the calldata sets no maximum input, so the swap could take any amount of ${nameOf(names, tokenIn)}`,
        { hint: 'Set the maximum input in the calldata to the most that you would pay.' },
      )
  }
}

/** A pool pays out before it is paid, so a hostile token can take the router's ETH and leave it to draw WETH. */
function assertPaysOnce({ ruling, measured }: Verified, index: number, { swaps, which }: Span): void {
  const spender = ruling.intent.calls[index]?.to as Address
  for (const { mayDrawInstead: token } of swaps) {
    if (
      !token ||
      !measured.readings[index]?.allowances.get(grantKey({ via: 'token', token, spender }))?.amount
    )
      continue
    const name = nameOf(ruling.policy.names, token)
    throw new Refusal(
      'SWAP_LIMIT_NOT_ENFORCED',
      `${which}a token in the path that the policy does not list could take the ETH, and the router would then draw ${name} as well`,
      { hint: `Pay with ${name}, or first revoke the router's ${name} allowance.` },
    )
  }
}
