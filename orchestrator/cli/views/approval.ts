import { getAddress } from 'viem'
import { type Expect, expectSchema, parseInput, parseJsonText } from '../../model/index.ts'
import { type ApprovalRequest, toTypedData } from '../../owner/index.ts'
import { field, paint, safe } from '../style.ts'
import { effectInWords } from './decision.ts'
import { intentLines } from './intent.ts'

/** What an approver is about to sign, from the signed words and the intent that they name by its hash. */
export function approvalLines(request: ApprovalRequest): string[] {
  const { domain, message } = toTypedData(request)
  const read = (key: 'effect' | 'worstCase'): Expect[] =>
    parseInput(expectSchema.array(), parseJsonText(message[key], key), key)
  const [effect, worstCase] = [read('effect'), read('worstCase')]
  const worst = [...worstCase.map(boundInWords), ...unpromised(effect, worstCase)]
  return [
    `${paint('bold', 'To approve', process.stderr)}  ${safe(message.action)}`,
    ...intentLines(request.intent, request.functions),
    ...field('Would now', effect.length > 0 ? effect.map(effectInWords) : 'move nothing'),
    ...field('At worst', worst.length > 0 ? worst : 'move nothing', 'yellow'),
    ...field('Wallet', `${getAddress(message.wallet)} on chain ${domain.chainId}`),
    ...field('Expires', new Date(message.expiresAt * 1000).toISOString()),
  ]
}

function boundInWords(line: Expect): string {
  if (line.kind === 'receive') return effectInWords({ ...line, amount: line.amount ?? line.min })
  if (line.kind !== 'send' && line.kind !== 'approve') return effectInWords(line)
  const words = effectInWords({ ...line, amount: line.amount ?? line.max })
  if (line.kind === 'approve') return words
  if (!line.to) return `${words} to anyone`
  return line.min === undefined ? words : `${words}, who gets only ${line.min} of it`
}

/** What comes in as things stand, but that no bound insists on. */
function unpromised(effect: readonly Expect[], worstCase: readonly Expect[]): string[] {
  const received = (lines: readonly Expect[]): string[] =>
    lines.flatMap((line) => (line.kind === 'receive' ? line.asset : []))
  const promised = received(worstCase)
  return [...new Set(received(effect))]
    .filter((asset) => !promised.includes(asset))
    .map((asset) => `receive no ${asset}`)
}
