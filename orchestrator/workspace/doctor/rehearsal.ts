import { setTimeout as sleep } from 'node:timers/promises'
import { CATCH_UP_MS, clear, createRun, type Gate, newDecisionId } from '../../gate/index.ts'
import { NotYet, Refusal } from '../../model/index.ts'
import { planTrailAnchor } from '../../owner/index.ts'
import { ok, type Result } from './finding.ts'

/** Puts the one action that every policy allows, the trail's anchor, through every stage before the signature. */
export async function rehearse(gate: Gate, needsGas: boolean): Promise<Result[]> {
  const { request } = await planTrailAnchor(gate)
  for (const deadline = Date.now() + CATCH_UP_MS; ; await sleep(200)) {
    try {
      await clear(gate, request, createRun(newDecisionId()))
      return [ok('a trial action passes every stage up to the signature')]
    } catch (error) {
      // The check of gas has said so already.
      if (!needsGas && error instanceof Refusal && error.code === 'INSUFFICIENT_BALANCE') return []
      if (!(error instanceof NotYet) || Date.now() >= deadline) throw error
    }
  }
}
