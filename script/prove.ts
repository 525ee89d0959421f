// Has solc's SMT checker prove the Safe module's budget arithmetic, and refute a planted bug in it.
import { readFileSync } from 'node:fs'
import solc from 'solc'
import { z } from 'zod'
import { mutate } from './mutants/index.ts'

const METER = 'contracts/safe/Meter.sol'
const PROOF = 'test/contracts/proofs/MeterProof.sol'
/** solc's codes for a proved claim, and for one with a counterexample. An undecided one is only another warning. */
const [PROVED, REFUTED] = ['9576', '6328']

const outputSchema = z.object({
  errors: z.array(z.object({ errorCode: z.string().optional(), message: z.string() })).default([]),
})

function check(meter: string): z.output<typeof outputSchema>['errors'] {
  const modelChecker = {
    engine: 'chc',
    solvers: ['z3'],
    targets: ['assert'],
    contracts: { [PROOF]: ['MeterProof'] },
    showProvedSafe: true,
    showUnproved: true,
  }
  const sources = { [METER]: { content: meter }, [PROOF]: { content: readFileSync(PROOF, 'utf8') } }
  const input = { language: 'Solidity', sources, settings: { modelChecker } }
  return outputSchema.parse(JSON.parse(solc.compile(JSON.stringify(input)))).errors
}

function report(claim: string, holds: boolean, findings: ReturnType<typeof check>): void {
  console.log(`${holds ? 'ok    ' : 'FAILED'} ${claim}`)
  if (holds) return
  for (const { errorCode, message } of findings) console.log(`  ${errorCode}: ${message}`)
  process.exitCode = 1
}

const source = readFileSync(METER, 'utf8')
const assertions = readFileSync(PROOF, 'utf8').split('assert(').length - 1
const proof = check(source)
const isProved = proof.length === assertions && proof.every(({ errorCode }) => errorCode === PROVED)
report(`no window's charges pass the cap: ${assertions} assertions proved`, isProved, proof)

// Fixed periods fail in this way: budget comes back before its window is over.
const bug = { remove: 'uint256(chargedAt) + window ?', put: 'uint256(chargedAt) + window / 2 ?' }
const refutation = check(mutate(source, { name: 'the planted bug', file: METER, ...bug }))
const isRefuted = refutation.some(
  ({ errorCode, message }) => errorCode === REFUTED && /happens here/.test(message),
)
report('a bucket that stops counting early is refuted', isRefuted, refutation)
