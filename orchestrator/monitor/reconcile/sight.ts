import type { Lens } from '../../accounts/index.ts'
import type { Snapshot } from '../../chain/index.ts'
import type { Gate } from '../../gate/index.ts'
import type { Grant } from '../../model/index.ts'

/** What a pass works from. */
export type Sight = {
  gate: Gate
  lens: Lens
  snapshot: Snapshot
  /** All that the ledger has ever known to stand. */
  grants: readonly Grant[]
  /** Whether the wallet's nonce is past what the ledger explains. */
  isBehind: boolean
  /** Whether a balance is lower than the ledger explains. */
  isShort: boolean
  /** Read all logs, and every block whose state is gone, whatever that costs. */
  isFull?: boolean
}
