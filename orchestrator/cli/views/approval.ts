import { getAddress } from 'viem'
import type { ApprovalRequest } from '../../admin/approval.ts'
import { parseJsonText } from '../../base/json-text.ts'
import { parseInput } from '../../base/parse.ts'
import { expectListSchema } from '../../intent/declaration.ts'
import { field, paint, safe } from '../style.ts'
import { effectInWords } from './decision.ts'

/** What an approver is about to sign, from the signed words alone. */
export function approvalLines({ domain, message }: ApprovalRequest): string[] {
  const effect = parseInput(expectListSchema, parseJsonText(message.effect, 'effect'), 'effect')
  return [
    `${paint('bold', 'To approve', process.stderr)}  ${safe(message.action)}`,
    ...field('Would', effect.length > 0 ? effect.map(effectInWords) : 'move nothing'),
    ...field('Wallet', `${getAddress(message.wallet)} on chain ${domain.chainId}`),
    ...field('Expires', new Date(message.expiresAt * 1000).toISOString()),
  ]
}
