import type { Address } from 'viem'
import type { Bound, DecodedCall, EventLog, KnownFunction, Names } from '../model/index.ts'
import { addressOf, approvalRules, callRule, type Preset, SELF } from './preset.ts'
import {
  defineFunction,
  gains,
  gainsSome,
  loses,
  losesAsTraced,
  type Protocol,
  selectorsOf,
} from './protocol.ts'

/** The getters that name a vault's underlying token, and say what its shares are worth. */
export const VAULT_GETTERS = selectorsOf({ asset: 'asset()', convertToAssets: 'convertToAssets(uint256)' })

/** A function that is read only on a token to which the policy gives an `underlying`. */
function vaultFunction(
  signature: string,
  declare: (
    underlying: Address,
    decoded: DecodedCall,
    names: Names,
    logs: readonly EventLog[],
  ) => Bound[] | false,
): KnownFunction {
  return defineFunction(signature, {
    declare(decoded, names, logs) {
      const underlying = names.tokens.get(decoded.call.to)?.underlying
      return (underlying && declare(underlying, decoded, names, logs)) || undefined
    },
  })
}

const DEPOSIT = vaultFunction('deposit(uint256 assets, address receiver)', (underlying, { call, amount }) => [
  loses(underlying, amount(0)),
  gainsSome(call.to),
])
const MINT = vaultFunction(
  'mint(uint256 shares, address receiver)',
  (underlying, decoded, names, logs) =>
    decoded.address(1) === names.wallet && [
      losesAsTraced(underlying, names, logs),
      gains(decoded.call.to, decoded.amount(0)),
    ],
)
const WITHDRAW = vaultFunction(
  'withdraw(uint256 assets, address receiver, address owner)',
  (underlying, decoded, names, logs) =>
    decoded.address(1) === names.wallet && [
      losesAsTraced(decoded.call.to, names, logs),
      gains(underlying, decoded.amount(0)),
    ],
)
const REDEEM = vaultFunction(
  'redeem(uint256 shares, address receiver, address owner)',
  (underlying, { call, amount }) => [loses(call.to, amount(0)), gainsSome(underlying)],
)

const preset: Preset = {
  name: 'erc4626@1',
  takes: 'assets',
  actions: { deposit: 'deposit', withdraw: 'withdraw' },
  promise: 'only for the wallet itself',
  rules({ at, assets, allow }) {
    const [puts, takes] = [{ receiver: SELF }, { receiver: SELF, owner: SELF }]
    const deposits = [callRule('deposit', at, DEPOSIT, puts), callRule('mint', at, MINT, puts)]
    const withdrawals = [callRule('withdraw', at, WITHDRAW, takes), callRule('redeem', at, REDEEM, takes)]
    return [
      ...(allow.includes('deposit') ? deposits : []),
      ...(allow.includes('withdraw') ? withdrawals : []),
      ...approvalRules(allow.includes('deposit') ? assets : [], [at]),
    ]
  },
  async survey({ at, assets }, chain) {
    const [asset] = (await chain.read([at, VAULT_GETTERS.asset])) ?? []
    if (!asset) return chain.fail('--at', 'does not answer as an ERC-4626 vault')
    const underlying = await chain.addToken(addressOf(asset))
    const other = assets.find(({ name }) => name !== underlying)
    if (other) chain.fail('--assets', `the vault takes ${underlying}, not ${other.name}`)
    return { at: await chain.addToken(at, { underlying }), assets: [underlying] }
  },
}

/** ERC-4626 vaults. */
export const vaultProtocol: Protocol = { functions: [DEPOSIT, MINT, WITHDRAW, REDEEM], presets: [preset] }
