import { type Address, type Hex, toHex } from 'viem'
import { allowanceQuery, isSilent, readAll, type StateView, wordOf, wordQuery } from '../chain/index.ts'
import { type Names, nameOf, type Token } from '../model/index.ts'
import { FEED_GETTERS, INTERFACE_IDS, TOKEN_GETTERS, VAULT_GETTERS } from '../protocols/index.ts'

/** A field of a policy's token that the chain does not bear out. `problem` follows the token's name. */
export type TokenFault = {
  name: string
  field: 'address' | 'decimals' | 'standard' | 'underlying' | 'debtOf' | 'price'
  problem: string
  mend: string
}

type Fault = Omit<TokenFault, 'name'>

/** What a contract's own getters say it is. */
type Facts = { standards: Token['standard'][]; decimals?: bigint }

/** Compares each token of a policy with the chain. */
export async function findTokenFaults(view: StateView, names: Names): Promise<TokenFault[]> {
  const tokens = [...names.tokens.values()].filter(({ standard }) => standard !== 'native')
  const [decimals, balances] = await Promise.all([
    readAll(
      view,
      tokens.map(({ address }) => wordQuery(address, TOKEN_GETTERS.decimals)),
    ),
    readAll(
      view,
      tokens.map(({ address }) => wordQuery(address, TOKEN_GETTERS.balanceOf, names.wallet)),
    ),
  ])
  const faults = tokens.map(async (token, index): Promise<Fault | undefined> => {
    if (isSilent(decimals[index]) && isSilent(balances[index]))
      return {
        field: 'address',
        problem: 'has no code on this chain, or answers nothing',
        mend: CHECK_ADDRESS,
      }
    const said = wordOf(decimals[index])
    const hasBalances = wordOf(balances[index]) !== undefined
    const isPlain = token.standard === 'erc20' && said !== undefined && hasBalances
    const standards = isPlain
      ? [token.standard]
      : await readStandards(view, token.address, names.wallet, hasBalances)
    return (
      judge(token, { standards, decimals: said }) ??
      (await judgeUnderlying(view, names, token)) ??
      (await judgeDebt(view, names, token)) ??
      (await judgeFeed(view, token))
    )
  })
  const found = await Promise.all(faults)
  return tokens.flatMap(({ name }, index) => (found[index] ? [{ name, ...found[index] }] : []))
}

const CHECK_ADDRESS = 'Check the address, or remove the token until it works.'

/** The standards that a contract may follow. Early NFTs do not announce theirs. */
async function readStandards(
  view: StateView,
  token: Address,
  wallet: Address,
  hasBalances: boolean,
): Promise<Token['standard'][]> {
  const supports = (id: Hex) => wordQuery(token, TOKEN_GETTERS.supportsInterface, BigInt(id) << 224n)
  const answers = await readAll(view, [
    supports(INTERFACE_IDS.erc721),
    supports(INTERFACE_IDS.erc1155),
    wordQuery(token, TOKEN_GETTERS.allowance, wallet, wallet),
    wordQuery(token, TOKEN_GETTERS.balanceOfId, wallet, 0n),
  ])
  const [is721, is1155, allowance, balanceOfId] = answers.map((answer) => wordOf(answer))
  const shown = [
    hasBalances && allowance !== undefined && ('erc20' as const),
    hasBalances && is721 === 1n && ('erc721' as const),
    (is1155 === 1n || balanceOfId !== undefined) && ('erc1155' as const),
  ].filter((standard) => standard !== false)
  return shown.length === 0 && hasBalances ? ['erc20', 'erc721'] : shown
}

function judge({ standard, decimals }: Token, facts: Facts): Fault | undefined {
  const [shown] = facts.standards
  if (!shown) return { field: 'address', problem: 'does not answer balanceOf()', mend: CHECK_ADDRESS }
  if (!facts.standards.includes(standard))
    return {
      field: 'standard',
      problem: `answers as an ${shown} on chain, but is an ${standard} in the policy`,
      mend: `Set "standard" to "${shown}", or check the address.`,
    }
  // With no decimals, an amount is a count of the smallest unit, so it can never mean more than it says.
  if (decimals === 0 && (standard !== 'erc20' || facts.decimals === undefined)) return undefined
  if (facts.decimals === undefined)
    return {
      field: 'decimals',
      problem: `does not answer decimals(), so nothing confirms the policy's ${decimals}`,
      mend: 'Check the address. If the token has no decimals(), set "decimals" to 0 and count it in base units.',
    }
  if (facts.decimals === BigInt(decimals)) return undefined
  return {
    field: 'decimals',
    problem: `has ${facts.decimals} decimals on chain, but ${decimals} in the policy`,
    mend: `Set "decimals" to ${facts.decimals}, or check the address.`,
  }
}

/** A vault from before ERC-4626 has no `asset()`. The trace of each deposit still shows what it takes. */
async function judgeUnderlying(
  view: StateView,
  names: Names,
  { address, underlying }: Token,
): Promise<Fault | undefined> {
  if (!underlying) return undefined
  const asset = wordOf((await readAll(view, [wordQuery(address, VAULT_GETTERS.asset)]))[0])
  if (asset === undefined || asset === BigInt(underlying)) return undefined
  const shown = nameOf(names, toHex(BigInt.asUintN(160, asset), { size: 20 }))
  return {
    field: 'underlying',
    problem: `is a vault of ${shown} on chain, but of ${nameOf(names, underlying)} in the policy`,
    mend: `Set "underlying" to "${shown}", or check the address.`,
  }
}

/** A debt that is priced as an asset would make each loan look like a gain. An asset marked as a debt could leave unseen. */
async function judgeDebt(
  view: StateView,
  { wallet }: Names,
  { address, price, debtOf }: Token,
): Promise<Fault | undefined> {
  if (!price || price.kind === 'vault') return undefined
  const grants = (['delegation', 'token'] as const).map((via) =>
    allowanceQuery({ via, token: address, spender: wallet }, wallet),
  )
  const [isDelegable, isSpendable] = (await readAll(view, grants)).map(
    (answer) => wordOf(answer) !== undefined,
  )
  if (debtOf && isSpendable && !isDelegable)
    return {
      field: 'debtOf',
      problem: 'answers as a token that can be spent, not as a debt',
      mend: 'Remove "debtOf", or check the address.',
    }
  if (!debtOf && isDelegable && !isSpendable)
    return {
      field: 'debtOf',
      problem: 'answers as a debt, but has a price as an asset',
      mend: 'Replace "price" with "debtOf".',
    }
  return undefined
}

async function judgeFeed(view: StateView, { price }: Token): Promise<Fault | undefined> {
  if (price?.kind !== 'feed') return undefined
  const [round] = await readAll(view, [wordQuery(price.feed, FEED_GETTERS.latestRoundData)])
  if (wordOf(round, 2) !== undefined) return undefined
  return {
    field: 'price',
    problem: 'has a feed that does not answer as a Chainlink feed',
    mend: "Check the feed's address.",
  }
}
