export { type Change, findActivity, type Header, ifServed, readHeader } from './activity.ts'
export { bisectBlocks } from './bisect.ts'
export { WrongBlock } from './block-proof.ts'
export {
  estimateGas,
  type Fees,
  feesAt,
  MAX_GAS,
  PLAIN_GAS,
  readRollupFee,
  readTip,
  toRpcCall,
  withHeadroom,
} from './fees.ts'
export { type GrantTraces, readGrantTraces } from './grant-traces.ts'
export { clockNear, type Head, isDevNode, readHead, readNonce, timeAt, wasReplaced } from './head.ts'
export { allowanceFrom, allowanceQuery, balanceFrom, balanceQuery, readBalances } from './holdings.ts'
export { type Log, type LogFilter, type LogPage, scanLogs } from './logs.ts'
export { type Delegation, walkNonces } from './nonce-replay.ts'
export { findNonceUse } from './nonce-search.ts'
export {
  type Answer,
  isSilent,
  READER,
  readAll,
  readSlot,
  type StateView,
  viewAt,
  wordOf,
  wordQuery,
} from './reader.ts'
export { type Receipt, readReceipt, receiptSchema } from './receipts.ts'
export {
  type Anchor,
  type AnchorHistory,
  anchorKeyOf,
  type Registries,
  readAnchorHistory,
  readSnapshot,
  type Snapshot,
} from './registries.ts'
export { isReleasedGuard, isReleasedRegistry } from './released.ts'
export { describeRevert } from './revert.ts'
export { RpcError } from './rpc/error.ts'
export { createScrubber, parseNodeUrl, shownOrigin } from './rpc/node-url.ts'
export { createRpc, type Rpc } from './rpc/rpc.ts'
export { readNoncesSpent } from './signature-nonces.ts'
export { type Control, controlRecord, readControls } from './spender-control.ts'
export { frameSchema, readCallTree } from './trace/call-tree.ts'
export { assertWithinLimit, type CallTrace, type Trace } from './trace/trace.ts'
export { createTracer, type Tracer } from './trace/tracer.ts'
export { type Block, readBlock, readTransaction, type Transaction } from './transactions.ts'
