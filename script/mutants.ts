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
    remove: 'matchCall(some, unreserved(gate, call))',
    put: '({ call: unreserved(gate, call), rules: [] })',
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
    remove: 'if (clearance.needs.length > 0) return hold(clearance)',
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

const served = (file: string, test: string) => [`test/orchestrator/servers/${file}.test.ts`, test] as const

/** Named callers, x402 and signer modules. */
const CLIENTS: Mutant[] = [
  {
    name: 'clients-others-decisions',
    file: 'orchestrator/model/callers.ts',
    remove: 'agent === undefined || decision.agent === agent',
    put: 'true',
    caughtBy: served('callers', 'keeps to its own rules'),
  },
  {
    name: 'clients-role',
    file: 'orchestrator/servers/http.ts',
    remove: 'route.named?.roles.includes(found.role)',
    put: 'true',
    caughtBy: served('callers', 'each role reaches its own routes'),
  },
  {
    name: 'clients-restated-allowance',
    file: 'orchestrator/ledger/actions/allowances.ts',
    remove: ': isRestated)',
    put: ': after === before)',
    caughtBy: served('callers', 'does not take it over'),
  },
  {
    name: 'clients-shared-permit-nonce',
    file: 'orchestrator/policy/invariants/promises.ts',
    remove: '...kept, ',
    caughtBy: served('callers', 'shares its nonce'),
  },
  {
    name: 'clients-renewal-frees-budget',
    file: 'orchestrator/ledger/actions/renewal.ts',
    remove: 'if (signed) {',
    put: 'if (false) {',
    caughtBy: served('x402-tries', 'only one of those that race'),
  },
  {
    name: 'clients-approval-pays-once',
    file: gate('lifecycle/issue'),
    remove: 'if (awaitsHandOver(stored)) await handOver(gate, decision.id, signal)',
    caughtBy: served('x402-tries', 'is used up by its own signature'),
  },
  {
    name: 'clients-purchase-pays-once',
    file: gate('lifecycle/issue'),
    remove: 'if (isPurchase(request) && !request.approved) await handOver(gate, decision.id, signal)',
    caughtBy: served('x402-tries', 'as the signer stalls'),
  },
  {
    name: 'clients-paid-try-stays',
    file: gate('holds/next-try'),
    remove: '!awaitsHandOver(action) || ',
    caughtBy: served('x402-tries', 'as the signer fails'),
  },
  {
    name: 'clients-witness-spender',
    file: 'orchestrator/model/intent/typed-data.ts',
    remove: 'message.spender === X402_SPENDERS[scheme]',
    put: 'true',
    caughtBy: served('x402-clients', 'pays each form once'),
  },
  {
    name: 'clients-two-kinds-of-nonce',
    file: 'orchestrator/ledger/signatures.ts',
    remove: 'isPermit2Transfer(use), ',
    caughtBy: served('x402-clients', 'is two payments'),
  },
  {
    name: 'clients-private-address',
    file: 'orchestrator/servers/x402/bounded-fetch.ts',
    remove: 'assertReachable(hosts, url, address)',
    caughtBy: served('x402-clients', 'checks the address before it connects'),
  },
  {
    name: 'clients-own-node',
    file: 'orchestrator/servers/x402/bounded-fetch.ts',
    remove: 'assertNoNode(nodes, url, address)',
    caughtBy: served('x402-clients', 'own node'),
  },
  {
    name: 'clients-signer-secrets',
    file: 'orchestrator/workspace/signer.ts',
    remove: 'SECRET_NAME.test(name)',
    put: 'false',
    caughtBy: served('signer-module', 'holds no secret'),
  },
]

const SIGNING: Mutant[] = [
  {
    name: 'keeperhub-settled-twin',
    file: 'orchestrator/accounts/keeperhub/outcome.ts',
    remove: '(await journal.isTaken(hash)) || twins().some((twin) => twin.takenHash === hash)',
    put: 'false',
    caughtBy: gateTest('keeperhub', 'a lost direct request is sent again'),
  },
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

// biome-ignore format: a table reads best with one row a line
const MODULE: ContractRow[] = [
  ['operator', 'SafeModule', 'if (msg.sender != operator) revert NotOperator(msg.sender);', '', 'testFuzz_OnlyTheOperator'],
  ['execute-caller', 'SafeModule', 'calls) external onlyOperator', 'calls) external', 'testFuzz_OnlyTheOperator'],
  ['pay-caller', 'SafeModule', 'external\n        onlyOperator', 'external', 'test_APaymentIsStopped'],
  ['halt-caller', 'SafeModule', 'halt() external onlyOperator', 'halt() external', 'testFuzz_OnlyTheOperator'],
  ['list-caller', 'SafeModule', 'msg.sender != policyRegistry.owner()', 'false', 'test_OnlyThePolicysOwnerLists'],
  ['execute-lock', 'SafeModule', 'calls) external onlyOperator nonReentrant', 'calls) external onlyOperator', 'test_TheOperatorsOwnDelegate'],
  ['pay-lock', 'SafeModule', '        nonReentrant\n', '', 'test_TheOperatorsOwnDelegate'],
  ['halt-lock', 'SafeModule', 'halt() external onlyOperator nonReentrant', 'halt() external onlyOperator', 'test_TheOperatorsOwnDelegate'],
  ['owner', 'SafeModule', 'safe_.isOwner(operator_)', 'false', 'test_AnOwnerCannotBe'],
  ['freeze', 'SafeModule', 'freezeSwitch.isFrozen(operator)', 'false', 'test_StopsWhileFrozen'],
  ['id', 'SafeModule', 'if ((used >> (id & 0xff)) & 1 == 1)', 'if (false)', 'testFuzz_AnIdWorksOnce'],
  ['anchor', 'SafeModule', 'Hashes.efficientKeccak256(root, policyDigest) != anchored', 'false', 'test_AHalfMadeChange'],
  ['inner-anchor', 'SafeModule', 'i < call.rules.length', 'i < 1', 'test_EachCallInside'],
  ['open-target', 'SafeModule', 'one.kind == Kind.PayAnyone ? address(0) : to', 'address(0)', 'test_OnlyARuleForAnyone'],
  ['inner-alone', 'SafeModule', 'rule.kind == Kind.Inner', 'false', 'test_EachCallInside'],
  ['rule', 'SafeModule', '!rule.allows(call, call.data)', 'false', 'test_ACallMustFit'],
  ['pay-anchor', 'SafeModule', '_checkAnchored(payment.leafOf(token, recipient), payment.proof, policyDigest, anchored);', '', 'test_APaymentIsHeld'],
  ['pay-min', 'SafeModule', 'amount < payment.min || ', '', 'test_APaymentIsHeld'],
  ['pay-max', 'SafeModule', ' || amount > payment.max', '', 'test_APaymentIsHeld'],
  ['pay-target', 'SafeModule', '_checkTarget(token);', '', 'test_APaymentIsStopped'],
  ['pay-budget', 'SafeModule', '_charge(id, payment.budgets, Cause.Payment, token, recipient, amount);', '', 'test_APaymentIsStopped'],
  ['to-safe', 'SafeModule', 'to == address(safe) || ', '', 'test_Failure_ACallChanges'],
  ['to-itself', 'SafeModule', ' || to == address(this)', '', 'test_Failure_ACallChanges'],
  ['to-freeze-switch', 'SafeModule', 'to == address(freezeSwitch) || ', '', 'test_Failure_ACallChanges'],
  ['to-policy-registry', 'SafeModule', ' || to == address(policyRegistry)', '', 'test_Failure_ACallChanges'],
  ['to-module', 'SafeModule', 'safe.isModuleEnabled(to)', 'false', 'test_Failure_ACallChanges'],
  ['plain-call', 'SafeModule', 'PLAIN_CALL = 0', 'PLAIN_CALL = 1', 'test_Failure_ADelegatecall'],
  ['failed-call', 'SafeModule', 'PLAIN_CALL)) revert CallFailed(to);', 'PLAIN_CALL)) return;', 'test_Failure_AFailedCall'],
  ['false-return', 'SafeModule', 'kept == held && ', 'false && ', 'test_TokensThatAnswerOddly'],
  ['transfer-loss', 'SafeModule', 'kept < held && held - kept > amount ? held - kept : amount', 'amount', 'test_ATransferIsCharged'],
  ['transfer-amount', 'SafeModule', 'held - kept : amount', 'held - kept : held - kept', 'test_Failure_ARefundHides'],
  ['ether', 'SafeModule', '_charge(id, rule.budgets, Cause.Payment, NATIVE, call.to, call.value);', '', 'test_EtherHasABudget'],
  ['loss', 'SafeModule', '_charge(id, rule.budgets, Cause.Loss, tokens[i], call.to, amount);', '', 'test_Failure_AnAllowanceFromBefore'],
  ['allowance', 'SafeModule', '_addressAt(data, 4), data.wordAt(36))', '_addressAt(data, 4), 1)', 'test_Failure_IncomeHides'],
  ['permit2-allowance', 'SafeModule', 'data.wordAt(68)', '1', 'test_Failure_Permit2'],
  ['clear', 'SafeModule', '_clearAllowance(calls[i]);', '', 'test_Failure_AnAllowanceOutlives'],
  ['clear-permit2', 'SafeModule', '_send(call.to, 0, abi.encodeCall(IPermit2.approve, (token, spender, 0, 0)));', '', 'test_Failure_Permit2'],
  ['cleared', 'SafeModule', 'revert AllowanceStands(token, spender);', 'return;', 'test_Failure_ATokenKeeps'],
  ['no-budget', 'SafeModule', 'if (!isCovered) revert NoBudget(token, recipient);', '', 'test_Failure_ATokenThatIsNotBudgeted'],
  ['budget-token', 'SafeModule', 'if (budget.token != token) return false;', '', 'test_Failure_ATokenThatIsNotBudgeted'],
  ['budget-recipient', 'SafeModule', 'only == recipient', 'true', 'test_ABudgetForOneRecipient'],
  ['over-budget', 'SafeModule', 'amount > left', 'false', 'test_Failure_AFixedPeriod'],
  ['payment-on-top', 'SafeModule', 'if (cause != Cause.Payment) amount', 'amount', 'test_APaymentIsChargedOnTop'],
  ['own-action', 'SafeModule', 'abi.encode(id, key, scope))', 'abi.encode(key, scope))', 'test_WhatOneActionPaidFor'],
  ['lower-figure', 'SafeModule', 'perSpender < aggregate ? perSpender : aggregate', 'aggregate', 'test_TheGuardianLowers'],
  ['heir', 'SafeModule', 'spentOf(other, budget.window, _now()) > spentOf(own, budget.window, _now())', 'true', 'test_OnlyThePolicysOwnerLists'],
  ['clock', 'SafeModule', 'SafeCast.toUint32(block.timestamp)', 'uint32(block.timestamp)', 'test_Failure_ACounterOverflows'],
  ['window', 'Meter', 'uint256(chargedAt) + window ?', 'uint256(chargedAt) + window - 1 ?', 'testFuzz_BudgetFrees'],
  ['widest-cap', 'Meter', 'if (cap > type(uint96).max) cap = type(uint96).max;', '', 'test_Failure_ACounterOverflows'],
  ['value', 'Rule', 'if (call.value > rule.maxValue) return false;', '', 'test_ACallMustFit'],
  ['size', 'Rule', 'if (data.length > maxSize) return false;', '', 'test_ACallMustFit'],
  ['short-data', 'Rule', 'data.length < 4 || ', '', 'test_ACallMustFit'],
  ['selector', 'Rule', ' || bytes4(data) != rule.selector', '', 'test_ACallMustFit'],
  ['min', 'Rule', 'value >= range.min && ', '', 'test_ACallMustFit'],
  ['max', 'Rule', ' && value <= range.max', '', 'test_ACallMustFit'],
  ['one-path', 'Rule', ' && ranges[end].path == path', '', 'test_RangesWithOnePath'],
  ['offset', 'Rule', 'from.base + word', 'from.base + 32', 'test_Failure_TheCallerMoves'],
  ['item', 'Rule', 'item < 128 ? item >= end', 'item < 128 ? false', 'test_ConditionsReach'],
  ['each', 'Rule', 'for (; item < end; ++item)', 'for (; item < end; item = end)', 'test_ConditionsReach'],
  ['inner-kind', 'Rule', 'call.rules[i].kind == Kind.Inner && ', '', 'test_EachCallInside'],
  ['inner-rule', 'Rule', ' && allows(call.rules[i], call, data)', '', 'test_EachCallInside'],
]

const safe = (file: string): string => `orchestrator/accounts/safe/${file}.ts`
const safeTest = (test: string) => ['test/orchestrator/safe/gate.test.ts', test] as const

const differential = ['test/orchestrator/safe/differential.test.ts', 'and no more'] as const
const thief = ['test/contracts/SafeModule.invariant.t.sol', 'invariant_AThiefIsHeld'] as const

const SAFE: Mutant[] = [
  {
    name: 'safe-wider-leaf',
    file: safe('compile'),
    remove: 'ranges: rangesOf(demands)',
    put: 'ranges: rangesOf(demands).map((range) => ({ ...range, min: 0n }))',
    caughtBy: differential,
  },
  {
    name: 'safe-thief-window',
    file: 'contracts/safe/Meter.sol',
    remove: 'uint256(chargedAt) + window ?',
    put: 'uint256(chargedAt) + window / 2 ?',
    caughtBy: thief,
  },
  {
    name: 'safe-thief-allowance',
    file: 'contracts/safe/SafeModule.sol',
    remove: '_clearAllowance(calls[i]);',
    caughtBy: thief,
  },
  {
    name: 'safe-room',
    file: gate('check/invariants'),
    remove: 'route?.assertRoom?.(unseen.map(({ plan }) => plan))',
    caughtBy: safeTest('says when budget frees'),
  },
  {
    name: 'safe-in-flight',
    file: safe('route'),
    remove: 'ahead.flatMap(',
    put: 'ahead.slice(0, 0).flatMap(',
    caughtBy: safeTest('counts what is in flight'),
  },
  {
    name: 'safe-rehearsal',
    file: gate('check/simulate'),
    remove: 'await examined.route?.rehearse?.(first)',
    caughtBy: safeTest('is simulated'),
  },
  {
    name: 'safe-lone-allowance',
    file: safe('admit'),
    remove: 'if (!unused) return carried',
    put: 'if (carried) return carried',
    caughtBy: safeTest('an allowance by itself'),
  },
  {
    name: 'safe-owner',
    file: safe('inspect'),
    remove: 'controls.owners.includes(site.sender)',
    put: 'false',
    caughtBy: safeTest('an operator that is an owner'),
  },
]

/** An alert that pings, leaks, repeats or floods. */
const ALERTS: Mutant[] = (
  [
    [
      'slack-markup',
      'slack',
      'plain(bodyOf(alert, TEXT_LENGTH, escapeMarkup))',
      "{ type: 'mrkdwn', text: bodyOf(alert, TEXT_LENGTH, String) }",
      'delivery',
      'words as text',
    ],
    ['discord-fence', 'discord', ".replaceAll('`', \"'\")", '', 'delivery', 'words as text'],
    [
      'telegram-markup',
      'telegram',
      'after.length, escapeMarkup)',
      'after.length, String)',
      'delivery',
      'words as text',
    ],
    ['secret', 'post', "text.replaceAll(secret, '…')", 'text', 'delivery', 'one that fails'],
    ['replicas', 'courier', 'isAlive(delivery.holder) || ', '', 'delivery', 'once across replicas'],
    ['pause', 'courier', 'if (waitMs > 0)', 'if (false)', 'delivery', 'as long as each service asks'],
    ['loop', 'refusals', 'told && !hasNewCode', 'false', 'raising', 'a loop of refusals'],
    ['flapping', 'alert', 'if (details.repeat) return undefined', '', 'raising', 'comes and goes'],
    ['place', 'courier', '.read)) === undefined)', '.read)) === null)', 'delivery', 'has had nothing yet'],
    ['page', 'chat', "answer.text.trimStart().startsWith('<')", 'false', 'delivery', 'to a web page'],
    ['listeners', 'alerts', '  setMaxListeners(0, signal)', '', 'delivery', 'one that fails'],
    ['idle', 'alerts', 'IDLE_FACTOR * readingMs', 'readingMs', 'raising', 'every five minutes'],
    ['repeat', 'shortages', '!isLow || marks[key]', '!isLow', 'raising', 'at 80%'],
  ] as const
).map(([name, file, remove, put, testFile, test]) => ({
  name: `alerts-${name}`,
  file: `orchestrator/monitor/alerts/${file}.ts`,
  remove,
  put,
  caughtBy: [`test/orchestrator/alerts/${testFile}.test.ts`, test],
}))

/** Every mutant that `npm run test:mutation` tries. */
export const MUTANTS: readonly Mutant[] = [
  ...THRIFT,
  ...ALERTS,
  ...STAGES,
  ...LEDGER,
  ...BUDGETS,
  ...CLIENTS,
  ...SIGNING,
  ...VALUE,
  ...SAFE,
  ...MODULE.map(
    ([name, contract, remove, put, test]): Mutant => ({
      name: `module-${name}`,
      file: `contracts/safe/${contract}.sol`,
      remove,
      put,
      caughtBy: ['test/contracts/SafeModule.t.sol', test],
    }),
  ),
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
export function mutate(source: string, { name, file, remove, put = '' }: Omit<Mutant, 'caughtBy'>): string {
  const parts = source.split(remove)
  if (parts.length === 2) return parts.join(put)
  throw new Error(`${name} matches ${file} ${parts.length - 1} times, not once: mend it in script/mutants.ts`)
}
