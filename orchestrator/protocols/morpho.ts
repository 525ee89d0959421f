import {
  type Address,
  encodeAbiParameters,
  type Hex,
  keccak256,
  pad,
  toEventSelector,
  zeroAddress,
} from 'viem'
import { lowerAddress, max, min } from '../base/index.ts'
import {
  type DecodedCall,
  type Getter,
  type Holdings,
  type KnownFunction,
  type Lending,
  nameOf,
  UNLIMITED,
  type Venue,
  type Words,
  wordAt,
} from '../model/index.ts'
import { addressOf, approvalRules, callRule, type Market, type Preset, SELF } from './preset.ts'
import { allows, defineFunction, loses, losesAsTraced, type Protocol, selectorsOf } from './protocol.ts'

/** The getters of Morpho Blue, and that of a market's oracle. */
export const MORPHO_GETTERS = selectorsOf({
  position: 'position(bytes32,address)',
  market: 'market(bytes32)',
  params: 'idToMarketParams(bytes32)',
  isAuthorized: 'isAuthorized(address,address)',
  price: 'price()',
})

const BORROWED = toEventSelector('Borrow(bytes32,address,address,address,uint256,uint256)')
const WITHDRAWN = toEventSelector('Withdraw(bytes32,address,address,address,uint256,uint256)')
const RELEASED = toEventSelector('WithdrawCollateral(bytes32,address,address,address,uint256)')
const LIQUIDATED = toEventSelector(
  'Liquidate(bytes32,address,address,uint256,uint256,uint256,uint256,uint256)',
)
const ORACLE_UNITS = 10n ** 36n
const VIRTUAL_SHARES = 10n ** 6n
/** The most markets that one rule's conditions are unfolded into. */
const MAX_MARKETS = 64

type Params = [loan: Address, collateral: Address, oracle: Address, irm: Address, lltv: bigint]

function idOf(params: Params): Hex {
  const address = { type: 'address' } as const
  return keccak256(encodeAbiParameters([address, address, address, address, { type: 'uint256' }], params))
}

/**
 * What shares are worth, from the totals that start at a word of `market`. A market adds its interest only when
 * it is touched, so the dearest of the states is the one that is up to date, and it values them all.
 */
function assetsOf(states: readonly Words[], first: number, shares: bigint): bigint {
  const values = states.map(
    (words) => (shares * ((words(1, first) ?? 0n) + 1n)) / ((words(1, first + 1) ?? 0n) + VIRTUAL_SHARES),
  )
  return max(0n, ...values)
}

function marketVenue(at: Address, params: Params): Venue {
  const [loan, collateral, oracle, , lltv] = params
  const id = idOf(params)
  function holdingsIn(words: Words, states: readonly Words[]): Holdings | undefined {
    const [supplied, borrowed, pledged] = [words(0, 0), words(0, 1), words(0, 2)]
    if (
      supplied === undefined ||
      borrowed === undefined ||
      pledged === undefined ||
      words(1, 5) === undefined
    )
      return undefined
    const debt = borrowed > 0n ? assetsOf(states, 2, borrowed) + 1n : 0n
    const [price, firstPrice] = [words(2), states[0]?.(2)]
    // A price that the action itself pushes up backs no loan.
    const backing =
      price === undefined ? undefined : (pledged * min(price, firstPrice ?? price)) / ORACLE_UNITS
    return {
      positions: [
        { kind: 'supply', token: loan, amount: assetsOf(states, 0, supplied) },
        { kind: 'debt', token: loan, amount: debt },
        { kind: 'collateral', token: collateral, amount: pledged },
      ],
      shares: [supplied, borrowed, pledged],
      health: debt === 0n ? UNLIMITED : backing === undefined ? undefined : (backing * lltv) / debt,
    }
  }
  return {
    key: `morpho:${at}:${id}`,
    at,
    describe: (names) =>
      `${nameOf(names, at)}'s ${nameOf(names, collateral)}/${nameOf(names, loan)} market ${id.slice(0, 10)}`,
    getters: (wallet): Getter[] => [
      [at, MORPHO_GETTERS.position, BigInt(id), wallet],
      [at, MORPHO_GETTERS.market, BigInt(id)],
      [oracle, MORPHO_GETTERS.price],
    ],
    read: (states) => states.map((words) => holdingsIn(words, states)),
    liquidation: (wallet) => [LIQUIDATED, id, null, pad(wallet)],
    takings: {
      topics: (wallet) => [[WITHDRAWN, RELEASED, BORROWED], id, pad(wallet)],
      read: ({ topics, data }) => ({
        caller: addressOf(wordAt(data.slice(2), 0)),
        token: topics[0] === RELEASED ? collateral : loan,
        amount: wordAt(data.slice(2), 1),
      }),
    },
  }
}

/** A market that only an event names. Its tokens are unknown, so all that it can say is that a debt rose. */
function unknownMarket(at: Address, id: Hex): Venue {
  return {
    key: `morpho:${at}:${id}`,
    at,
    describe: (names) => `${nameOf(names, at)}'s market ${id.slice(0, 10)}`,
    getters: (wallet) => [[at, MORPHO_GETTERS.position, BigInt(id), wallet]],
    read: (states) =>
      states.map((words) => ({ positions: [{ kind: 'debt', token: at, amount: words(0, 1) ?? 0n }] })),
  }
}

const venues: KnownFunction['venues'] = (at, valuesAt) => {
  let markets: unknown[][] = [[]]
  for (const member of [0, 1, 2, 3, 4]) {
    const values = valuesAt(0, member).map((value) => (member < 4 ? lowerAddress(String(value)) : value))
    markets = markets.flatMap((known) => values.map((value) => [...known, value])).slice(0, MAX_MARKETS)
  }
  return markets.map((params) => marketVenue(at, params as Params))
}

function tokenOf({ args }: DecodedCall, member: 'loanToken' | 'collateralToken'): Address {
  return lowerAddress((args[0] as Record<typeof member, string>)[member])
}

/** An amount of 0 means that the call counts in shares. */
const paysLoanToken: KnownFunction['declare'] = (decoded, names, logs) => {
  const [token, assets] = [tokenOf(decoded, 'loanToken'), decoded.amount(1)]
  return [assets > 0n ? loses(token, assets) : losesAsTraced(token, names, logs)]
}

function onOwnLoan(kind: Lending['kind'], owner: number): KnownFunction['lending'] {
  return (decoded, { wallet }) =>
    decoded.address(owner) === wallet
      ? { kind, token: tokenOf(decoded, kind === 'pledge' ? 'collateralToken' : 'loanToken') }
      : undefined
}

const MARKET =
  '(address loanToken, address collateralToken, address oracle, address irm, uint256 lltv) market'
const PAYS = 'address onBehalf, bytes data'
const TAKES = 'address onBehalf, address receiver'
const common = { venues, right: 'authorization' } as const

const SUPPLY = defineFunction(`supply(${MARKET}, uint256 assets, uint256 shares, ${PAYS})`, {
  ...common,
  declare: paysLoanToken,
})
const WITHDRAW = defineFunction(`withdraw(${MARKET}, uint256 assets, uint256 shares, ${TAKES})`, common)
const BORROW = defineFunction(`borrow(${MARKET}, uint256 assets, uint256 shares, ${TAKES})`, {
  ...common,
  lending: onOwnLoan('borrow', 3),
})
const REPAY = defineFunction(`repay(${MARKET}, uint256 assets, uint256 shares, ${PAYS})`, {
  ...common,
  lending: onOwnLoan('repay', 3),
  declare: paysLoanToken,
})
const PLEDGE = defineFunction(`supplyCollateral(${MARKET}, uint256 assets, ${PAYS})`, {
  ...common,
  lending: onOwnLoan('pledge', 2),
  declare: (decoded) => [loses(tokenOf(decoded, 'collateralToken'), decoded.amount(1))],
})
const RELEASE = defineFunction(`withdrawCollateral(${MARKET}, uint256 assets, ${TAKES})`, common)

/** Lets another withdraw and borrow for the wallet, in every market. */
export const SET_AUTHORIZATION: KnownFunction = defineFunction(
  'setAuthorization(address authorized, bool isAuthorized)',
  {
    right: 'authorization',
    gives: { kind: 'approve', party: 0, amount: 1 },
    revokes: ({ args }) => args[1] === false,
    declare: ({ call, address, args }) => [
      allows({ via: 'authorization', token: call.to, spender: address(0) }, args[1] ? UNLIMITED : 0n),
    ],
  },
)

const preset: Preset = {
  name: 'morpho-blue@1',
  takes: 'markets',
  actions: { supply: 'supply to', withdraw: 'withdraw from', borrow: 'borrow from', repay: 'repay' },
  promise: 'only for the wallet itself, with no callback, no flash loan and no authorization',
  rules({ at, markets, allow }) {
    const pays = { onBehalf: SELF, data: { maxLength: 0 } }
    const takes = { onBehalf: SELF, receiver: SELF }
    const table = [
      ['supply', 'supply', SUPPLY, pays],
      ['supply', 'supply-collateral', PLEDGE, pays],
      ['withdraw', 'withdraw', WITHDRAW, takes],
      ['withdraw', 'withdraw-collateral', RELEASE, takes],
      ['borrow', 'borrow', BORROW, takes],
      ['repay', 'repay', REPAY, pays],
    ] as const
    const calls = markets.flatMap(({ loan, collateral, oracle, irm, lltv }, index) => {
      const members = Object.entries({ loanToken: loan, collateralToken: collateral, oracle, irm, lltv })
      const market = Object.fromEntries(members.map(([name, value]) => [`market.${name}`, { in: [value] }]))
      return table
        .filter(([action]) => allow.includes(action))
        .map(([, name, fn, args]) => callRule(`${name}.${index + 1}`, at, fn, { ...market, ...args }))
    })
    const paid = markets.flatMap(({ loan, collateral }) =>
      allow.includes('supply') ? [loan, collateral] : allow.includes('repay') ? [loan] : [],
    )
    return [
      ...calls,
      ...approvalRules(
        paid.filter((token) => token !== zeroAddress),
        [at],
      ),
    ]
  },
  async survey({ at, markets: ids }, chain) {
    const markets: Market[] = []
    for (const id of ids) {
      const [loan, collateral = 0n, oracle = 0n, irm = 0n, lltv] =
        (await chain.read([at, MORPHO_GETTERS.params, BigInt(id)])) ?? []
      if (lltv === undefined) chain.fail('--at', 'does not answer as Morpho Blue')
      if (!loan) return chain.fail('--market', `there is no market ${id.slice(0, 10)}…`)
      markets.push({
        loan: await chain.addToken(addressOf(loan)),
        collateral: collateral === 0n ? zeroAddress : await chain.addToken(addressOf(collateral)),
        oracle: addressOf(oracle),
        irm: addressOf(irm),
        lltv: String(lltv),
      })
    }
    return { at: chain.addAddress(at, 'morpho'), markets }
  },
}

/** Morpho Blue, whose positions are no tokens. */
export const morphoProtocol: Protocol = {
  functions: [SUPPLY, WITHDRAW, BORROW, REPAY, PLEDGE, RELEASE, SET_AUTHORIZATION],
  venuesIn: (logs, wallet) =>
    logs
      .filter(({ topics }) => topics[0] === BORROWED && topics[2] === pad(wallet))
      .map(({ address, topics }) => unknownMarket(address, topics[1] as Hex)),
  presets: [preset],
}
