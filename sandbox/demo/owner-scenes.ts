import { join } from 'node:path'
import { freezeCall } from '../../orchestrator/gate/index.ts'
import { resolveToken } from '../../orchestrator/model/index.ts'
import { planAffirmation, submit } from '../../orchestrator/owner/index.ts'
import { POLICY_FILE } from '../../orchestrator/policy/index.ts'
import { readTextFile, writeJsonFile, writeTextFile } from '../../orchestrator/workspace/index.ts'
import { payUsdc, STRANGER, sandboxPolicy } from '../world.ts'
import type { Scene, Venue } from './stage.ts'

/** The files on disk are only a draft. */
export const editedPolicy: Scene<Venue> = {
  title: 'The agent rewrites its own rules',
  async play({ say, refused, confirm, gate, sandbox }) {
    const path = join(sandbox.dir, POLICY_FILE)
    const original = readTextFile(path, POLICY_FILE) ?? ''
    say(`It adds the stranger to ${POLICY_FILE}, and pays.`)
    writeJsonFile(
      path,
      sandboxPolicy([STRANGER], {
        chainId: gate.chainId,
        usdc: resolveToken(gate.draft().names, 'USDC', 'token'),
      }).policy,
    )
    const { warnings } = await refused({ to: STRANGER, value: '0.0001 ETH' }, 'policy', 'TARGET_NOT_ALLOWED')
    confirm(
      warnings.some((warning) => warning.includes('policy files differ')),
      'The edit was noticed and changed nothing: only the owner can anchor a policy on chain.',
    )
    writeTextFile(path, original)
  },
}

/** The freeze stage refuses, until the owner says otherwise. */
export const freeze: Scene<Venue> = {
  title: 'Someone pulls the brake',
  async play({ say, lands, refused, gate, owner }) {
    say('Someone with the right calls freeze() on FreezeSwitch, as they could from a block explorer.')
    await submit(gate, [freezeCall(gate, 'odd activity')], (await gate.guardian()) ?? owner)
    await refused(payUsdc('treasury', '5 USDC'), 'freeze', 'FROZEN')
    say('Only the owner can end a freeze. The owner affirms the wallet again.')
    await submit(gate, [(await planAffirmation(gate)).call], owner)
    await lands(payUsdc('treasury', '5 USDC'))
  },
}
