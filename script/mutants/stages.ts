import { eachCheck, gate, gateTest, type Mutant } from './mutant.ts'

/** The gate's stages. */
export const STAGES: Mutant[] = [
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

/** The last checks before a signature, and the proof that it landed. */
export const SIGNING: Mutant[] = [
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
