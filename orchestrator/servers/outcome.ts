import type { Hex } from 'viem'
import { type Decision, isBusy } from '../model/index.ts'

/** The hash that stands for an action: its last transaction's, unless that was a cancellation. */
export function hashOfDecision({ transactions }: Decision): Hex | undefined {
  const last = transactions.at(-1)
  return last?.status === 'cancelled' ? undefined : last?.hash
}

/** A decision in words for a caller that sees nothing else: what happened, and whether trying again can help. A refusal starts with its reason, since clients cut messages short. */
export function explainDecision(decision: Decision): string {
  const { id, status, stage, code, reason, hint, summary } = decision
  const which = `(${code}, decision ${id})`
  const why = `${which}: ${reason}.`
  const retry = decision.retryable
    ? 'The same request may pass later.'
    : 'Trying the same request again will not help.'
  const mend = hint ? ` ${hint.replace(/^./, (first) => first.toUpperCase()).replace(/\.?$/, '.')}` : ''
  switch (status) {
    case 'executed':
      return `Confirmed on chain: ${summary}.`
    case 'signed':
      return decision.signature
        ? `Signed: ${summary}.`
        : `Decision ${id} was authorized earlier, and ${decision.warnings.at(-1)}.${decision.retryable ? ` ${retry}` : ''}`
    case 'allowed':
      return `It would pass now: ${summary}. Nothing was signed.`
    case 'blocked':
      if (isBusy(decision))
        return `Interlock is busy (BUSY): ${reason}. Nothing was checked or signed.${mend}`
      return `${reason}. Interlock refused this at the ${stage} stage ${which}. Nothing was signed. ${retry}${mend}`
    case 'held':
      return `Interlock has held this for a person's approval ${why} Nothing is signed yet. Do not change or split it: repeat the identical request later to get the outcome.`
    case 'unknown':
      if (code !== 'PENDING' && code !== undefined)
        return `This was SENT and its outcome was never learned ${why} Do not pay again: ask a person.`
      return `This was SENT and may still land ${why} Do not pay again: repeat the identical request later to get the outcome.`
    case 'failed':
      return `${reason}. This did not take effect ${which}. ${retry}${mend}`
    case 'partial':
      return `Only part of this took effect ${why} Do not send the steps that landed again.`
  }
}

/** What a caller is told when a send ended in an error instead of a decision. */
export const UNSURE =
  'Its outcome is not known. Do not pay again: repeat the identical request to get the outcome.'
