export { type Activity, type Change, findActivity, ifServed } from './activity.ts'
export { bisectBlocks } from './bisect.ts'
export { WrongBlock } from './block-proof.ts'
export { blocksIn, REORG_SECONDS, secondsPerBlock } from './block-time.ts'
export { readAll } from './bulk-read.ts'
export { findOldestKept, ifKept, stillStands, unlessPruned } from './dropped.ts'
export {
  estimateGas,
  type Fees,
  feesAt,
  PLAIN_GAS,
  readRollupFee,
  readTip,
  toRpcCall,
  withHeadroom,
  withinBlock,
} from './fees.ts'
export {
  type Granting,
  type GrantTraces,
  permitQueries,
  readGrantTraces,
  readPermitCounts,
} from './grant-traces.ts'
export {
  clockNear,
  type Head,
  type Header,
  isDevNode,
  readHead,
  readHeader,
  readNonce,
  timeAt,
  wasReplaced,
} from './head.ts'
export {
  allowanceFrom,
  allowanceQuery,
  balanceFrom,
  balanceQuery,
  readBalances,
  readGrants,
} from './holdings.ts'
export { type Log, type LogFilter, type LogPage, pagesOf, readLogs, scanLogs } from './logs.ts'
export { type Delegation, walkNonces } from './nonce-replay.ts'
export { findNonceUse } from './nonce-search.ts'
export { type Pulse, type PulseQueries, readPulse } from './pulse.ts'
export {
  type Answer,
  isSilent,
  type Query,
  READER,
  readSlot,
  type StateView,
  slotQuery,
  viewAt,
  wordOf,
  wordQuery,
} from './reader.ts'
export {
  findLastDropped,
  keepsReceipts,
  type Receipt,
  readLandedReceipt,
  readReceipt,
  receiptSchema,
} from './receipts.ts'
export {
  type Anchor,
  type AnchorHistory,
  anchorKeyOf,
  type Registries,
  readAnchorHistory,
  readSnapshot,
  registryQueries,
  type Snapshot,
} from './registries.ts'
export { isReleasedGuard, isReleasedRegistry } from './released.ts'
export { describeRevert } from './revert.ts'
export { RpcError } from './rpc/error.ts'
export { createScrubber, parseNodeUrl, shownOrigin } from './rpc/node-url.ts'
export { atLeastPriority, atPriority } from './rpc/priority.ts'
export { createRpc, type Rpc } from './rpc/rpc.ts'
export { sendSigned } from './send.ts'
export { readNoncesSpent } from './signature-nonces.ts'
export { type Control, controlGetters, controlRecord, controlSlots, readControls } from './spender-control.ts'
export { frameSchema, readCallTree } from './trace/call-tree.ts'
export { assertWithinLimit, type CallTrace, type Trace } from './trace/trace.ts'
export { createTracer, type Tracer } from './trace/tracer.ts'
export { type Block, readBlock, readTransaction, type Transaction } from './transactions.ts'
export { getterRefusing, readTogether, type TypedRead, together } from './typed-read.ts'
export { readVenues, venueQueries, venueWords } from './venues.ts'
