import type { Address } from 'viem'
import { z } from 'zod'
import { wireAddress } from '../../base/index.ts'
import {
  describeAmount,
  InputError,
  type Names,
  nameOf,
  ONE,
  parseWholeTokens,
  Refusal,
  type Token,
} from '../../model/index.ts'
import type { Rule } from '../../policy/index.ts'

const figure = z
  .string()
  .regex(/^\d{1,78}$/)
  .transform(BigInt)

/** Version 1 of x402 calls the price `maxAmountRequired`. */
const offerSchema = z.object({
  asset: wireAddress,
  payTo: wireAddress,
  amount: figure.optional(),
  maxAmountRequired: figure.optional(),
  extra: z.object({ assetTransferMethod: z.unknown().optional() }).nullish(),
})

function isDollar({ name, price }: Token): boolean {
  return price?.kind === 'fixed' ? price.usd === ONE : /usd/i.test(name)
}

/** The caller's `maxAmount` in each token of some rules that it can be read in. Throws if there is none. */
export function limitsOf(
  names: Names,
  rules: readonly Rule[],
  maxAmount: string,
  where: string,
): Map<Address, bigint> {
  const tokens = new Set(
    rules.flatMap(({ sign }) => (sign && 'token' in sign && names.tokens.get(sign.token)) || []),
  )
  const mend = `Write a figure and its token: ${[...tokens].map(({ name }) => name).join(' or ')}.`
  const inDollars = maxAmount.startsWith('$')
  const limits = new Map<Address, bigint>()
  let problem: InputError | undefined
  for (const token of [...tokens].filter((one) => !inDollars || isDollar(one))) {
    try {
      limits.set(token.address, parseWholeTokens(names, maxAmount.slice(Number(inDollars)), where, token))
    } catch (error) {
      if (!(error instanceof InputError)) throw error
      problem ??= error
    }
  }
  if (limits.size === 0)
    throw problem ?? new InputError(where, 'is in dollars, and no rule pays in those', mend)
  // The server picks the token, and would pick the dearest.
  if (limits.size > 1 && !inDollars) throw new InputError(where, 'does not say which token it counts', mend)
  return limits
}

/**
 * The first of a server's offers that is within the limits. One whose payee a rule lists goes first, and then
 * one that needs no allowance to Permit2. The gate still judges what is signed.
 */
export function chooseOffer<Offer>(
  { names, rules, limits }: { names: Names; rules: readonly Rule[]; limits: ReadonlyMap<Address, bigint> },
  version: number,
  offers: readonly Offer[],
): { offer: Offer; token: Address } {
  const priced = offers.flatMap((offer) => {
    const terms = offerSchema.safeParse(offer).data
    const price = version === 1 ? terms?.maxAmountRequired : terms?.amount
    if (!terms || price === undefined || !limits.has(terms.asset)) return []
    const isListed = rules.some(
      ({ sign }) =>
        sign && 'token' in sign && sign.token === terms.asset && (sign.parties?.has(terms.payTo) ?? true),
    )
    const rank = (isListed ? 0 : 2) + Number(terms.extra?.assetTransferMethod === 'permit2')
    return { offer, token: terms.asset, price, rank }
  })
  const [best] = priced
    .filter(({ token, price }) => price <= (limits.get(token) ?? 0n))
    .sort((a, b) => a.rank - b.rank)
  if (best) return best
  const [cheapest] = priced.sort((a, b) => Number(a.price - b.price))
  const tokens = [...limits.keys()].map((token) => nameOf(names, token)).join(' or ')
  throw new Refusal(
    'PRICE_NOT_ACCEPTED',
    cheapest
      ? `the server asks for ${describeAmount(names, cheapest.token, cheapest.price)}, which is above maxAmount`
      : `the server takes no payment in ${tokens}`,
    { hint: 'Nothing was signed.' },
  )
}
