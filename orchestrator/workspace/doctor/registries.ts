import { getAddress, toHex, zeroAddress } from 'viem'
import {
  auditAnchorDeployedBytecode,
  freezeSwitchDeployedBytecode,
  policyRegistryAbi,
  policyRegistryDeployedBytecode,
} from '../../../generated/contracts.ts'
import { lowerAddress, wireBytes } from '../../base/index.ts'
import {
  isReleasedRegistry,
  type Registries,
  readAll,
  type Snapshot,
  viewAt,
  wordOf,
  wordQuery,
} from '../../chain/index.ts'
import { selectorIn } from '../../model/index.ts'
import { addressIn } from '../../protocols/index.ts'
import type { Workspace } from '../workspace.ts'
import { fail, ok, type Result, warn } from './finding.ts'

const CODE = {
  freezeSwitch: freezeSwitchDeployedBytecode,
  policyRegistry: policyRegistryDeployedBytecode,
  auditAnchor: auditAnchorDeployedBytecode,
}

/** Each registry's code is this release's or an earlier one's, byte for byte. */
export async function checkBytecode({ gate, config }: Workspace): Promise<Result[]> {
  if (!config.registries) return [fail('none are deployed', 'Run `interlock deploy`.')]
  const problems = await Promise.all(
    (Object.keys(CODE) as (keyof Registries)[]).map(async (name) => {
      const code = await gate.rpc.request('eth_getCode', [gate.registries[name], 'latest'], wireBytes)
      if (code === CODE[name] || isReleasedRegistry(name, code)) return []
      const problem = code === '0x' ? 'has no code on this chain' : `does not hold the code of ${name}`
      return [
        fail(
          `registries.${name}, ${getAddress(gate.registries[name])}, ${problem}`,
          'Correct the address in interlock.json, or run `interlock deploy --replace`.',
        ),
      ]
    }),
  )
  return problems.flat().length > 0 ? problems.flat() : [ok("all three hold this release's bytecode")]
}

/** The wallet governs neither registry, and a guardian can act for it. */
export async function checkRoles(
  { gate, keys }: Workspace,
  { owner, guardian, head }: Snapshot,
): Promise<Result[]> {
  const queries = (['owner', 'guardian'] as const).map((role) =>
    wordQuery(gate.registries.policyRegistry, selectorIn(policyRegistryAbi, role)),
  )
  const answers = await readAll(viewAt(gate.rpc, head.number), queries)
  const [policyOwner, policyGuardian] = answers.map((answer) =>
    addressIn(toHex(wordOf(answer) ?? 0n, { size: 32 })),
  )
  if ([owner, policyOwner, guardian, policyGuardian].includes(gate.sender))
    return [
      fail(
        'the wallet is an owner or guardian of the registries',
        'Run `interlock deploy --replace --owner ADDRESS` with other keys.',
      ),
    ]
  const results = [ok(`the owner is ${getAddress(owner)}, not the wallet`)]
  if (policyOwner !== owner)
    results.push(
      warn(
        'the two registries have different owners',
        'Finish the transfer: call acceptOwnership() on both.',
      ),
    )
  const key = await keys.find('guardian')
  const setGuardian =
    'The owner runs `interlock guardian set ADDRESS`; put that key in INTERLOCK_GUARDIAN_KEY.'
  if (key && (lowerAddress(key.address) !== guardian || policyGuardian !== guardian))
    results.push(
      fail(
        `INTERLOCK_GUARDIAN_KEY is ${key.address}, which is not the guardian of both registries`,
        setGuardian,
      ),
    )
  else if (!key)
    results.push(warn("no guardian's key is here, so a freeze reaches only the store", setGuardian))
  return results
}

/** The wallet's signing authority, and any that its executor will install, are affirmed. */
export async function checkDelegation({ gate }: Workspace, snapshot: Snapshot): Promise<Result> {
  const { authority, authorities, epoch, head } = snapshot
  if (!authority)
    return fail('the wallet is a contract', 'Use an account with a key: run `interlock init` with it.')
  const missing = [authority, ...(gate.account.delegates ?? [])].find(
    (delegate) => delegate !== zeroAddress && !authorities.includes(delegate),
  )
  if (missing && epoch > 0)
    return fail(
      `the delegate ${getAddress(missing)} is not affirmed`,
      `If you trust it, the owner runs \`interlock unfreeze --delegate ${getAddress(missing)}\`.`,
    )
  if (authority === zeroAddress) return ok('the wallet has no delegate')
  return ok(
    `the wallet delegates to ${(await gate.account.guards?.isGuard(authority, head.number)) ? 'the guard at ' : ''}${getAddress(authority)}`,
  )
}
