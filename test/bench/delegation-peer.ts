import * as abis from '@metamask/delegation-abis'
import * as bytecodes from '@metamask/delegation-abis/bytecode'
import {
  type Abi,
  type Address,
  encodeAbiParameters,
  encodeFunctionData,
  encodePacked,
  type Hex,
  maxUint256,
  parseAbiParameters,
  toHex,
  zeroHash,
} from 'viem'
import type { Call } from '../../orchestrator/model/index.ts'
import { STRANGER, type TestAccount, type TestChain } from '../support/chain.ts'

type Change = { token: Address; leastChange: bigint }

const ROOT_AUTHORITY = toHex(maxUint256)
const SINGLE_CALL_MODE = zeroHash
const DELEGATIONS = parseAbiParameters([
  'Delegation[]',
  'struct Delegation { address delegate; address delegator; bytes32 authority; Caveat[] caveats; uint256 salt; bytes signature; }',
  'struct Caveat { address enforcer; bytes terms; bytes args; }',
])
const SIGNED_TYPES = {
  Delegation: [
    { name: 'delegate', type: 'address' },
    { name: 'delegator', type: 'address' },
    { name: 'authority', type: 'bytes32' },
    { name: 'caveats', type: 'Caveat[]' },
    { name: 'salt', type: 'uint256' },
  ],
  Caveat: [
    { name: 'enforcer', type: 'address' },
    { name: 'terms', type: 'bytes' },
  ],
} as const

/**
 * Delegates the wallet to MetaMask's EIP-7702 account. The function returned gives the transaction in which
 * the wallet redeems its own delegation for `call`, under one balance-change enforcer for each change.
 */
export async function wrapInDelegation(
  chain: TestChain,
  { key, address, account }: TestAccount,
  call: Call,
): Promise<(changes: Change[]) => Promise<Call>> {
  const deploy = (abi: Abi, bytecode: string, args: unknown[] = []) =>
    chain.deploy({ abi, bytecode: bytecode as Hex }, args)
  const manager = await deploy(abis.DelegationManager, bytecodes.DelegationManager, [STRANGER])
  const enforcer = await deploy(abis.ERC20BalanceChangeEnforcer, bytecodes.ERC20BalanceChangeEnforcer)
  // The second argument is the ERC-4337 entry point, which a redemption does not touch.
  const links = [manager, chain.newAddress()]
  const delegate = await deploy(abis.EIP7702StatelessDeleGator, bytecodes.EIP7702StatelessDeleGator, links)
  await chain.delegate(key, delegate)

  const chainId = chain.client.chain.id
  const domain = { name: 'DelegationManager', version: '1', chainId, verifyingContract: manager }
  const execution = encodePacked(['address', 'uint256', 'bytes'], [call.to, call.value, call.data])

  function caveatOf({ token, leastChange }: Change) {
    const isLoss = leastChange < 0n
    const values = [isLoss, token, address, isLoss ? -leastChange : leastChange] as const
    const terms = encodePacked(['bool', 'address', 'address', 'uint256'], values)
    return { enforcer, terms, args: '0x' } as const
  }

  return async (changes) => {
    const caveats = changes.map(caveatOf)
    const message = { delegate: address, delegator: address, authority: ROOT_AUTHORITY, caveats, salt: 0n }
    const signature = await account.signTypedData({
      domain,
      types: SIGNED_TYPES,
      primaryType: 'Delegation',
      message,
    })
    const context = encodeAbiParameters(DELEGATIONS, [[{ ...message, signature }]])
    const args = [[context], [SINGLE_CALL_MODE], [execution]] as const
    const data = encodeFunctionData({ abi: abis.DelegationManager, functionName: 'redeemDelegations', args })
    return { to: manager, value: 0n, data }
  }
}
