import type { Address } from 'viem'
import { getAddress } from 'viem'
import { SIMULATION_EXECUTED } from '../../accounts/index.ts'
import { max, sum } from '../../base/index.ts'
import {
  balanceFrom,
  balanceQuery,
  describeRevert,
  readAll,
  type Trace,
  viewAt,
  wordOf,
} from '../../chain/index.ts'
import { type Forecast, lossesOf, outcomeOf } from '../../effects/index.ts'
import { readOutstanding } from '../../ledger/index.ts'
import { type Claim, describeAmount, ETHER, Frozen, NATIVE, type Names, Refusal } from '../../model/index.ts'
import { takenBy } from '../../policy/index.ts'
import { createNames, decodeDeclaration } from '../../protocols/index.ts'
import { freezeWallet, type Gate, hasOperator, journalFor } from '../wallet/index.ts'
import type { Context, Examined } from './context.ts'
import { asWalletPays, walletBalances } from './invariants.ts'

/** Stage 4: the wallet can pay, and the executor's own pre-flight succeeds. */
export async function checkSimulation(
  context: Context,
  examined: Examined,
  pending: readonly Claim[],
): Promise<void> {
  const { gate, id, standing, lookahead } = context
  const { executor } = gate.account
  const [first] = examined.plans
  // An order that has been judged can be pre-signed by a call, so it goes on to be recorded.
  if (!first && !executor.sign && !examined.claims[0]?.worth?.isOrder)
    throw new Refusal(
      'CANNOT_SIGN',
      `the ${executor.name} executor sends transactions only, and cannot sign typed data or messages`,
      {
        hint: 'Use a workspace with the local executor for signatures.',
      },
    )
  assertSolvent(context, examined, pending)
  if (!first) return
  await examined.route?.rehearse?.(first)
  const preflight = lookahead.preflight(first.order) ?? executor.simulate(first.order, journalFor(gate, id))
  await preflight.catch(async (error) => {
    if (!(error instanceof Refusal) || error.code !== SIMULATION_EXECUTED) throw error
    // Every retry would pay again, outside any budget.
    await freezeWallet(gate, { code: error.code, reason: error.message, epoch: standing.snapshot.epoch })
    throw new Frozen(error.code, `the wallet is frozen: ${error.message}`, {
      hint: 'Do not send it again. `interlock reconcile` finds and charges what was paid.',
    })
  })
}

/** Refuses what the balance cannot cover once the actions and payments ahead of it have landed. */
export function assertSolvent(
  { gate, ruling, standing }: Context,
  { plans, claims, readings, measured }: Examined,
  pending: readonly Claim[],
): void {
  const { names } = ruling.policy
  const paysGas = !gate.account.gas.mayBeSponsored
  if (paysGas && hasOperator(gate))
    assertOperatorCanPay(gate, standing.snapshot.balance, [...claims, ...pending])
  const ahead = pending.map((claim) => (paysGas ? asWalletPays(gate, claim) : { ...claim, fee: 0n }))
  for (const [index, claim] of claims.entries()) {
    const calls = plans[index]?.calls ?? []
    const losses = measured && lossesOf(outcomeOf(measured, index, index + calls.length))
    const reading = readings[index]
    for (const [token, balance] of reading ? walletBalances(names, reading) : []) {
      const lost = losses ? (losses.get(token) ?? 0n) : takenBy([claim], token)
      const needed = token === NATIVE ? max(lost, calls[0]?.value ?? 0n) : lost
      const fee = token === NATIVE ? gate.account.gas.toKeep(asWalletPays(gate, claim).fee) : 0n
      const committed = takenBy(ahead, token)
      const due = paysGas ? needed + fee : needed
      if (due > 0n && due + committed > balance)
        throw shortfall(names, { token, balance, needed, fee, committed })
    }
  }
}

function assertOperatorCanPay(
  { sender, wallet, account }: Gate,
  balance: bigint,
  claims: readonly Claim[],
): void {
  const fees = sum(claims.map(({ fee }) => fee))
  if (fees <= balance) return
  const [needs, holds] = [fees, balance].map((amount) => describeAmount(createNames(wallet), NATIVE, amount))
  throw new Refusal('INSUFFICIENT_BALANCE', `the operator may need ${needs} for fees, and holds ${holds}`, {
    hint: account.gas.fundingHint ?? `Send ETH to ${getAddress(sender)}.`,
  })
}

/** The refusal of calls that cannot run, whatever an executor might say of them. */
export async function explainFailure(
  { gate, ruling, standing, request }: Context,
  { steps, trace }: Forecast,
): Promise<Refusal> {
  const { names } = ruling.policy
  if (trace) return explainRevert(names, steps, trace)
  // The snapshot has the sender's balance only.
  const [held] = hasOperator(gate)
    ? await readAll(viewAt(gate.rpc, standing.snapshot.head), [balanceQuery(ETHER, gate.wallet)])
    : []
  const { pending } = await gate.ledger.read((db) => readOutstanding(db, standing.snapshot, request.resumes))
  return shortfall(names, {
    token: NATIVE,
    balance: wordOf(held) ?? standing.snapshot.balance,
    needed: sum(steps.map(({ call }) => call.value)),
    fee: gate.account.gas.toKeep(sum(steps.map(({ fee }) => fee))),
    committed: takenBy(
      pending.map((claim) => asWalletPays(gate, claim)),
      NATIVE,
    ),
  })
}

async function explainRevert(names: Names, steps: Forecast['steps'], trace: Trace): Promise<Refusal> {
  const index = trace.steps.length - 1
  const [view, step, revert] = [trace.views[index], steps[index], trace.steps[index]?.revert]
  const why = describeRevert(revert?.data, revert?.error ?? 'no reason given')
  const sent = step && decodeDeclaration(names, step.call)?.find((bound) => bound.kind === 'send')
  if (view && sent && sent.id === undefined && sent.token !== NATIVE) {
    const asset = { standard: 'erc20', address: sent.token } as const
    const balance = balanceFrom(
      asset,
      names.wallet,
      (await readAll(view, [balanceQuery(asset, names.wallet)]))[0],
    )
    if (balance !== undefined && balance < sent.least)
      return shortfall(names, { token: sent.token, balance, needed: sent.least, fee: 0n, committed: 0n }, why)
  }
  return new Refusal(
    'WOULD_REVERT',
    `${steps.length > 1 ? `call ${index}` : 'the call'} would revert: ${why}`,
    {
      hint: "The reason is the contract's own. Change the call or the state that it depends on.",
    },
  )
}

type Funds = { token: Address; balance: bigint; needed: bigint; fee: bigint; committed: bigint }

function shortfall(
  names: Names,
  { token, balance, needed, fee, committed }: Funds,
  revert?: string,
): Refusal {
  const show = (amount: bigint): string => describeAmount(names, token, amount)
  const short = max(0n, needed + fee + committed - balance)
  const available = max(0n, balance - fee - committed)
  const fees = fee > 0n ? ` and up to ${show(fee)} in fees` : ''
  const promised = committed > 0n ? `, ${show(committed)} of it reserved by earlier actions` : ''
  const reason = `the action needs ${show(needed)}${fees}, but the wallet holds ${show(balance)}${promised}: ${show(short)} short`
  return new Refusal('INSUFFICIENT_BALANCE', revert ? `${reason} (${revert})` : reason, {
    hint: available > 0n ? `Send at most ${show(available)}, or fund the wallet.` : 'Fund the wallet.',
    details: {
      token,
      balance: String(balance),
      needed: String(needed),
      shortfall: String(short),
      available: String(available),
    },
  })
}
