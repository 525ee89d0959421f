import type { LocalAccount } from 'viem'
import { InterlockError } from '../../base/errors.ts'
import { readNonce } from '../../chain/head.ts'
import type { Action } from '../../intent/action.ts'
import type { Decision } from '../../store/decision.ts'
import { type Interlock, interlockOf, type SendOptions } from '../../workspace/interlock.ts'
import type { Workspace } from '../../workspace/workspace.ts'
import type { Sandbox } from '../sandbox.ts'

type Answer = Awaited<ReturnType<Interlock['send']>>

/** One thing that the demo shows: narration, the gate's answer, or a fact that it has just checked. */
export type Beat = { say: string } | { decision: Answer } | { checked: string }

/** What a scene works with. Each method shows what it did, and throws if the outcome differs. */
export type Stage = Pick<Workspace, 'gate'> & {
  sandbox: Sandbox
  owner: LocalAccount
  say(text: string): void
  /** States a fact, which must hold. */
  confirm(holds: boolean, fact: string): void
  lands(action: Action, options?: SendOptions): Promise<Answer>
  /** It must stop at this stage with this code, and leave the wallet's nonce as it was. */
  refused(action: Action, stage: Decision['stage'], code: string, options?: SendOptions): Promise<Answer>
}

/** One part of the story. Scenes play in order on one chain, and leave the wallet unfrozen. */
export type Scene = { title: string; play(stage: Stage): Promise<void> }

/** Sets the stage on a sandbox's workspace. */
export function createStage(
  sandbox: Sandbox,
  workspace: Workspace,
  owner: LocalAccount,
  show: (beat: Beat) => void,
): Stage {
  const { gate } = workspace
  const interlock = interlockOf(workspace)
  const nonce = (): Promise<number> => readNonce(gate.rpc, gate.wallet, 'pending')
  async function send(action: Action, options?: SendOptions): Promise<Answer> {
    const decision = await interlock.send(action, options)
    show({ decision })
    return decision
  }
  return {
    gate,
    sandbox,
    owner,
    say: (say) => show({ say }),
    confirm(holds, fact) {
      insist(holds, fact)
      show({ checked: fact })
    },
    async lands(action, options) {
      const decision = await send(action, options)
      insist(decision.status === 'executed', `${decision.summary} lands (it is ${decision.status})`)
      return decision
    },
    async refused(action, stage, code, options) {
      const before = await nonce()
      const decision = await send(action, options)
      const [wanted, got] = [
        `blocked at ${stage}, ${code}`,
        `${decision.status} at ${decision.stage}, ${decision.code}`,
      ]
      insist(got === wanted, `${decision.summary} is ${wanted} (it is ${got})`)
      insist((await nonce()) === before, 'a refusal leaves the nonce as it was')
      return decision
    },
  }
}

function insist(holds: boolean, fact: string): void {
  if (!holds) throw new InterlockError('DEMO_FAILED', `the demo expected this, and it is not so: ${fact}`)
}
