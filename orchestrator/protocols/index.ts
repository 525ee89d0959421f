export type { EventLog } from '../model/index.ts'
export {
  decodeDeclaration,
  lendingOf,
  mayReturnFalse,
  objectionTo,
  orderOf,
  revokeFunction,
  venuesOf,
} from './calls.ts'
export { SIGNATURE_ACCEPTED, signatureQuestion } from './contract-signatures.ts'
export { cancelCall, relayerOf } from './cow.ts'
export { COMMON_ERRORS } from './errors.ts'
export { allowanceGetter, allowanceOfWords, nonceCheck } from './getters.ts'
export { createNames, PRESETS, venuesIn } from './list.ts'
export { innerCalls, isMulticall, MAX_INNER_CALLS, MAX_MULTICALL_DEPTH, MULTICALL3 } from './multicall.ts'
export { FEE_GETTERS, FEED_GETTERS, GAS_PRICE_ORACLE, SEQUENCER_FEEDS } from './oracles.ts'
export { signedTransferNonce } from './permit2.ts'
export { AUTHORIZATION_USED, PERMIT_COUNTERS, PERMIT_GETTERS, submitsPermit } from './permits.ts'
export type { Preset, PresetTerms, Surveyor } from './preset.ts'
export type { Protocol } from './protocol.ts'
export { PROXY_GETTERS, PROXY_SLOTS } from './proxies.ts'
export { loweringFunction, revokeCall } from './revokes.ts'
export { CHARGED_FUNCTIONS, MODULE_CALLED, REVOKE_FORMS, SAFE_ABI, SAFE_SLOTS } from './safe.ts'
export {
  addressIn,
  GRANT_TOPICS,
  grantEvents,
  grantIn,
  type LogPattern,
  movesIn,
  showsInterest,
  TRANSFER_TOPICS,
  type Transfer,
  transfersIn,
} from './token-events.ts'
export {
  APPROVE,
  BUILT_IN_ABI,
  INTERFACE_IDS,
  lowerTransfer,
  NFT_READS,
  TOKEN_GETTERS,
  TRANSFER,
} from './tokens.ts'
export { POSITION_GETTERS, positionVenue } from './uniswap/positions.ts'
export type { Swap } from './uniswap/swap.ts'
export { readSwap } from './uniswap/swaps.ts'
export { VAULT_GETTERS } from './vaults.ts'
export { isWrappedEther } from './weth.ts'
export { uptoSettlement } from './x402.ts'
