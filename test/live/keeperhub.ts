import { isAddress } from 'viem'
import { lowerAddress } from '../../orchestrator/base/index.ts'
import { InputError } from '../../orchestrator/model/index.ts'
import { interlockOf, openWorkspace } from '../../orchestrator/workspace/index.ts'
import { EXECUTOR_CHECKS } from '../support/executor-checks.ts'

// Runs the shared executor checks in a KeeperHub workspace that is already set up. They send real transactions.

const VARIABLES = ['KEEPERHUB_API_KEY', 'KEEPERHUB_LIVE_DIR', 'KEEPERHUB_LIVE_RECIPIENT']
const WAIT_MS = 600_000

async function run(dir: string, recipient: string): Promise<void> {
  if (!isAddress(recipient))
    throw new InputError(
      'KEEPERHUB_LIVE_RECIPIENT',
      'is not an address',
      'Name one that the policy lets the wallet pay.',
    )
  const workspace = await openWorkspace({ dir })
  const { gate } = workspace
  const subject = { ...interlockOf(workspace), gate, treasury: lowerAddress(recipient) }
  try {
    if (gate.account.executor.name !== 'keeperhub')
      throw new InputError(
        'KEEPERHUB_LIVE_DIR',
        'uses the local executor',
        'Make it with `interlock init --executor keeperhub`.',
      )
    gate.settings.waitMs = WAIT_MS
    for (const [name, check] of Object.entries(EXECUTOR_CHECKS)) {
      await check(subject)
      console.log(`passed: ${name}`)
    }
  } finally {
    await subject.close()
  }
}

const missing = VARIABLES.filter((name) => !process.env[name])
if (missing.length > 0)
  console.log(`skipped: set ${missing.join(', ')} to run it (see docs/internals/testing.md)`)
else await run(String(process.env.KEEPERHUB_LIVE_DIR), String(process.env.KEEPERHUB_LIVE_RECIPIENT))
