import { type Address, type Hex, maxUint160, zeroAddress } from 'viem'
import { lowerAddress, max } from '../base/index.ts'
import {
  type Bound,
  type Call,
  decodeCanonical,
  exactly,
  type Fn,
  type Grant,
  NATIVE,
  type Names,
  PERMIT2,
  parseFunction,
  selectorOf,
  UNLIMITED,
} from '../model/index.ts'
import { isWrappedEther, readSwap, type Swap } from './swaps.ts'

// Trusted decoders: what a standard call says it does, read from its calldata alone.

type Context = {
  names: Names
  call: Call
  address(index: number): Address
  amount(index: number): bigint
  args: readonly unknown[]
}
type Decoder = (context: Context) => Bound[] | undefined

const isNft = ({ names, call }: Context): boolean => names.tokens.get(call.to)?.standard === 'erc721'
const isWeth = ({ names, call }: Context): boolean => isWrappedEther(names, call.to)
const approval = (grant: Grant, amount: bigint): Bound => ({ kind: 'approve', grant, ...exactly(amount) })
const gain = (token: Address, least: bigint): Bound => ({ kind: 'receive', token, least, most: UNLIMITED })
const loss = (token: Address, amount: bigint): Bound => ({ kind: 'send', token, ...exactly(amount) })

function transfer(
  { names, call }: Context,
  from: Address,
  to: Address,
  amount: bigint,
  id?: bigint,
): Bound[] {
  if (from !== names.wallet || to === from) return []
  return [{ kind: 'send', token: call.to, id, to, ...exactly(amount) }]
}

const nftTransfer: Decoder = (c) => transfer(c, c.address(0), c.address(1), 1n, c.amount(2))

const DECODERS: Record<string, Decoder> = {
  'transfer(address,uint256)': (c) => transfer(c, c.names.wallet, c.address(0), c.amount(1)),
  'transferFrom(address,address,uint256)': (c) =>
    isNft(c) ? nftTransfer(c) : transfer(c, c.address(0), c.address(1), c.amount(2)),
  'safeTransferFrom(address,address,uint256)': nftTransfer,
  'safeTransferFrom(address,address,uint256,bytes)': nftTransfer,
  'safeTransferFrom(address,address,uint256,uint256,bytes)': (c) =>
    transfer(c, c.address(0), c.address(1), c.amount(3), c.amount(2)),
  'safeBatchTransferFrom(address,address,uint256[],uint256[],bytes)': (c) =>
    (c.args[2] as bigint[]).flatMap((id, index) =>
      transfer(c, c.address(0), c.address(1), (c.args[3] as bigint[])[index] ?? 0n, id),
    ),
  'approve(address,uint256)': (c) => {
    const grant: Grant = { via: 'token', token: c.call.to, spender: c.address(0) }
    if (grant.spender === zeroAddress) return []
    if (isNft(c)) return [approval({ ...grant, id: c.amount(1) }, 1n)]
    // Some tokens store the largest value of a narrower type for "unlimited".
    const least = c.amount(1) === UNLIMITED ? 2n ** 96n - 1n : c.amount(1)
    return [{ kind: 'approve', grant, least, most: c.amount(1) }]
  },
  'setApprovalForAll(address,bool)': (c) =>
    c.args[1] ? undefined : [approval({ via: 'operator', token: c.call.to, spender: c.address(0) }, 0n)],
  'approve(address,address,uint160,uint48)': (c) => {
    if (c.call.to !== PERMIT2) return undefined
    const amount = c.amount(2) === maxUint160 ? UNLIMITED : c.amount(2)
    return [approval({ via: 'permit2', token: c.address(0), spender: c.address(1) }, amount)]
  },
  'lockdown((address,address)[])': (c) =>
    c.call.to === PERMIT2
      ? (c.args[0] as [string, string][]).map(([token, spender]) =>
          approval({ via: 'permit2', token: lowerAddress(token), spender: lowerAddress(spender) }, 0n),
        )
      : undefined,
  'deposit()': (c) => (isWeth(c) ? [loss(NATIVE, c.call.value), gain(c.call.to, c.call.value)] : undefined),
  'withdraw(uint256)': (c) =>
    isWeth(c) ? [loss(c.call.to, c.amount(0)), gain(NATIVE, c.amount(0))] : undefined,
  'deposit(uint256,address)': (c) => {
    const underlying = c.names.tokens.get(c.call.to)?.underlying
    return underlying && [loss(underlying, c.amount(0)), gain(c.call.to, 1n)]
  },
  'redeem(uint256,address,address)': (c) => {
    const underlying = c.names.tokens.get(c.call.to)?.underlying
    return underlying && [loss(c.call.to, c.amount(0)), gain(underlying, 1n)]
  },
}

function swapBounds({ tokenIn, tokenOut, maxIn, minOut }: Swap): Bound[] {
  return [{ kind: 'send', token: tokenIn, least: 0n, most: maxIn }, gain(tokenOut, max(minOut, 1n))]
}

let bySelector: Map<Hex, { fn: Fn; decoder: Decoder }> | undefined

/** The declaration that a trusted decoder gives for a call, if one knows it. */
export function decodeDeclaration(names: Names, call: Call): Bound[] | undefined {
  if (call.data === '0x') return undefined
  bySelector ??= new Map(
    Object.entries(DECODERS).map(([signature, decoder]) => {
      const fn = parseFunction(signature, 'decoder')
      return [fn.selector, { fn, decoder }]
    }),
  )
  const known = bySelector.get(selectorOf(call.data))
  if (!known) {
    const swap = readSwap(names, call)?.swap
    return swap && swapBounds(swap)
  }
  const args = decodeCanonical(known.fn, call.data)?.args
  if (!args) return undefined
  const address = (index: number): Address => lowerAddress(args[index] as string)
  return known.decoder({ names, call, args, address, amount: (index) => args[index] as bigint })
}
