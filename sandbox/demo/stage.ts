import type { Address, LocalAccount } from 'viem'
import { max } from '../../orchestrator/base/index.ts'
import { balanceFrom, balanceQuery, readAll, readNonce, viewAt } from '../../orchestrator/chain/index.ts'
import { readHeadAfterAdmin } from '../../orchestrator/gate/index.ts'
import { readWalletState } from '../../orchestrator/ledger/index.ts'
import {
  type Action,
  type Decision,
  ETHER,
  InterlockError,
  resolveToken,
} from '../../orchestrator/model/index.ts'
import {
  type Interlock,
  interlockOf,
  type SendOptions,
  type Workspace,
} from '../../orchestrator/workspace/index.ts'
import type { Sandbox } from '../sandbox.ts'

/** The API key that the demo's workspace sends, and its stand-in for Insight takes. */
export const DEMO_INSIGHT_KEY = 'demo-insight-key'

type Answer = Awaited<ReturnType<Interlock['send']>>

/** One thing that the demo shows: narration, the gate's answer, or a fact that it has just checked. */
export type Beat = { say: string } | { decision: Answer } | { checked: string }

/** A workspace on any chain, with no way to cheat on it. */
export type Venue = Pick<Sandbox, 'dir' | 'chainId' | 'rpcUrl' | 'wallet' | 'ownerKey' | 'stop'>

/** What a scene works with. Each method shows what it did, and throws if the outcome differs. */
export type Stage<Place extends Venue = Sandbox> = Pick<Workspace, 'gate'> & {
  sandbox: Place
  /** What the chain says that an address holds of `ETH` or a token of the policy. */
  balanceOf(holder: Address, asset: string): Promise<bigint>
  /** The newest block that the story has seen. A node may answer from before it. */
  newestBlock(): Promise<bigint>
  owner: LocalAccount
  say(text: string): void
  /** States a fact, which must hold. */
  confirm(holds: boolean, fact: string): void
  lands(action: Action, options?: SendOptions): Promise<Answer>
  /** It must stop at this stage with this code, and leave the wallet's nonce as it was. */
  refused(action: Action, stage: Decision['stage'], code: string, options?: SendOptions): Promise<Answer>
}

/** One part of the story. Scenes play in order on one chain, and leave the wallet unfrozen. */
export type Scene<Place extends Venue = Sandbox> = {
  title: string
  play: (stage: Stage<Place>) => Promise<void>
}

/** Sets the stage on a sandbox's workspace. */
export function createStage<Place extends Venue>(
  sandbox: Place,
  workspace: Workspace,
  owner: LocalAccount,
  show: (beat: Beat) => void,
): Stage<Place> {
  const { gate } = workspace
  const interlock = interlockOf(workspace)
  async function newest(): Promise<bigint> {
    const { settledBlock } = await gate.ledger.read(readWalletState)
    return max((await readHeadAfterAdmin(gate)).number, settledBlock)
  }
  async function nonce(): Promise<number> {
    const blocks = [await newest(), 'pending'] as const
    return Math.max(...(await Promise.all(blocks.map((block) => readNonce(gate.rpc, gate.sender, block)))))
  }
  async function send(action: Action, options?: SendOptions): Promise<Answer> {
    const decision = await interlock.send(action, options)
    show({ decision })
    return decision
  }
  return {
    gate,
    sandbox,
    owner,
    newestBlock: newest,
    async balanceOf(holder, name) {
      const asset = gate.draft().names.tokens.get(resolveToken(gate.draft().names, name, 'asset')) ?? ETHER
      const [answer] = await readAll(viewAt(gate.rpc, await newest()), [balanceQuery(asset, holder)])
      return balanceFrom(asset, holder, answer) ?? 0n
    },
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
