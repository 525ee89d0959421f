import { type Address, getAddress, type Hex, toHex, zeroAddress } from 'viem'
import { guardedAccountAbi } from '../../../generated/contracts.ts'
import { wireBytes } from '../../base/index.ts'
import {
  isReleasedGuard,
  type Registries,
  type Rpc,
  readAll,
  type StateView,
  viewAt,
  wordOf,
  wordQuery,
} from '../../chain/index.ts'
import { type Ledger, recordedGuards } from '../../ledger/index.ts'
import { Refusal, selectorIn } from '../../model/index.ts'
import { addressIn } from '../../protocols/index.ts'
import { guardRuntimeCode } from './envelope.ts'

const GETTERS = (['freezeSwitch', 'policyRegistry'] as const).map((name) =>
  selectorIn(guardedAccountAbi, name),
)

/** A guard that the gate can use, one that it cannot, or a delegate that is no guard. */
type DelegateKind = 'guard' | 'unrecognised' | 'other'

/** Tells the guards of one set of registries from other delegates. */
export type Guards = {
  /** Only its code makes a delegate a guard. The store's record, or its own word, makes any other an unrecognised one. */
  kindOf(delegate: Address | undefined, block: bigint): Promise<DelegateKind>
  /** Whether calls go through this delegate. Refuses a guard that is not recognised, since "no" would send them around it. */
  isGuard(delegate: Address | undefined, block: bigint): Promise<boolean>
}

/** Reads each delegate's code once. */
export function recogniseGuards(rpc: Rpc, ledger: Ledger, registries: Registries): Guards {
  const known = new Map<Address, DelegateKind>()
  const kindOf: Guards['kindOf'] = async (delegate, block) => {
    if (!delegate || delegate === zeroAddress) return 'other'
    let kind = known.get(delegate)
    if (!kind) {
      const code = await rpc.request('eth_getCode', [delegate, toHex(block)], wireBytes)
      kind = await kindOfCode(viewAt(rpc, block), registries, delegate, code)
      if (code !== '0x') known.set(delegate, kind)
    }
    return kind === 'other' && (await ledger.read(recordedGuards)).includes(delegate) ? 'unrecognised' : kind
  }
  return {
    kindOf,
    async isGuard(delegate, block) {
      const kind = await kindOf(delegate, block)
      if (kind !== 'unrecognised') return kind === 'guard'
      throw new Refusal(
        'GUARD_UNRECOGNISED',
        `the guard at ${getAddress(delegate as Address)} has code that this release does not know, or serves other registries, so no transaction is sent`,
        {
          hint: 'If a newer Interlock installed it, use that release. Otherwise the owner runs `interlock guard install` to replace it, or `interlock guard remove`.',
        },
      )
    },
  }
}

/** The wallet may point only at a guard or at nothing, and only once the owner has affirmed that. */
export function assertMayDelegate(
  delegate: Address,
  isGuard: boolean,
  authorities: readonly Address[],
): void {
  if ((isGuard || delegate === zeroAddress) && authorities.includes(delegate)) return
  throw new Refusal('DELEGATE_NOT_ALLOWED', `${delegate} is not a GuardedAccount that the owner has affirmed`)
}

/** The getters tell a guard from another delegate even when the store has lost its record. */
async function kindOfCode(
  view: StateView,
  registries: Registries,
  delegate: Address,
  code: Hex,
): Promise<DelegateKind> {
  if (isReleasedGuard(code, registries) || code === guardRuntimeCode(registries)) return 'guard'
  const queries = GETTERS.map((selector) => wordQuery(delegate, selector))
  const [freezeSwitch, policyRegistry] = (await readAll(view, queries)).map((answer) =>
    addressIn(toHex(wordOf(answer) ?? 0n, { size: 32 })),
  )
  if (!freezeSwitch || !policyRegistry) return 'other'
  const named = { freezeSwitch, policyRegistry }
  const namesOurs = freezeSwitch === registries.freezeSwitch && policyRegistry === registries.policyRegistry
  return namesOurs || isReleasedGuard(code, named) || code === guardRuntimeCode(named)
    ? 'unrecognised'
    : 'other'
}
