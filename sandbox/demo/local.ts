import { BASE_SEPOLIA, scaffold } from '../../orchestrator/workspace/index.ts'
import type { ModelNode } from '../provider/model-nodes.ts'
import { type Sandbox, startSandbox } from '../sandbox.ts'
import { throwawayDir } from '../throwaway.ts'
import { sandboxPolicy, stockToken } from '../world.ts'
import { adapts, respects } from './agent-scenes.ts'
import { audit } from './audit-scene.ts'
import { allowances, drip, lie, payment, stranger } from './gate-scenes.ts'
import { editedPolicy, freeze } from './owner-scenes.ts'
import { paidOnce, stolenKey } from './safe-scenes.ts'
import type { Scene } from './stage.ts'
import { guardedBundle, lossBudget, priceEvidence } from './swap-scenes.ts'
import { duplicate, takeover, upgrade } from './watch-scenes.ts'

/** The story, in order. `adapts` spends the last USDC, and `audit` looks back on all the others. */
export const SCENES: Scene[] = [
  payment,
  stranger,
  lie,
  allowances,
  drip,
  editedPolicy,
  freeze,
  upgrade,
  takeover,
  stolenKey,
  duplicate,
  paidOnce,
  adapts,
  respects,
  priceEvidence,
  lossBudget,
  guardedBundle,
  audit,
]

/** The story on a model node: every scene that needs no stand-in for a service, and no chain of its own. */
export const MODEL_NODE_SCENES: Scene[] = SCENES.filter(
  (scene) => ![stolenKey, duplicate, paidOnce, priceEvidence].includes(scene),
)

/** Starts the demo's chain, with a workspace in a temporary folder. */
export function startDemo(node?: ModelNode): Promise<Sandbox> {
  const dir = throwawayDir('demo')
  scaffold(dir, sandboxPolicy())
  return startSandbox({
    dir,
    node,
    chainId: BASE_SEPOLIA,
    stock: (cheats, wallet) => stockToken(cheats, wallet, '100'),
  })
}
