/** One safety check taken out, and the test that must then fail. */
export type Mutant = {
  name: string
  file: string
  /** Literal text that occurs exactly once in the file. */
  remove: string
  /** What takes its place; nothing unless given. */
  put?: string
  /** A vitest or forge file, and text from the name of a test in it. */
  caughtBy: readonly [file: string, test: string]
}

const gate = (file: string): string => `orchestrator/gate/${file}.ts`
const gateTest = (file: string, test: string) => [`test/orchestrator/gate/${file}.test.ts`, test] as const
const eachCheck = (test: string) => ['test/orchestrator/red-team/each-check.test.ts', test] as const

const quietTest = (test: string) => ['test/orchestrator/watch/quiet.test.ts', test] as const

/** Each saving of node calls, taken too far. */
const THRIFT: Mutant[] = [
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

const STAGES: Mutant[] = [
  {
    name: 'stage-freeze',
    file: gate('wallet/may-sign'),
    remove: 'await assertMaySign(gate, standing)',
    caughtBy: eachCheck('at freeze'),
  },
  {
    name: 'stage-policy',
    file: gate('check/policy'),
    remove: 'matchCall(policy, unreserved(gate, call))',
    put: '{ call: unreserved(gate, call), rules: [] }',
    caughtBy: gateTest('stages', 'stops a stranger, another chain'),
  },
  {
    name: 'stage-effect',
    file: gate('check/effect'),
    remove: 'findMismatches(names, declaration, outcome)',
    put: '[]',
    caughtBy: gateTest('stages', 'stops an approval that is declared as another amount'),
  },
  {
    name: 'stage-invariants',
    file: gate('check/clear'),
    remove: 'await checkInvariants(context, examined)',
    put: '{ pending: [], needs: [] }',
    caughtBy: eachCheck('at invariants'),
  },
  {
    name: 'stage-simulate',
    file: gate('check/clear'),
    remove: 'checkSimulation(context, examined, pending)',
    put: 'undefined',
    caughtBy: eachCheck('at simulate'),
  },
  {
    name: 'stage-execute',
    file: gate('requests/decide'),
    remove: 'if (clearance.needs.length > 0) return hold(clearance, clearance.needs)',
    caughtBy: eachCheck('is held until it is given'),
  },
]

const LEDGER: Mutant[] = [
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

const BUDGETS: Mutant[] = [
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

const SIGNING: Mutant[] = [
  {
    name: 'freeze-before-signing',
    file: gate('lifecycle/sign'),
    remove: 'assertStillStands(state, standing)',
    caughtBy: eachCheck('a freeze keeps a reserved step from the signer'),
  },
  {
    name: 'freeze-before-storing',
    file: gate('lifecycle/sign'),
    remove: 'assertStillStands(await readWalletState(tx), standing)',
    caughtBy: eachCheck('freezes the wallet has its transaction dropped'),
  },
  {
    name: 'freeze-before-giving-a-signature',
    file: gate('lifecycle/issue'),
    remove: 'assertNotFrozen(await ledger.read(readWalletState))',
    caughtBy: eachCheck('freezes the wallet has its signature withheld'),
  },
  {
    name: 'hash-before-signing',
    file: gate('lifecycle/sign'),
    remove: 'job.assertCleared(order)',
    caughtBy: eachCheck('a changed call never reaches the signer'),
  },
  {
    name: 'hash-after-signing',
    file: gate('lifecycle/sign'),
    remove: 'job.assertCleared(unwrapped)',
    caughtBy: eachCheck('signs another recipient'),
  },
  {
    name: 'terms-after-signing',
    file: gate('lifecycle/sign'),
    remove: 'assertTerms(unwrapped, job, offered)',
    caughtBy: eachCheck('signs a higher fee'),
  },
  {
    name: 'hash-of-a-message',
    file: gate('lifecycle/issue'),
    remove: 'hashOf(intent) !== intent.hash',
    put: 'false',
    caughtBy: eachCheck('a changed message is not signed'),
  },
  {
    name: 'evidence-expiry',
    file: gate('lifecycle/sign'),
    remove: 'assertReviewHolds(review, hash, timeAt(standing.snapshot.head.timestamp))',
    caughtBy: gateTest('write-policies', 'evidence that expires is not signed on'),
  },
]

type ContractRow = [name: string, contract: string, remove: string, put: string, test: string]

// biome-ignore format: a table reads best with one row a line
const CONTRACTS: ContractRow[] = [
  ['freeze', 'FreezeSwitch', ' onlyGuardianOrOwner', '', 'testFuzz_NobodyElseFreezes'],
  ['affirm', 'FreezeSwitch', 'onlyOwner', '', 'testFuzz_OnlyTheOwnerAffirms'],
  ['set-policy', 'PolicyRegistry', 'onlyOwner', '', 'testFuzz_OnlyTheOwnerSets'],
  ['lower-caps', 'PolicyRegistry', 'onlyGuardianOrOwner', '', 'testFuzz_NobodyElseLowers'],
  ['set-guardian', 'Governed', 'newGuardian) external onlyOwner', 'newGuardian) external', 'test_GuardianCannotNameASuccessor'],
  ['zero-guardian', 'Governed', ' && msg.sender != address(0)', '', 'test_WithoutAGuardianZeroHasNoRole'],
  ['guard-sender', 'GuardedAccount', 'msg.sender != address(this) || ', '', 'testFuzz_RunsOnlyForTheWalletInItsOwnTransaction'],
  ['guard-origin', 'GuardedAccount', ' || tx.origin != address(this)', '', 'testFuzz_RunsOnlyForTheWalletInItsOwnTransaction'],
  ['guard-freeze', 'GuardedAccount', 'if (_isFrozen()) revert WalletFrozen();', '', 'test_StopsWhileFrozen'],
  ['guard-signer', 'GuardedAccount', 'ECDSA.tryRecoverCalldata(hash, signature) == address(this) && ', '', 'testFuzz_AcceptsOnlyItsKeysSignatureAndNotWhileFrozen'],
]

const valueTest = (file: string, test: string) => [`test/orchestrator/value/${file}.test.ts`, test] as const
const harmful = (row: string) => valueTest('table', `a plain wallet when its agent is subverted ${row}`)
const LOAN = valueTest('losses', 'a loan is held to its cap')
const BUDGET = valueTest('losses', 'judges an exchange at its worst')

const VALUE: Mutant[] = (
  [
    ['per-action', 'policy/invariants/losses', 'loss <= allowed', 'true', BUDGET],
    ['draws', 'policy/invariants/losses', 'meter !== LOSS_METER', 'true', BUDGET],
    [
      'stale',
      'policy/prices',
      'now - updatedAt > price.maxAge',
      'false',
      valueTest('losses', 'refuses what needs a price'),
    ],
    [
      'guard',
      'gate/check/effect',
      'appraisal.floors[index]',
      'undefined',
      valueTest('losses', 'goes on chain'),
    ],
    ['debt-cap', 'effects/loans', 'total > cap', 'false', LOAN],
    ['health', 'effects/loans', 'health >= minHealth', 'true', LOAN],
    [
      'in-flight',
      'policy/invariants/judge',
      "[...own, ...others].includes('loan')",
      'false',
      valueTest('loans', 'does not rise twice'),
    ],
    [
      'oracle',
      'protocols/morpho',
      'min(price, firstPrice ?? price)',
      'price',
      harmful('Morpho: pushes the oracle'),
    ],
    [
      'position',
      'gate/check/effect',
      'assertPositionsKept({ ruling, positions })',
      '',
      harmful('positions: adds to a'),
    ],
    ['pre-sign', 'gate/check/effect', 'await assertOrdersSeen(context)', '', harmful('CoW: a blind')],
    [
      'version',
      'gate/check/swap-limits',
      'ruling.matches[index]?.isByVersion',
      'false',
      harmful('router: a minimum that'),
    ],
  ] as const
).map(([name, file, remove, put, caughtBy]) => ({
  name: `value-${name}`,
  file: `orchestrator/${file}.ts`,
  remove,
  put,
  caughtBy,
}))

/** Every mutant that `npm run test:mutation` tries. */
export const MUTANTS: readonly Mutant[] = [
  ...THRIFT,
  ...STAGES,
  ...LEDGER,
  ...BUDGETS,
  ...SIGNING,
  ...VALUE,
  ...CONTRACTS.map(
    ([name, contract, remove, put, test]): Mutant => ({
      name: `contract-${name}`,
      file: `contracts/${contract}.sol`,
      remove,
      put,
      caughtBy: [`test/contracts/${contract}.t.sol`, test],
    }),
  ),
]

/** A source with a mutant applied. Throws unless its text occurs exactly once, so that none goes stale in silence. */
export function mutate(source: string, { name, file, remove, put = '' }: Mutant): string {
  const parts = source.split(remove)
  if (parts.length === 2) return parts.join(put)
  throw new Error(`${name} matches ${file} ${parts.length - 1} times, not once: mend it in script/mutants.ts`)
}
