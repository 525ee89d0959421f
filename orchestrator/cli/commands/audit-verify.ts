import { existsSync } from 'node:fs'
import { join } from 'node:path'
import {
  type AuditChain,
  fileLines,
  streamLines,
  type VerifyOptions,
  verifyTrail,
} from '../../audit/index.ts'
import { createRpc, parseNodeUrl } from '../../chain/index.ts'
import { storeLines } from '../../ledger/index.ts'
import { InputError } from '../../model/index.ts'
import { CONFIG_FILE } from '../../workspace/index.ts'
import { EXIT, type Invocation, type Report } from '../command.ts'
import { withWorkspace } from '../open.ts'
import { addressOption } from '../options.ts'
import { trailReportLines } from '../views/trail-report.ts'

type Options = {
  rpc?: string
  freezeSwitch?: string
  auditAnchor?: string
  wallet?: string
  offline?: boolean
}

const AUDITOR_FLAGS = '--rpc, --freeze-switch and --audit-anchor'

/** `interlock audit verify [FILE]`. A file needs no workspace if the chain is named by flags, or left out. */
export async function run({ dir, args: [file], options }: Invocation<Options>): Promise<Report> {
  const wallet = addressOption(options.wallet, '--wallet')
  const named = namedChain(options)
  const lines = file === undefined ? undefined : file === '-' ? streamLines(process.stdin) : fileLines(file)
  if (lines && (named || options.offline))
    return verify({ lines, chain: named, expect: wallet && { wallet } })
  if (lines && !existsSync(join(dir, CONFIG_FILE)))
    throw new InputError(
      CONFIG_FILE,
      'does not exist, so the chain is unknown',
      `Give ${AUDITOR_FLAGS}, or --offline.`,
    )
  return withWorkspace(dir, ({ gate }) =>
    verify({
      lines: lines ?? storeLines(gate.ledger),
      chain: options.offline ? undefined : (named ?? { rpc: gate.rpc, ...gate.registries }),
      expect: { chainId: gate.chainId, wallet: wallet ?? gate.sender },
    }),
  )
}

async function verify(options: VerifyOptions): Promise<Report> {
  const report = await verifyTrail(options)
  return { json: report, text: trailReportLines(report), exit: report.ok ? EXIT.ok : EXIT.blocked }
}

function namedChain({ rpc, freezeSwitch, auditAnchor, offline }: Options): AuditChain | undefined {
  if ((rpc ?? freezeSwitch ?? auditAnchor) === undefined) return undefined
  if (offline) throw new InputError('--offline', `cannot go with ${AUDITOR_FLAGS}`, 'Choose one way.')
  if (rpc === undefined || freezeSwitch === undefined || auditAnchor === undefined)
    throw new InputError(AUDITOR_FLAGS, 'go together', 'Give all three.')
  parseNodeUrl(rpc, '--rpc')
  return {
    freezeSwitch: addressOption(freezeSwitch, '--freeze-switch'),
    auditAnchor: addressOption(auditAnchor, '--audit-anchor'),
    rpc: createRpc({ urls: [rpc] }),
  }
}
