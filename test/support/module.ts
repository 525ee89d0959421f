import { type Address, zeroAddress, zeroHash } from 'viem'
import {
  freezeSwitchAbi,
  freezeSwitchBytecode,
  policyRegistryAbi,
  policyRegistryBytecode,
  safeModuleAbi,
  safeModuleBytecode,
} from '../../generated/contracts.ts'
import { compileForModule } from '../../orchestrator/accounts/index.ts'
import { compilePolicy, type Policy } from '../../orchestrator/policy/index.ts'
import { calldata, STRANGER, type TestAccount, type TestChain } from './chain.ts'
import type { TestSafe } from './safe.ts'

/** A module on a Safe, with no gate: for whoever calls it directly. */
export type BareModule = {
  address: Address
  operator: TestAccount
  /** Compiles two policy files, less their `version` and `chainId`, and anchors them. */
  anchor(policy: object, invariants: object): Promise<Policy>
}

/** Deploys registries and a module, enables it, and affirms its operator. */
export async function installBareModule(chain: TestChain, safe: TestSafe): Promise<BareModule> {
  const operator = await chain.newAccount()
  const roles = [STRANGER, zeroAddress]
  const freezeSwitch = await chain.deploy({ abi: freezeSwitchAbi, bytecode: freezeSwitchBytecode }, roles)
  const registry = await chain.deploy({ abi: policyRegistryAbi, bytecode: policyRegistryBytecode }, roles)
  const args = [safe.address, operator.address, freezeSwitch, registry]
  const address = await chain.deploy({ abi: safeModuleAbi, bytecode: safeModuleBytecode }, args)
  await safe.exec({ to: safe.address, data: calldata('enableModule(address)', [address]) })
  const store = `${zeroHash.slice(0, -1)}1`
  await chain.write(freezeSwitch, 'affirm(address,address[],bytes32,uint64)', [
    operator.address,
    [zeroAddress],
    store,
    0n,
  ])

  const setPolicy = 'setPolicy(address,bytes32,(address,uint256,uint256)[],uint64)'
  return {
    address,
    operator,
    async anchor(file, invariants) {
      const chainId = chain.client.chain.id
      const documents = {
        policy: { version: 1, chainId, ...file },
        invariants: { version: 1, ...invariants },
      }
      const policy = compilePolicy(documents, safe.address)
      const { digest, budgets } = compileForModule(policy)
      await chain.write(registry, setPolicy, [operator.address, policy.digest, [], 0n])
      await chain.write(registry, setPolicy, [
        address,
        digest,
        budgets.map(({ key, cap }) => [key, cap, cap]),
        0n,
      ])
      return policy
    },
  }
}
