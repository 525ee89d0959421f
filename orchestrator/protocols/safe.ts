import { type Hex, parseAbi, toEventSelector, toFunctionSelector } from 'viem'
import { type Fn, parseFunction, type Right } from '../model/index.ts'
import { APPROVE_DELEGATION } from './aave.ts'
import { SET_AUTHORIZATION } from './morpho.ts'
import { LOCKDOWN, PERMIT2_APPROVE } from './permit2.ts'
import { APPROVE, SET_APPROVAL_FOR_ALL, TRANSFER } from './tokens.ts'

// Safe itself, and the functions whose meaning contracts/safe knows.

/** What Interlock asks of a Safe, and of its owners. */
export const SAFE_ABI = parseAbi([
  'function VERSION() view returns (string)',
  'function nonce() view returns (uint256)',
  'function getOwners() view returns (address[])',
  'function getThreshold() view returns (uint256)',
  'function getModulesPaginated(address start, uint256 pageSize) view returns (address[], address)',
  'function getStorageAt(uint256 offset, uint256 length) view returns (bytes)',
  'function enableModule(address module)',
  'function disableModule(address prevModule, address module)',
])

/** The first topic of the event with which a Safe says that a module's call succeeded. The second is the module. */
export const MODULE_CALLED: Hex = toEventSelector('ExecutionFromModuleSuccess(address)')

/** Where a Safe keeps the addresses that have no getter. */
export const SAFE_SLOTS = {
  singleton: 0n,
  guard: 0x4a204f620c8c5ccdca3fd54d003badd85ba500436a431f0cbda4f558c93c34c8n,
  moduleGuard: 0xb104e0b93118902c651344349b610029d694cfdec91c589c91ebafbcd0289947n,
  fallbackHandler: 0x6c9a6c4a39284e37ed1cf53d337577d14212a4870fb976a4366c693b939918d5n,
} as const

/** A function whose amount the module reads, and which arguments hold its token, payer, party and amount. */
type ChargedFunction = {
  kind: 'Transfer' | 'TransferFrom' | 'Approve' | 'Permit2Approve'
  token?: number
  payer?: number
  party: number
  amount: number
}

const approves: ChargedFunction = { kind: 'Approve', party: 0, amount: 1 }

/** The functions whose amounts the module reads, by selector. */
export const CHARGED_FUNCTIONS: ReadonlyMap<Hex, ChargedFunction> = new Map<Hex, ChargedFunction>([
  [TRANSFER.selector, { kind: 'Transfer', party: 0, amount: 1 }],
  [
    toFunctionSelector('transferFrom(address,address,uint256)'),
    { kind: 'TransferFrom', payer: 0, party: 1, amount: 2 },
  ],
  [APPROVE.selector, approves],
  [toFunctionSelector('increaseAllowance(address,uint256)'), approves],
  [PERMIT2_APPROVE.selector, { kind: 'Permit2Approve', token: 0, party: 1, amount: 2 }],
])

/** A call that can only take an allowance back, as long as the argument `zero` is. */
type RevokeForm = { fn: Fn; zero?: number }

const operatorRevoke: RevokeForm = { fn: SET_APPROVAL_FOR_ALL, zero: 1 }

/** The forms of a revoke, by what is called. An NFT's `approve` of the id zero is none. */
export const REVOKE_FORMS: Record<'erc20' | 'erc721' | 'erc1155' | 'permit2' | Right, readonly RevokeForm[]> =
  {
    erc20: [
      { fn: APPROVE, zero: 1 },
      { fn: parseFunction('decreaseAllowance(address,uint256)', 'protocol') },
    ],
    erc721: [{ fn: APPROVE, zero: 0 }, operatorRevoke],
    erc1155: [operatorRevoke],
    permit2: [{ fn: PERMIT2_APPROVE, zero: 2 }, { fn: LOCKDOWN }],
    delegation: [{ fn: APPROVE_DELEGATION, zero: 1 }],
    authorization: [{ fn: SET_AUTHORIZATION, zero: 1 }],
  }
