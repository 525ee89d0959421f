import { type Address, concat, type Hex, pad, type TransactionReceipt, zeroAddress } from 'viem'
import { installSafe, openWorkspace } from '../../orchestrator/workspace/index.ts'
import { packageArtifact } from './artifacts.ts'
import { STRANGER, type TestChain } from './chain.ts'
import { type SetUp, setUpWorkspace, type TestWorkspace } from './workspace.ts'

const PACKAGES = { '1.4.1': '@safe-global/safe-contracts', '1.5.0': '@safe-global/safe-smart-account' }

/** A real Safe with one owner, who is anvil's stranger. */
export type TestSafe = {
  address: Address
  /** Has the owner make calls from the Safe, one transaction each. */
  exec(...calls: { to: Address; value?: string | bigint; data?: Hex }[]): Promise<TransactionReceipt[]>
}

/** Deploys SafeL2 from its makers' package, behind its proxy. */
export async function deploySafe(
  chain: TestChain,
  version: keyof typeof PACKAGES = '1.4.1',
): Promise<TestSafe> {
  const deploy = (path: string, args: unknown[] = []): Promise<Address> =>
    chain.deploy(packageArtifact(`${PACKAGES[version]}/build/artifacts/contracts/${path}.json`), args)
  const address = await deploy('proxies/SafeProxy.sol/SafeProxy', [await deploy('SafeL2.sol/SafeL2')])
  const setup = 'setup(address[],uint256,address,bytes,address,address,uint256,address)'
  await chain.write(address, setup, [
    [STRANGER],
    1n,
    zeroAddress,
    '0x',
    zeroAddress,
    zeroAddress,
    0n,
    zeroAddress,
  ])

  // An owner who sends the transaction need not sign it too.
  const bySender = concat([pad(STRANGER), pad('0x'), '0x01'])
  const exec = 'execTransaction(address,uint256,bytes,uint8,uint256,uint256,uint256,address,address,bytes)'
  return {
    address,
    async exec(...calls) {
      const receipts: TransactionReceipt[] = []
      for (const { to, value = 0n, data = '0x' } of calls)
        receipts.push(
          await chain.write(address, exec, [
            to,
            BigInt(value),
            data,
            0,
            0n,
            0n,
            0n,
            zeroAddress,
            zeroAddress,
            bySender,
          ]),
        )
      return receipts
    },
  }
}

/** A workspace whose funds are in a Safe. `wallet` is its operator. */
export type SafeWorkspace = TestWorkspace & { safe: TestSafe; module: Address }

/** Sets up a workspace, installs a module for a new Safe as `safe install` does, and has the Safe enable it. */
export async function setUpSafe(
  chain: TestChain,
  setUp: SetUp,
  version?: keyof typeof PACKAGES,
): Promise<SafeWorkspace> {
  const [plain, safe] = [await setUpWorkspace(chain, setUp), await deploySafe(chain, version)]
  const { dir, env, owner } = plain
  const owned = await openWorkspace({ dir, env: { ...env, INTERLOCK_OWNER_KEY: owner.key } })
  const { calls, module } = await installSafe(owned, { safe: safe.address }).finally(owned.close)
  await safe.exec(...calls)
  return { ...(await plain.reopen()), safe, module }
}
