import { type Address, type Hex, pad, zeroAddress, zeroHash } from 'viem'
import { auditAnchorAbi, freezeSwitchAbi, policyRegistryAbi, readerAbi } from '../../generated/contracts.ts'
import { lowerAddress } from '../base/index.ts'
import type { Head } from './head.ts'
import { readProvenNonce } from './proven-nonce.ts'
import { type Query, READER, viewAt } from './reader.ts'
import type { Rpc } from './rpc/rpc.ts'
import { getterRefusing, readTogether } from './typed-read.ts'

/** The addresses of one set of registries. */
export type Registries = { freezeSwitch: Address; policyRegistry: Address; auditAnchor: Address }

/** A trail head that was committed on chain. */
export type Anchor = { digest: Hex; block: bigint; author: Address }

/** All that the registries say of a wallet, and the wallet's own state, at one block. */
export type Snapshot = {
  head: Head
  isFrozen: boolean
  flagged: boolean
  reason: string
  epoch: number
  freezeCount: number
  affirmedBlock: bigint
  affirmedAt: bigint
  storeId: Hex
  /** The zero address stands for "no code". */
  authorities: Address[]
  /** The wallet's own: the zero address, a delegate, or nothing if its code is no delegation. */
  authority: Address | undefined
  owner: Address
  guardian: Address
  guardians: Address[]
  digest: Hex
  policyVersion: number
  lowerings: number
  caps: Map<Address, { perSpender: bigint; aggregate: bigint }>
  /** The last anchor of the wallet, and of each guardian on its behalf. */
  anchors: Anchor[]
  nonce: number
  balance: bigint
}

const ANCHORS_PER_PAGE = 25n

const getter = getterRefusing(
  'REGISTRY_UNREADABLE',
  'Check "registries" in interlock.json, and that the node serves the chain they were deployed on.',
)

/** The key under which a guardian anchors for a wallet. */
export function anchorKeyOf(wallet: Address): Hex {
  return pad(wallet)
}

function anchorSpaces(wallet: Address, guardians: readonly Address[]): [Address, Hex][] {
  return [[wallet, zeroHash], ...guardians.map((guardian): [Address, Hex] => [guardian, anchorKeyOf(wallet)])]
}

/** The signing authority that an account's code shows. */
function authorityIn(code: Hex): Address | undefined {
  if (code === '0x') return zeroAddress
  return code.length === 48 && code.startsWith('0xef0100') ? `0x${code.slice(8)}` : undefined
}

/** Reads a snapshot in one round trip, or two if the guardians are not the ones given. */
export async function readSnapshot(
  rpc: Rpc,
  options: { registries: Registries; wallet: Address; head: Head; guardians: readonly Address[] },
): Promise<Snapshot> {
  const { registries, wallet, head } = options
  const { freezeSwitch, policyRegistry, auditAnchor } = registries
  const spaces = anchorSpaces(wallet, options.guardians)
  const [nonce, [isFrozen, state, owner, guardian, history, policy, caps, code, balance, ...heads]] =
    await Promise.all([
      readProvenNonce(rpc, wallet, head),
      readTogether(
        viewAt(rpc, head),
        getter(freezeSwitch, freezeSwitchAbi, 'isFrozen', wallet),
        getter(freezeSwitch, freezeSwitchAbi, 'stateOf', wallet),
        getter(freezeSwitch, freezeSwitchAbi, 'owner'),
        getter(freezeSwitch, freezeSwitchAbi, 'guardian'),
        getter(freezeSwitch, freezeSwitchAbi, 'guardianHistory'),
        getter(policyRegistry, policyRegistryAbi, 'policyOf', wallet),
        getter(policyRegistry, policyRegistryAbi, 'capsOf', wallet),
        getter(READER, readerAbi, 'codeOf', wallet),
        getter(READER, readerAbi, 'balanceOf', wallet),
        ...spaces.map((space) => getter(auditAnchor, auditAnchorAbi, 'lastHead', ...space)),
      ),
    ])
  const guardians = history.map(lowerAddress)
  if (guardians.some((address) => !options.guardians.includes(address)))
    return readSnapshot(rpc, { ...options, guardians })
  return {
    ...state,
    head,
    isFrozen,
    epoch: Number(state.epoch),
    freezeCount: Number(state.freezeCount),
    authorities: state.authorities.map(lowerAddress),
    authority: authorityIn(code),
    owner: lowerAddress(owner),
    guardian: lowerAddress(guardian),
    guardians,
    digest: policy[0],
    policyVersion: Number(policy[1]),
    lowerings: Number(policy[2]),
    caps: new Map(caps.map(({ token, ...cap }) => [lowerAddress(token), cap])),
    anchors: heads
      .map(({ digest, blockNumber }, index) => ({
        digest,
        block: blockNumber,
        author: spaces[index]?.[0] as Address,
      }))
      .filter(({ digest }) => digest !== zeroHash),
    nonce,
    balance,
  }
}

/** The getters whose answers change with all that the registries announce of a wallet, or of who governs it. */
export function registryQueries(
  registries: Registries,
  wallet: Address,
  guardians: readonly Address[],
): Query[] {
  const { freezeSwitch, policyRegistry, auditAnchor } = registries
  const roles = ['owner', 'pendingOwner', 'guardian'] as const
  return [
    getter(freezeSwitch, freezeSwitchAbi, 'stateOf', wallet),
    getter(policyRegistry, policyRegistryAbi, 'policyOf', wallet),
    ...[freezeSwitch, policyRegistry].flatMap((one) =>
      roles.map((role) => getter(one, freezeSwitchAbi, role)),
    ),
    ...anchorSpaces(wallet, guardians).map((space) =>
      getter(auditAnchor, auditAnchorAbi, 'lastHead', ...space),
    ),
  ].flatMap(({ queries }) => queries)
}

/** Every affirmation of a wallet, and every anchor ever made for it, both oldest first. */
export type AnchorHistory = { affirmations: { storeId: Hex; block: bigint }[]; anchors: Anchor[] }

/** Reads a wallet's whole history of anchors, with nothing but a node and two addresses. */
export async function readAnchorHistory(
  rpc: Rpc,
  options: Pick<Registries, 'freezeSwitch' | 'auditAnchor'> & { wallet: Address; block: bigint },
): Promise<AnchorHistory> {
  const { freezeSwitch, auditAnchor, wallet, block } = options
  const view = viewAt(rpc, block)
  const [affirmations, guardians] = await readTogether(
    view,
    getter(freezeSwitch, freezeSwitchAbi, 'affirmationsOf', wallet),
    getter(freezeSwitch, freezeSwitchAbi, 'guardianHistory'),
  )
  const anchors: Anchor[] = []
  for (const space of anchorSpaces(wallet, guardians.map(lowerAddress))) {
    const [count] = await readTogether(view, getter(auditAnchor, auditAnchorAbi, 'headCount', ...space))
    for (let start = 0n; start < count; start += ANCHORS_PER_PAGE * 40n) {
      const starts = Array.from({ length: 40 }, (_, page) => start + BigInt(page) * ANCHORS_PER_PAGE)
      const pages = starts
        .filter((first) => first < count)
        .map((first) => getter(auditAnchor, auditAnchorAbi, 'heads', ...space, first, ANCHORS_PER_PAGE))
      for (const { digest, blockNumber } of (await readTogether(view, ...pages)).flat())
        anchors.push({ digest, block: blockNumber, author: space[0] })
    }
  }
  return {
    affirmations: affirmations.map(({ storeId, blockNumber }) => ({ storeId, block: blockNumber })),
    anchors: anchors.sort((a, b) => Number(a.block - b.block)),
  }
}
