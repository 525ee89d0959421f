import { type Address, pad, toEventSelector } from 'viem'
import {
  type Bound,
  type DecodedCall,
  type EventLog,
  type KnownFunction,
  type Lending,
  type Names,
  nameOf,
  type Venue,
} from '../model/index.ts'
import { addressOf, approvalRules, callRule, type Preset, SELF } from './preset.ts'
import { allows, defineFunction, loses, losesAsTraced, type Protocol, selectorsOf } from './protocol.ts'
import { addressIn, INTEREST_TOPICS } from './token-events.ts'

/** The getters of a pool, and that of a debt token's delegations. */
export const AAVE_GETTERS = selectorsOf({
  account: 'getUserAccountData(address)',
  reserve: 'getReserveData(address)',
  borrowAllowance: 'borrowAllowance(address,address)',
})

const LIQUIDATION = toEventSelector('LiquidationCall(address,address,address,uint256,uint256,address,bool)')
/** A pool counts in dollars with 8 decimals. */
const BASE_UNIT = 10n ** 10n

/** Deposits and debts are tokens, so a pool adds only its totals. */
function poolVenue(at: Address): Venue {
  return {
    key: `aave:${at}`,
    at,
    describe: (names) => nameOf(names, at),
    getters: (wallet) => [[at, AAVE_GETTERS.account, wallet]],
    read: (states) =>
      states.map((words) => {
        const [debt, health] = [words(0, 1), words(0, 5)]
        if (debt === undefined || health === undefined) return undefined
        return { positions: [], debtUsd: debt * BASE_UNIT, health }
      }),
    liquidation: (wallet) => [LIQUIDATION, null, null, pad(wallet)],
  }
}

const venues = (at: Address): Venue[] => [poolVenue(at)]

/** The tokens that a trace minted or burned for the wallet, in order. Calldata names only their asset. */
function scaledTokens({ wallet }: Names, logs: readonly EventLog[]): Address[] {
  const holderOf = ({ topics }: EventLog): string | undefined =>
    topics[0] === INTEREST_TOPICS.mint
      ? topics[2]
      : topics[0] === INTEREST_TOPICS.burn
        ? topics[1]
        : undefined
  return logs.filter((log) => addressIn(holderOf(log) ?? '') === wallet).map(({ address }) => address)
}

/** A pool takes no more than is there, so an amount may stand for "all". */
function upTo(token: Address, amount: bigint, names: Names, logs: readonly EventLog[]): Bound {
  const traced = losesAsTraced(token, names, logs)
  return traced.kind === 'send' && amount < traced.most ? { ...traced, most: amount } : traced
}

/** Reads a call as a change to the wallet's own loan, if argument `owner` names the wallet. */
function onOwnLoan(kind: Lending['kind'], owner?: number): KnownFunction['lending'] {
  return ({ address, amount }: DecodedCall, names, logs) => {
    if (owner !== undefined && address(owner) !== names.wallet) return undefined
    const debtToken = kind === 'pledge' ? undefined : scaledTokens(names, logs)[0]
    return { kind, token: address(0), amount: amount(1), debtToken }
  }
}

const SUPPLY = defineFunction(
  'supply(address asset, uint256 amount, address onBehalfOf, uint16 referralCode)',
  {
    venues,
    lending: onOwnLoan('pledge', 2),
    declare: ({ address, amount }) => [loses(address(0), amount(1))],
  },
)

// Other contracts have this function too, so only a trace's events show that it was a pool's.
const WITHDRAW = defineFunction('withdraw(address asset, uint256 amount, address to)', {
  declare({ amount }, names, logs) {
    const [deposit] = scaledTokens(names, logs)
    return deposit && [upTo(deposit, amount(1), names, logs)]
  },
})

const BORROW = defineFunction(
  'borrow(address asset, uint256 amount, uint256 interestRateMode, uint16 referralCode, address onBehalfOf)',
  { venues, lending: onOwnLoan('borrow', 4) },
)

const REPAY = defineFunction(
  'repay(address asset, uint256 amount, uint256 interestRateMode, address onBehalfOf)',
  {
    venues,
    lending: onOwnLoan('repay', 3),
    declare: ({ address, amount }, names, logs) => [upTo(address(0), amount(1), names, logs)],
  },
)

const REPAY_WITH_DEPOSIT = defineFunction(
  'repayWithATokens(address asset, uint256 amount, uint256 interestRateMode)',
  {
    venues,
    lending: onOwnLoan('repay'),
    declare({ amount }, names, logs) {
      const [, deposit] = scaledTokens(names, logs)
      return deposit && [upTo(deposit, amount(1), names, logs)]
    },
  },
)

const SET_COLLATERAL = defineFunction('setUserUseReserveAsCollateral(address asset, bool useAsCollateral)', {
  venues,
  lending: ({ address, args }) => (args[1] ? { kind: 'pledge', token: address(0) } : undefined),
})

/** Lets another borrow against the wallet. It is called on the debt token. */
export const APPROVE_DELEGATION: KnownFunction = defineFunction(
  'approveDelegation(address delegatee, uint256 amount)',
  {
    right: 'delegation',
    gives: { kind: 'approve', party: 0, amount: 1 },
    ownAmount: 1,
    revokes: ({ amount }) => amount(1) === 0n,
    declare: ({ call, address, amount }) => [
      allows({ via: 'delegation', token: call.to, spender: address(0) }, amount(1)),
    ],
  },
)

// Where `getReserveData` has them, in every version of v3.
const [DEPOSIT_TOKEN_WORD, DEBT_TOKEN_WORD] = [8, 10]

const preset: Preset = {
  name: 'aave-v3@1',
  takes: 'assets',
  actions: { supply: 'supply', withdraw: 'withdraw', borrow: 'borrow', repay: 'repay' },
  promise: 'only for the wallet itself, with no flash loan and no credit delegation',
  rules({ at, assets, allow }) {
    const asset = { in: assets }
    const own = { asset, onBehalfOf: SELF }
    const byAction = {
      supply: [callRule('supply', at, SUPPLY, own), callRule('collateral', at, SET_COLLATERAL, { asset })],
      withdraw: [callRule('withdraw', at, WITHDRAW, { asset, to: SELF })],
      borrow: [callRule('borrow', at, BORROW, { ...own, interestRateMode: { in: [2] } })],
      repay: [
        callRule('repay', at, REPAY, own),
        callRule('repay-with-deposit', at, REPAY_WITH_DEPOSIT, { asset }),
      ],
    }
    const pays = allow.includes('supply') || allow.includes('repay')
    return [
      ...Object.entries(byAction).flatMap(([action, rules]) => (allow.includes(action) ? rules : [])),
      ...approvalRules(pays ? assets : [], [at]),
    ]
  },
  async survey({ at, assets }, chain) {
    if (!(await chain.read([at, AAVE_GETTERS.account, at]))?.[5])
      chain.fail('--at', 'does not answer as an Aave v3 pool')
    for (const { name, address } of assets) {
      const reserve = await chain.read([at, AAVE_GETTERS.reserve, address])
      const [deposit, debt] = [reserve?.[DEPOSIT_TOKEN_WORD], reserve?.[DEBT_TOKEN_WORD]]
      if (!deposit || !debt) return chain.fail('--assets', `the pool has no reserve of ${name}`)
      await chain.addToken(addressOf(deposit), { price: { as: name } }, `a${name}`)
      await chain.addToken(addressOf(debt), { debtOf: name }, `v${name}`)
    }
    return { at: chain.addAddress(at, 'pool') }
  },
}

/** Aave v3. */
export const aaveProtocol: Protocol = {
  functions: [
    SUPPLY,
    WITHDRAW,
    BORROW,
    REPAY,
    REPAY_WITH_DEPOSIT,
    SET_COLLATERAL,
    APPROVE_DELEGATION,
    defineFunction('setUserEMode(uint8 categoryId)', { venues }),
    // With a mode above 0 it ends as a debt, while its receiver keeps the funds.
    defineFunction(
      'flashLoan(address receiver, address[] assets, uint256[] amounts, uint256[] modes, address onBehalfOf, bytes params, uint16 referralCode)',
      { venues },
    ),
  ],
  venuesIn: (logs) =>
    logs.filter(({ topics }) => topics[0] === INTEREST_TOPICS.rates).map(({ address }) => poolVenue(address)),
  presets: [preset],
}
