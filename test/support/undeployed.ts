import { join } from 'node:path'
import { type Address, getContractAddress } from 'viem'
import { CONFIG_FILE, scaffold, writeJsonFile } from '../../orchestrator/workspace/index.ts'
import { starterPolicy } from '../../orchestrator/workspace/starter.ts'
import type { TestAccount, TestChain } from './chain.ts'
import { tempDir } from './workspace.ts'

/** A workspace as `init` leaves it, with an owner whose key has sent nothing. */
export type Undeployed = {
  dir: string
  env: Record<string, string>
  owner: TestAccount
  guardian: TestAccount
  /** Every contract that the owner's key has paid for, oldest first. */
  contractsPaidFor(): Promise<Address[]>
}

/** `config` is laid over `interlock.json`. */
export async function setUpUndeployed(chain: TestChain, config: object): Promise<Undeployed> {
  const [wallet, owner, guardian] = [
    await chain.newAccount(),
    await chain.newAccount(),
    await chain.newAccount(),
  ]
  const [dir, chainId] = [tempDir(), chain.client.chain.id]
  scaffold(dir, starterPolicy(chainId, {}))
  writeJsonFile(join(dir, CONFIG_FILE), { chainId, wallet: wallet.address, ...config })
  // No backend lags behind the accounts' funding.
  await chain.client.mine({ blocks: 3 })
  return {
    dir,
    owner,
    guardian,
    env: {
      INTERLOCK_WALLET_KEY: wallet.key,
      INTERLOCK_OWNER_KEY: owner.key,
      INTERLOCK_GUARDIAN_KEY: guardian.key,
    },
    async contractsPaidFor() {
      const created: Address[] = []
      for (let nonce = 0n; nonce < (await chain.nonce(owner.address)); nonce++) {
        const address = getContractAddress({ from: owner.address, nonce })
        if (await chain.client.getCode({ address })) created.push(address.toLowerCase() as Address)
      }
      return created
    },
  }
}
