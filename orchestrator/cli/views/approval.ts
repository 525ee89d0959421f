import { printable } from '../../base/index.ts'
import type { ApprovalRequest } from '../../model/index.ts'
import { describeRequest } from '../../owner/index.ts'
import { field, paint, safe } from '../style.ts'

/** What an approver is about to sign. */
export function approvalLines(request: ApprovalRequest): string[] {
  const { action, intent, effect, worstCase, wallet, expires } = describeRequest(request)
  return [
    `${paint('bold', 'To approve', process.stderr)}  ${safe(action)}`,
    ...intent.flatMap(([label, lines]) => whole(label, lines)),
    ...field('Would now', effect),
    ...field('At worst', worstCase, 'yellow'),
    ...field('Wallet', wallet),
    ...field('Expires', expires),
  ]
}

/** Like `field`, which cuts long lines short. */
function whole(label: string, lines: readonly string[]): string[] {
  const heads = field(
    label,
    lines.map(() => ''),
  )
  return lines.map((line, index) => `${heads[index]}${printable(line, line.length)}`)
}
