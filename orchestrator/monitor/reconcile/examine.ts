import { type Address, type Hex, pad } from 'viem'
import {
  type Act,
  type Lens,
  readDelegatedActs,
  readPlainAct,
  readProvenAct,
  traceBlock,
  traceTransaction,
} from '../../accounts/index.ts'
import { addTo, sum } from '../../base/index.ts'
import {
  type Block,
  balanceFrom,
  balanceQuery,
  type CallTrace,
  ifServed,
  type Log,
  readAll,
  scanLogs,
  viewAt,
  wordOf,
  wordQuery,
} from '../../chain/index.ts'
import { netOf } from '../../effects/index.ts'
import { type Grant, isViaPermit2, NATIVE, type Names, tokensWithBalance } from '../../model/index.ts'
import { PERMIT_GETTERS, TOKEN_GETTERS, TRANSFER_TOPICS, transfersIn } from '../../protocols/index.ts'
import { readDrawable } from './drawable.ts'

/** A stranger's transaction with events that name the wallet. `frames` is only its own call if it has no trace. */
export type Foreign = { hash: Hex; logs: Log[]; frames: CallTrace['frames']; isTraced: boolean }

/** All that the chain shows of the wallet in one block. */
export type Examined = {
  number: bigint
  acts: Act[]
  foreign: Foreign[]
  isDelegated: boolean
  /** Each token's change by its getter, less what events and traces tell. Nothing if the node lacks the state or a receipt. */
  untold: Map<Address, bigint> | undefined
  /** Each token's ERC-2612 nonces that the block used: from the first, up to but not including the second. */
  permits: Map<Address, [bigint, bigint]> | undefined
  /** Whether the wallet has a delegate whose calls may be missing from `acts`, as the block has no trace. */
  isOpaque: boolean
  /** For such a block, the most that spenders can have drawn of each token. Nothing if the node lacks the state. */
  drawable?: Map<Address, bigint>
}

type Holdings = Map<Address, { balance?: bigint; permitNonce: bigint; scaled?: bigint }>

/** The wallet's balance and count of permits in each token, at the end of a block. */
export async function readHoldings({ rpc, wallet }: Lens, names: Names, block: bigint): Promise<Holdings> {
  const tokens = tokensWithBalance(names)
  const queries = tokens.flatMap((token) => [
    balanceQuery(token, wallet),
    wordQuery(token.address, PERMIT_GETTERS.nonces, wallet),
    wordQuery(token.address, TOKEN_GETTERS.scaledBalanceOf, wallet),
  ])
  const answers = await readAll(viewAt(rpc, block), queries)
  return new Map(
    tokens.map((token, index) => [
      token.address,
      {
        balance: balanceFrom(token, wallet, answers[3 * index]),
        permitNonce: wordOf(answers[3 * index + 1]) ?? 0n,
        scaled: token.standard === 'erc20' ? wordOf(answers[3 * index + 2]) : undefined,
      },
    ]),
  )
}

function untoldOf(lens: Lens, [before, after]: [Holdings, Holdings], acts: Act[], logs: Log[]) {
  const others = logs.filter(({ transactionHash }) => !acts.some(({ hash }) => hash === transactionHash))
  const untold = new Map<Address, bigint>()
  for (const [token, { balance, scaled }] of after) {
    const { balance: earlier, scaled: scaledEarlier } = before.get(token) ?? {}
    if (balance === undefined || earlier === undefined) continue
    const told = sum(
      acts.map(
        ({ wallet, changes, fee }) =>
          ((wallet === lens.wallet && changes.get(token)) || 0n) - (token === NATIVE ? fee : 0n),
      ),
    )
    const foreign = netOf(others.flatMap(transfersIn), token, lens.wallet)
    if (scaled === undefined || scaledEarlier === undefined)
      untold.set(token, balance - earlier - told - foreign)
    // Interest moves such a balance in every block. Only a fall in its scaled figure with no event is untold.
    else if (scaled < scaledEarlier && foreign === 0n && !acts.some(({ changes }) => changes.has(token)))
      untold.set(token, ((scaled - scaledEarlier) * earlier) / scaledEarlier)
  }
  return untold
}

/** Takes what strangers sent the wallet out of what is untold, so that a gift can hide or fake nothing. */
async function discountGifts(lens: Lens, block: bigint, untold: Map<Address, bigint>, acts: Act[]) {
  const address = [...untold].flatMap(([token, amount]) => (amount !== 0n && token !== NATIVE ? [token] : []))
  const topics = [TRANSFER_TOPICS.transfer, null, pad(lens.wallet)]
  for await (const { logs } of scanLogs(lens.rpc, { address, topics, fromBlock: block, toBlock: block })) {
    const gifts = logs.filter(({ transactionHash }) => !acts.some(({ hash }) => hash === transactionHash))
    for (const { asset, from, amount } of gifts.flatMap(transfersIn))
      if (from !== lens.wallet) addTo(untold, asset.address, -amount)
  }
}

/** The grants by which a token may have left: those known, and any that the parties to a transaction hold. */
function suspectGrants(known: readonly Grant[], foreign: Foreign[], untold: Examined['untold']): Grant[] {
  const parties = foreign.flatMap(({ logs, frames: [call] }) =>
    logs.flatMap(transfersIn).flatMap(({ asset }) => {
      const via = asset.standard === 'erc20' ? 'token' : 'operator'
      return (call ? [call.from, call.to] : []).map(
        (spender): Grant => ({ via, token: asset.address, spender }),
      )
    }),
  )
  const hasLeft = (token: Address): boolean =>
    (untold?.get(token) ?? 0n) < 0n ||
    foreign.some(({ logs }) => logs.some(({ address }) => address === token))
  return [...known.filter((grant) => !isViaPermit2(grant) && hasLeft(grant.token)), ...parties]
}

/**
 * Reads what the wallet did in a block and what was done to it. `logs` are the block's events that name it
 * as owner, and `grants` all that it is known ever to have given.
 */
export async function examineBlock(
  lens: Lens,
  names: Names,
  found: { block: Block; logs: Log[]; isDelegated: boolean; hasChanged: boolean },
  grants: readonly Grant[],
): Promise<Examined> {
  const { block, logs, isDelegated, hasChanged } = found
  const { number, transactions } = block
  const place = { number, logs }
  const acts = (await Promise.all(transactions.map((one) => readPlainAct(lens, one, place)))).filter(
    (act) => !!act,
  )
  const isForeign = ({ hash }: { hash: Hex }): boolean => !acts.some((act) => act.hash === hash)
  const logsOf = (hash: Hex): Log[] => logs.filter(({ transactionHash }) => transactionHash === hash)
  if (lens.history.allowsOutsideActs) {
    for (const { hash } of transactions.filter((one) => isForeign(one) && logsOf(one.hash).length > 0))
      acts.push(await readProvenAct(lens, hash, place))
    return { number, acts, foreign: [], isDelegated, untold: undefined, permits: undefined, isOpaque: false }
  }
  const mayDrive = transactions.some(
    (one) =>
      isForeign(one) && ((one.to === lens.wallet && one.input !== '0x') || logsOf(one.hash).length > 0),
  )
  if (acts.length === 0 && logs.length === 0 && !hasChanged && !(isDelegated && mayDrive))
    return { number, acts, foreign: [], isDelegated, untold: undefined, permits: undefined, isOpaque: false }

  const holdings = await ifServed(
    Promise.all([readHoldings(lens, names, number - 1n), readHoldings(lens, names, number)]),
  )
  const losesEther = holdings && (untoldOf(lens, holdings, acts, logs).get(NATIVE) ?? 0n) < 0n
  const named = await Promise.all(
    transactions
      .filter((one) => isForeign(one) && logsOf(one.hash).length > 0)
      .map(async (one) => ({ ...one, trace: await traceTransaction(lens.rpc, one.hash, number) })),
  )
  const isSuspect = isDelegated && (mayDrive || losesEther || acts.length === 0)
  const traced = isSuspect ? await traceBlock(lens, block, acts) : []
  const singly = named.flatMap(({ hash, trace }) => (trace ? [{ hash, ...trace }] : []))
  acts.push(...(await readDelegatedActs(lens, traced ?? singly, place)))
  const untold =
    holdings && acts.every(({ hasReceipt }) => hasReceipt) ? untoldOf(lens, holdings, acts, logs) : undefined
  if (untold) await discountGifts(lens, number, untold, acts)

  const foreign = named.filter(isForeign).map(({ hash, from, to, input, trace }): Foreign => {
    const frames = trace?.frames ?? (to ? [{ from, to, input }] : [])
    return { hash, logs: logsOf(hash), frames, isTraced: trace !== undefined }
  })
  const permits =
    holdings &&
    new Map(
      [...holdings[1]].map(([token, { permitNonce }]): [Address, [bigint, bigint]] => [
        token,
        [holdings[0].get(token)?.permitNonce ?? permitNonce, permitNonce],
      ]),
    )
  const isOpaque = traced === undefined
  const suspects = isOpaque ? suspectGrants(grants, foreign, untold) : []
  const drawable = isOpaque ? await readDrawable(lens, suspects, { number, logs, acts }) : undefined
  return { number, acts, foreign, isDelegated, untold, permits, isOpaque, drawable }
}
