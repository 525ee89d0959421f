import { eachCheck, gate, gateTest, type Mutant } from './mutant.ts'

/** What the store must know before anything is signed. */
export const LEDGER: Mutant[] = [
  {
    name: 'reserved-target',
    file: gate('check/policy'),
    remove: 'unreserved(gate, call))',
    put: 'call)',
    caughtBy: gateTest('governance', 'cannot be called by an action'),
  },
  {
    name: 'store-identity',
    file: gate('wallet/may-sign'),
    remove: 'snapshot.storeId !== state.storeId',
    put: 'false',
    caughtBy: gateTest('governance', 'a second store, or a deleted one'),
  },
  {
    name: 'store-anchor',
    file: gate('wallet/may-sign'),
    remove: '(await findSeq(db, digest)) !== undefined',
    put: 'true',
    caughtBy: gateTest('governance', 'a store rolled back behind an anchor'),
  },
  {
    name: 'nonce',
    file: gate('wallet/may-sign'),
    remove: 'nonce > explained',
    put: 'false',
    caughtBy: gateTest('governance', 'a copy made before the spending'),
  },
  {
    name: 'reserve-freeze',
    file: gate('lifecycle/reserve'),
    remove: 'assertStillStands(await readWalletState(tx), standing)',
    put: 'undefined',
    caughtBy: eachCheck('a freeze stops the reservation'),
  },
  {
    name: 'reserve-invariants',
    file: gate('lifecycle/reserve'),
    remove: 'judge(tx, clearance, examined)',
    put: '({ pending: [], needs: [] })',
    caughtBy: eachCheck('a budget that was spent meanwhile'),
  },
  {
    name: 'verdict-age',
    file: gate('wallet/may-sign'),
    remove: 'Date.now() - standing.takenAt > MAX_VERDICT_AGE_MS',
    put: 'false',
    caughtBy: eachCheck('an old verdict'),
  },
  {
    name: 'approval-payee',
    file: gate('holds/hold'),
    remove: '{ ...clearance, ruling: { ...ruling, declared } }',
    put: 'clearance',
    caughtBy: ['test/orchestrator/servers/approver-routes.test.ts', 'names its payee'],
  },
  {
    name: 'approver-freezes-once',
    file: 'orchestrator/servers/approver-routes.ts',
    remove: 'if (snapshot.isFrozen) return undefined',
    caughtBy: ['test/orchestrator/servers/approver-routes.test.ts', "the guardian's gas once"],
  },
  {
    name: 'approver-is-named',
    file: 'orchestrator/servers/approver-routes.ts',
    remove: 'bearer !== undefined',
    put: 'true',
    caughtBy: ['test/orchestrator/servers/approver-routes.test.ts', 'neither rejects nor freezes'],
  },
  {
    name: 'approval-epoch',
    file: gate('check/invariants'),
    remove: 'given?.epoch === standing.snapshot.epoch',
    put: 'given !== undefined',
    caughtBy: eachCheck('is void after a new epoch'),
  },
  {
    name: 'approval-digest',
    file: gate('check/invariants'),
    remove: ' && given.digest === standing.snapshot.digest',
    caughtBy: eachCheck('is void after a new policy'),
  },
]

const draws = (test: string) => ['test/orchestrator/invariants/draws.test.ts', test] as const

/** What counts against a budget. */
export const BUDGETS: Mutant[] = [
  {
    name: 'budget-promises',
    file: 'orchestrator/policy/invariants/budgets.ts',
    remove: 'isOver(standing.promised + adds)',
    put: 'false',
    caughtBy: draws('holds its budget until it is drawn'),
  },
  {
    name: 'budget-draws',
    file: gate('draws/book'),
    remove: 'newest.block > head.number',
    put: 'true',
    caughtBy: draws('blocks no payment by standing'),
  },
  {
    name: 'budget-deferred',
    file: 'orchestrator/ledger/draws/deferred.ts',
    remove: 'outflows.length > 0',
    put: 'false',
    caughtBy: draws('on the allowance that it revokes'),
  },
]
