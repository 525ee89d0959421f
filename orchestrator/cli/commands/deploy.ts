import { getAddress, zeroAddress } from 'viem'
import { deployWorkspace, openUndeployed, type Workspace } from '../../workspace/index.ts'
import { withBatchFile } from '../batch-file.ts'
import type { Invocation, Report } from '../command.ts'
import { addressOption, addressOptions } from '../options.ts'
import { columns, done, field } from '../style.ts'
import { submissionLines } from '../views/calls.ts'
import { linkFor } from '../views/explorer.ts'
import { nextLines } from '../views/next.ts'

type Options = { owner?: string; guardian?: string; delegate?: string[]; print?: boolean; replace?: boolean }

/** `interlock deploy` */
export function run({ dir, options }: Invocation<Options>): Promise<Report> {
  const choices = {
    owner: addressOption(options.owner, '--owner'),
    guardian: addressOption(options.guardian, '--guardian'),
    delegates: addressOptions(options.delegate, '--delegate'),
    print: options.print,
    replace: options.replace,
  }
  async function deploy(workspace: Workspace): Promise<Report> {
    const result = await deployWorkspace(workspace, choices)
    const { registries, owner, guardian, calls } = result
    const text = [
      done('Deployed, and recorded in interlock.json'),
      ...field('Registries', columns(Object.entries(registries).map(([name, at]) => [name, getAddress(at)]))),
      ...field('Owner', getAddress(owner)),
      ...field('Guardian', guardian === zeroAddress ? 'none' : getAddress(guardian)),
      ...submissionLines(result, linkFor(workspace.gate)),
      ...nextLines(dir, [[`policy anchor${calls.length > 0 ? ' --print' : ''}`, 'put the policy in force']]),
    ]
    return { json: result, text }
  }
  return withBatchFile(dir, deploy, openUndeployed)
}
