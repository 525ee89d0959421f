import type { Address } from 'viem'
import { NATIVE, type Names } from '../model/index.ts'
import { defineFunction, gains, loses, type Protocol } from './protocol.ts'

/** WETH on Base and every other OP-stack chain. */
export const OP_STACK_WETH: Address = '0x4200000000000000000000000000000000000006'

/** Whether a token is wrapped ETH: the policy's `WETH`, or the OP stack's. */
export function isWrappedEther(names: Names, token: Address): boolean {
  return token === OP_STACK_WETH || names.tokens.get(token)?.name === 'WETH'
}

/** The wrapped ETH that routers use: the policy's `WETH`, or else the OP stack's. */
export function wrappedEtherOf(names: Names): Address {
  return names.addresses.get('WETH') ?? OP_STACK_WETH
}

/** Wrapping and unwrapping ETH. */
export const wethProtocol: Protocol = {
  functions: [
    defineFunction('deposit()', {
      declare: ({ call: { to, value } }, names) =>
        isWrappedEther(names, to) ? [loses(NATIVE, value), gains(to, value)] : undefined,
    }),
    defineFunction('withdraw(uint256)', {
      declare: ({ call: { to }, amount }, names) =>
        isWrappedEther(names, to) ? [loses(to, amount(0)), gains(NATIVE, amount(0))] : undefined,
    }),
  ],
}
