import { planAffirmation, submit } from '../../owner/index.ts'
import { withBatchFile } from '../batch-file.ts'
import type { Invocation, Report } from '../command.ts'
import { addressOptions, ownerSigner } from '../options.ts'
import { submissionLines } from '../views/calls.ts'
import { linkFor } from '../views/explorer.ts'

type Options = { delegate?: string[]; dropDelegate?: string[]; newStore?: boolean; print?: boolean }

/** `interlock unfreeze` */
export function run({ dir, options }: Invocation<Options>): Promise<Report> {
  const choices = {
    delegates: addressOptions(options.delegate, '--delegate'),
    dropDelegates: addressOptions(options.dropDelegate, '--drop-delegate'),
    newStore: options.newStore,
  }
  return withBatchFile(dir, async (workspace) => {
    const { gate, keys } = workspace
    const signer = await ownerSigner(keys, options.print)
    const { call, ...plan } = await planAffirmation(gate, {
      ...choices,
    })
    const result = { ...plan, ...(await submit(gate, [call], signer)) }
    const headline = options.print
      ? `Epoch ${plan.epoch} waits for the owner.`
      : `The wallet is affirmed, in epoch ${plan.epoch}.`
    return { json: result, text: [headline, ...submissionLines(result, linkFor(gate))] }
  })
}
