import { type Address, decodeAbiParameters, type Hex, pad, toEventSelector, zeroAddress } from 'viem'
import { type Asset, type EventLog, type Grant, type Names, PERMIT2 } from '../model/index.ts'

// Events only say where to look: any contract can emit any of them.

/** A movement that an event or a call frame claims. */
export type Transfer = { asset: Asset; from: Address; to: Address; amount: bigint }

/** The first topics of the events that move tokens. */
export const TRANSFER_TOPICS = {
  transfer: '0xddf252ad1be2c89b69c2b068fc378daa952ba7f163c4a11628f55a4df523b3ef',
  single: '0xc3d58168c5ae7397731d063d5bbf3d657854427343f4c083240f7aacaa2d0f62',
  batch: '0x4a39dc06d4c0dbc64b70af90fd698a233a518aa5d07e595d983b8c0526c8f7fb',
} as const

/** The first topics of the events that grant. The second topic is the owner, but see `grantEvents`. */
export const GRANT_TOPICS = {
  approval: '0x8c5be1e5ebec7d5bd14f71427d1e84f3dd0314c0f7b2291e5b200ac8c7c3b925',
  approvalForAll: '0x17307eab39ab6107e8899845ad3d59bd9653f200f220920489ca2b5937696c31',
  permit2Approval: '0xda9fa7c1b00402c17d0161b249b1ab8bbec047c5a52207b9c112deffd817036b',
  permit2Permit: '0xc6a377bfc4eb120024a8ac08eef205be16b817020812c73223e81d1bdb9708ec',
  permit2Lockdown: '0x89b1add15eff56b3dfe299ad94e01f2b52fbcb80ae1a3baea6ae8c04cb2b98a4',
  delegation: toEventSelector('BorrowAllowanceDelegated(address,address,address,uint256)'),
  authorization: toEventSelector('SetAuthorization(address,address,address,bool)'),
} as const

/** Some events. With no `address`, every contract's logs match; with an empty list, none do. */
export type LogPattern = { address?: Address[]; topics: (Hex | Hex[] | null)[] }

/**
 * The events in which the wallet granted something, on these contracts or else on any, and `others` that name it in
 * their second topic. In Morpho's authorizations that topic is the caller, a stranger if the owner only signed. So they
 * need the second pattern, which is spared for contracts that the policy knows to have none.
 */
export function grantEvents(
  names: Names,
  address?: Address[],
  others: Hex[] = [],
): LogPattern & { also: LogPattern } {
  const owner = pad(names.wallet)
  const isKnown = (one: Address): boolean => one === PERMIT2 || names.tokens.has(one) || names.rights.has(one)
  const lenders = address?.filter((one) => names.rights.get(one) === 'authorization' || !isKnown(one))
  return {
    address,
    topics: [[...others, ...Object.values(GRANT_TOPICS)], owner],
    also: { address: lenders, topics: [GRANT_TOPICS.authorization, null, owner] },
  }
}

/** The events of Aave's interest-bearing tokens, and that of a change in their rates. */
export const INTEREST_TOPICS = {
  mint: toEventSelector('Mint(address,address,uint256,uint256,uint256)'),
  burn: toEventSelector('Burn(address,address,uint256,uint256,uint256)'),
  transfer: toEventSelector('BalanceTransfer(address,address,uint256,uint256)'),
  rates: toEventSelector('ReserveDataUpdated(address,uint256,uint256,uint256,uint256,uint256)'),
} as const

/** The address in the low 20 bytes of a word. */
export function addressIn(word: string): Address {
  return `0x${word.slice(-40)}`
}

/** A log's topics after the first and then its data, as words. Tokens differ in which they index. */
function wordsOf({ topics, data }: EventLog): Hex[] {
  const unindexed = data.slice(2, 2 + 64 * 4).match(/.{64}/g) ?? []
  return [...topics.slice(1), ...unindexed.map((word): Hex => `0x${word}`)]
}

/** The movements that a log claims; none if it is another event or malformed. */
export function transfersIn(log: EventLog): Transfer[] {
  const { address, topics } = log
  if (topics[0] === TRANSFER_TOPICS.transfer) {
    const [from, to, figure] = wordsOf(log)
    if (!from || !to || !figure) return []
    const parties = { from: addressIn(from), to: addressIn(to) }
    if (topics.length === 4)
      return [{ asset: { standard: 'erc721', address, id: BigInt(figure) }, ...parties, amount: 1n }]
    return [{ asset: { standard: 'erc20', address }, ...parties, amount: BigInt(figure) }]
  }
  const [topic, , from, to] = topics
  if (!from || !to || (topic !== TRANSFER_TOPICS.single && topic !== TRANSFER_TOPICS.batch)) return []
  try {
    const type = topic === TRANSFER_TOPICS.single ? 'uint256[1]' : 'uint256[]'
    const [ids, amounts] = decodeAbiParameters([{ type }, { type }], log.data)
    return ids.map((id, index) => ({
      asset: { standard: 'erc1155', address, id },
      from: addressIn(from),
      to: addressIn(to),
      amount: amounts[index] ?? 0n,
    }))
  } catch {
    return []
  }
}

/**
 * The movements that one transaction's logs claim. An interest-bearing token folds the interest earned so far
 * into each mint and burn, and says how much in its next event. That part is no movement, and is taken out.
 */
export function movesIn(logs: readonly EventLog[]): Transfer[] {
  return logs.flatMap((log, index) => {
    const [transfers, next] = [transfersIn(log), logs[index + 1]]
    const [transfer] = transfers
    const isScaled = next?.topics[0] === INTEREST_TOPICS.mint || next?.topics[0] === INTEREST_TOPICS.burn
    if (!transfer || !isScaled || next.address !== log.address) return transfers
    const isMint = transfer.from === zeroAddress
    if (isMint === (transfer.to === zeroAddress)) return transfers
    const holder = isMint ? transfer.to : transfer.from
    const change = (isMint ? transfer.amount : -transfer.amount) - BigInt(wordsOf(next)[3] ?? 0)
    return change >= 0n
      ? { ...transfer, from: zeroAddress, to: holder, amount: change }
      : { ...transfer, from: holder, to: zeroAddress, amount: -change }
  })
}

/** Whether some logs show that an interest-bearing token moved, or that its rate changed. */
export function showsInterest(logs: readonly EventLog[]): boolean {
  return logs.some(({ topics }) => Object.values(INTEREST_TOPICS).some((topic) => topic === topics[0]))
}

/** The grant of `owner` that a log speaks of, and whether it claims that any of it stands. */
export function grantIn(log: EventLog, owner: Address): { grant: Grant; stands: boolean } | undefined {
  const { address: token, topics } = log
  const [first, second, third, fourth] = wordsOf(log)
  if (topics[0] === GRANT_TOPICS.authorization) {
    if (!second || !third || !fourth || addressIn(second) !== owner) return undefined
    return { grant: { via: 'authorization', token, spender: addressIn(third) }, stands: BigInt(fourth) > 0n }
  }
  if (!first || !second || !third || addressIn(first) !== owner) return undefined
  const spender = addressIn(second)
  const stands = BigInt(third) > 0n
  switch (topics[0]) {
    case GRANT_TOPICS.approval:
      if (spender === zeroAddress) return undefined
      if (topics.length === 4)
        return { grant: { via: 'token', token, spender, id: BigInt(third) }, stands: true }
      return { grant: { via: 'token', token, spender }, stands }
    case GRANT_TOPICS.approvalForAll:
      return { grant: { via: 'operator', token, spender }, stands }
    case GRANT_TOPICS.delegation:
      return { grant: { via: 'delegation', token, spender }, stands: BigInt(fourth ?? 0) > 0n }
    case GRANT_TOPICS.permit2Approval:
    case GRANT_TOPICS.permit2Permit:
    case GRANT_TOPICS.permit2Lockdown: {
      if (token !== PERMIT2) return undefined
      const grant: Grant = { via: 'permit2', token: addressIn(second), spender: addressIn(third) }
      return { grant, stands: topics[0] !== GRANT_TOPICS.permit2Lockdown }
    }
    default:
      return undefined
  }
}
