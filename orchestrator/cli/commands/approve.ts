import { printable } from '../../base/index.ts'
import {
  type ApprovalRequest,
  approvalRequestSchema,
  InputError,
  parseInput,
  toTypedData,
} from '../../model/index.ts'
import { type Approval, approvalRequest, approvalSchema, approve, signApproval } from '../../owner/index.ts'
import { connectApprovals } from '../../servers/index.ts'
import { createKeys, readEnv, readJsonFile } from '../../workspace/index.ts'
import type { Invocation, Report } from '../command.ts'
import { withWorkspace } from '../open.ts'
import { jsonText, note } from '../output.ts'
import { confirm } from '../prompt.ts'
import { field } from '../style.ts'
import { approvalLines } from '../views/approval.ts'
import { decisionReport } from '../views/decision.ts'
import { linkFor } from '../views/explorer.ts'

type Options = Partial<
  Record<'signature' | 'approver' | 'request' | 'url', string> & Record<'print' | 'yes', boolean>
>

/** `interlock approve ID` */
export async function run({ dir, args: [id = ''], options }: Invocation<Options>): Promise<Report> {
  const env = readEnv(dir, process.env)
  const { signature, approver } = options

  function show(request: ApprovalRequest): void {
    if (request.message.decision !== id)
      throw new InputError(
        'id',
        `is ${printable(id)}, but the request is for decision ${printable(request.message.decision)}`,
      )
    for (const line of approvalLines(request)) note(line)
  }
  async function agree(request: ApprovalRequest): Promise<Approval> {
    show(request)
    if (signature) return parseInput(approvalSchema, { signature, approver }, 'approve')
    const account = await createKeys(dir, env).need('approver')
    if (!options.yes) await confirm('Approve it?')
    return parseInput(
      approvalSchema,
      { ...(await signApproval(account, request)), ...(approver && { approver }) },
      'approve',
    )
  }
  const printed = (request: ApprovalRequest): Report => {
    show(request)
    const json = { ...request, ...toTypedData(request) }
    return { json, text: [jsonText(json)] }
  }

  if (options.request) {
    const file = readJsonFile(
      options.request,
      printable(options.request),
      'Write it with `interlock approve ID --print`.',
    )
    const request = parseInput(approvalRequestSchema, file, printable(options.request))
    if (options.print) return printed(request)
    const approval = await agree(request)
    const next = `At the workspace: interlock approve ${id} --approver ${approval.approver} --signature ${approval.signature}`
    return { json: approval, text: [...field('Signature', approval.signature), ...field('Next', next)] }
  }
  if (options.url) {
    const server = connectApprovals(options.url, env.INTERLOCK_TOKEN)
    const request = await server.request(id)
    return options.print
      ? printed(request)
      : decisionReport(await server.approve(id, await agree(request)), String)
  }
  return withWorkspace(dir, async ({ gate }) => {
    const { request } = await approvalRequest(gate, id)
    return options.print
      ? printed(request)
      : decisionReport(await approve(gate, id, await agree(request)), linkFor(gate))
  })
}
