import type { Address, LocalAccount } from 'viem'
import type { Registries } from '../chain/index.ts'
import { type AdminIntent, type Gate, sendAdmin } from '../gate/index.ts'
import { startLedger } from '../ledger/index.ts'
import { InputError } from '../model/index.ts'

/** Who governs a set of registries. The zero address means no guardian. */
export type Roles = { owner: Address; guardian: Address }

/** Refuses a role for the wallet, which could then loosen or sidestep its own rules. */
export function assertNotWallet(gate: Gate, role: keyof Roles, address: Address): void {
  if (address === gate.wallet)
    throw new InputError(
      `the ${role}`,
      'is the wallet itself',
      `Give the ${role} a key or a Safe of its own.`,
    )
}

/** Deploys the three registries. `payer` only pays for that, and gets no role by it. */
export async function deployRegistries(
  gate: Gate,
  payer: LocalAccount,
  { owner, guardian }: Roles,
): Promise<Registries> {
  assertNotWallet(gate, 'owner', owner)
  assertNotWallet(gate, 'guardian', guardian)
  await startLedger(gate.ledger, gate.chainId, gate.wallet)
  const deploy = async (contract: keyof Registries, args: unknown[]): Promise<Address> => {
    const intent: AdminIntent = { contract, functionName: 'constructor', args }
    return (await sendAdmin(gate, payer, intent)).created as Address
  }
  return {
    freezeSwitch: await deploy('freezeSwitch', [owner, guardian]),
    policyRegistry: await deploy('policyRegistry', [owner, guardian]),
    auditAnchor: await deploy('auditAnchor', []),
  }
}
