import type { Address } from 'viem'
import type { AdminCall, Gate } from '../gate/index.ts'
import { assertNotWallet } from './deploy.ts'

/** The owner's calls that name a guardian, or none with the zero address. Each registry keeps its own. */
export function planGuardian(gate: Gate, guardian: Address): AdminCall[] {
  assertNotWallet(gate, 'guardian', guardian)
  return [
    { contract: 'freezeSwitch', functionName: 'setGuardian', args: [guardian] },
    { contract: 'policyRegistry', functionName: 'setGuardian', args: [guardian] },
  ]
}
