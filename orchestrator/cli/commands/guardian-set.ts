import { getAddress, zeroAddress } from 'viem'
import { planGuardian, submit } from '../../owner/index.ts'
import { withBatchFile } from '../batch-file.ts'
import type { Invocation, Report } from '../command.ts'
import { addressOption, ownerSigner } from '../options.ts'
import { submissionLines } from '../views/calls.ts'
import { linkFor } from '../views/explorer.ts'

/** `interlock guardian set ADDRESS|none` */
export function run({ dir, args: [who = ''], options }: Invocation<{ print?: boolean }>): Promise<Report> {
  const guardian = who === 'none' ? zeroAddress : addressOption(who, 'the guardian')
  return withBatchFile(dir, async ({ gate, keys }) => {
    const signer = await ownerSigner(keys, options.print)
    const result = { guardian, ...(await submit(gate, planGuardian(gate, guardian), signer)) }
    const name = guardian === zeroAddress ? 'nobody' : getAddress(guardian)
    const headline = `The guardian of every wallet in these registries ${options.print ? 'is to be' : 'is now'} ${name}.`
    return { json: result, text: [headline, ...submissionLines(result, linkFor(gate))] }
  })
}
