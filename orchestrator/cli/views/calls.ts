import type { PrintedCall, Submission } from '../../owner/index.ts'
import { done, field, paint } from '../style.ts'
import type { Link } from './explorer.ts'

/** A call as a Safe's transaction builder asks for it, and as a `cast` command for a hardware wallet. */
export function callLines({ to, value, data, function: signature, args }: PrintedCall): string[] {
  return [
    paint('bold', signature),
    ...field('Arguments', JSON.stringify(args)),
    ...field('To', to),
    ...field('Value', value),
    // Not through `field`, which would cut long calldata short.
    `  ${paint('dim', 'Data'.padEnd(11))} ${data}`,
    `  ${paint('dim', 'Or run'.padEnd(11))} cast send ${to} ${data} --rpc-url "$RPC_URL" --ledger`,
  ]
}

/** An owner's calls: the notes that go with them, those that landed, and those left to make. */
export function submissionLines(
  { sent, calls, notes = [] }: Submission & { notes?: readonly string[] },
  link: Link,
): string[] {
  return [
    ...notes.flatMap((text) => field('Note', text, 'yellow')),
    ...sent.map(({ contract, functionName, hash }) => done(`${contract}.${functionName}  ${link(hash)}`)),
    ...(calls.length > 0 ? ['', 'Nothing changes until the owner makes these calls:'] : []),
    ...calls.flatMap((call) => ['', ...callLines(call)]),
  ]
}
