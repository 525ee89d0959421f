import { defineFunction, gains, loses, type Protocol, selectorsOf } from './protocol.ts'

/** ERC-4626 vaults, which the policy marks by giving a token an `underlying`. */
export const vaultProtocol: Protocol = {
  functions: [
    defineFunction('deposit(uint256,address)', {
      declare({ call, amount }, names) {
        const underlying = names.tokens.get(call.to)?.underlying
        return underlying && [loses(underlying, amount(0)), gains(call.to, 1n)]
      },
    }),
    defineFunction('redeem(uint256,address,address)', {
      declare({ call, amount }, names) {
        const underlying = names.tokens.get(call.to)?.underlying
        return underlying && [loses(call.to, amount(0)), gains(underlying, 1n)]
      },
    }),
  ],
}

/** The getter that names a vault's underlying token. */
export const VAULT_GETTERS = selectorsOf({ asset: 'asset()' })
