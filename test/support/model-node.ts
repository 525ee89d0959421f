import { type ModelRig, openModelRig } from '../../sandbox/provider/model-rig.ts'
import type { TestChain } from './chain.ts'

export type { ModelRig }

/** Puts a model node before a chain. */
export function openModelNode(chain: TestChain): Promise<ModelRig> {
  return openModelRig(chain.url)
}
