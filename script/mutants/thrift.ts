import { gate, gateTest, type Mutant } from './mutant.ts'

const quietTest = (test: string) => ['test/orchestrator/watch/quiet.test.ts', test] as const
const droppedTest = (test: string) => ['test/orchestrator/watch/dropped-history.test.ts', test] as const

/** Each saving of node calls, taken too far. */
export const THRIFT: Mutant[] = [
  {
    name: 'thrift-silent-past',
    file: gate('draws/wallet-past'),
    remove: 'await keepsReceipts(rpc, min(filter.fromBlock || 1n, filter.toBlock))',
    put: 'true',
    caughtBy: droppedTest('lets no allowance rise until a better node'),
  },
  {
    name: 'thrift-silent-search',
    file: gate('draws/recent-grants'),
    remove: '!(await keepsReceipts(rpc, fromBlock))',
    put: 'false',
    caughtBy: droppedTest('let no allowance rise beside one'),
  },
  {
    name: 'thrift-silent-logs',
    file: 'orchestrator/monitor/reconcile/follow.ts',
    remove: 'dropped !== undefined',
    put: 'false',
    caughtBy: droppedTest('leave their blocks unchecked'),
  },
  {
    name: 'thrift-outside-permit',
    file: gate('draws/recent-grants'),
    remove: '!(await ownsPermits(db, token, count, search.permits?.[token]))',
    put: 'false',
    caughtBy: gateTest('node-cost', 'counts what a permit from outside'),
  },
  {
    name: 'thrift-accepted-nonces',
    file: gate('draws/recent-grants'),
    remove: 'await isStoreBehind(db, { snapshot, state: await readWalletState(db) })',
    put: 'false',
    caughtBy: gateTest('node-cost', 'counts what a transaction from outside'),
  },
  {
    name: 'thrift-other-policies',
    file: gate('check/foresight'),
    remove: 'mayPass ? {} : ',
    caughtBy: gateTest('node-cost', 'passes as soon as the owner anchors'),
  },
  {
    name: 'thrift-sweep',
    file: 'orchestrator/monitor/watch/cursor.ts',
    remove: 'if (logs?.size) return undefined',
    caughtBy: quietTest('finds by its log a transfer'),
  },
  {
    name: 'thrift-unchecked',
    file: 'orchestrator/monitor/watch/cursor.ts',
    remove: 'if (!logs) addUnchecked(books, { ...range, reason: LOGS_UNREAD })',
    caughtBy: quietTest('calls the blocks unchecked'),
  },
  {
    name: 'thrift-fall',
    file: 'orchestrator/monitor/watch/stillness.ts',
    remove: 'hasFallen ||',
    caughtBy: quietTest('finds on such a node'),
  },
  {
    name: 'thrift-report-reorg',
    file: 'orchestrator/monitor/reconcile/last-report.ts',
    remove: ' && (await isOnChain(session, pass.books))',
    caughtBy: quietTest('reads again what a reorg replaced'),
  },
]
