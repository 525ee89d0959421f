import { erc20Abi, toHex, zeroAddress } from 'viem'
import {
  type Bound,
  type Call,
  type DecodedCall,
  decodeCanonical,
  exactly,
  type Grant,
  type KnownFunction,
  type Names,
  NEVER_FALLS,
  UNLIMITED,
} from '../model/index.ts'
import { allows, defineFunction, type Protocol, selectorsOf } from './protocol.ts'

// ERC-20, ERC-721 and ERC-1155. The first two share the selectors of `approve` and `transferFrom`.

const isNft = (names: Names, { to }: Call): boolean => names.tokens.get(to)?.standard === 'erc721'

/** A transfer between the first two arguments. Only one out of the wallet is declared. */
function moves({ call, address }: DecodedCall, names: Names, amount: bigint, id?: bigint): Bound[] {
  if (address(0) !== names.wallet || address(1) === names.wallet) return []
  return [{ kind: 'send', token: call.to, id, to: address(1), ...exactly(amount) }]
}

function movesNft(decoded: DecodedCall, names: Names): Bound[] {
  return moves(decoded, names, 1n, decoded.amount(2))
}

/** ERC-20's `transfer`. */
export const TRANSFER: KnownFunction = defineFunction('transfer(address to, uint256 amount)', {
  gives: { kind: 'send', party: 0, amount: 1 },
  ownAmount: 1,
  mayReturnFalse: true,
  declare: ({ call, address, amount }, { wallet }) =>
    address(0) === wallet ? [] : [{ kind: 'send', token: call.to, to: address(0), ...exactly(amount(1)) }],
})

/** ERC-20's `approve`, and ERC-721's, whose second argument is an id. */
export const APPROVE: KnownFunction = defineFunction('approve(address spender, uint256 amount)', {
  gives: { kind: 'approve', party: 0, amount: 1 },
  ownAmount: 1,
  mayReturnFalse: true,
  revokes: ({ address, amount }) => amount(1) === 0n || address(0) === zeroAddress,
  declare({ call, address, amount }, names) {
    const grant: Grant = { via: 'token', token: call.to, spender: address(0) }
    if (grant.spender === zeroAddress) return []
    if (isNft(names, call)) return [allows({ ...grant, id: amount(1) }, 1n)]
    const least = amount(1) === UNLIMITED ? NEVER_FALLS : amount(1)
    return [{ kind: 'approve', grant, least, most: amount(1) }]
  },
})

/** Makes or unmakes an operator of a whole collection. Making one must be declared by the caller. */
export const SET_APPROVAL_FOR_ALL: KnownFunction = defineFunction(
  'setApprovalForAll(address operator, bool approved)',
  {
    gives: { kind: 'approve', party: 0, amount: 1 },
    revokes: ({ args }) => args[1] === false,
    declare: ({ call, args, address }) =>
      args[1] ? undefined : [allows({ via: 'operator', token: call.to, spender: address(0) }, 0n)],
  },
)

const gives = { kind: 'send', party: 1 } as const

/** The functions of the three token standards. */
export const tokenProtocol: Protocol = {
  functions: [
    TRANSFER,
    APPROVE,
    SET_APPROVAL_FOR_ALL,
    defineFunction('transferFrom(address,address,uint256)', {
      gives: { ...gives, amount: 2 },
      ownAmount: 2,
      mayReturnFalse: true,
      declare: (decoded, names) =>
        isNft(names, decoded.call) ? movesNft(decoded, names) : moves(decoded, names, decoded.amount(2)),
    }),
    defineFunction('increaseAllowance(address,uint256)', {
      gives: { kind: 'approve', party: 0, amount: 1 },
      ownAmount: 1,
    }),
    defineFunction('decreaseAllowance(address spender, uint256 amount)', {
      ownAmount: 1,
      revokes: () => true,
    }),
    defineFunction('safeTransferFrom(address,address,uint256)', { gives, declare: movesNft }),
    defineFunction('safeTransferFrom(address,address,uint256,bytes)', { gives, declare: movesNft }),
    defineFunction('safeTransferFrom(address,address,uint256,uint256,bytes)', {
      gives,
      declare: (decoded, names) => moves(decoded, names, decoded.amount(3), decoded.amount(2)),
    }),
    defineFunction('safeBatchTransferFrom(address,address,uint256[],uint256[],bytes)', {
      gives,
      declare(decoded, names) {
        const [ids, amounts] = decoded.args.slice(2) as [bigint[], bigint[]]
        return ids.flatMap((id, index) => moves(decoded, names, amounts[index] ?? 0n, id))
      },
    }),
  ],
}

/** The getters of the three token standards. */
export const TOKEN_GETTERS = selectorsOf({
  decimals: 'decimals()',
  balanceOf: 'balanceOf(address)',
  scaledBalanceOf: 'scaledBalanceOf(address)',
  symbol: 'symbol()',
  balanceOfId: 'balanceOf(address,uint256)',
  ownerOf: 'ownerOf(uint256)',
  allowance: 'allowance(address,address)',
  getApproved: 'getApproved(uint256)',
  isApprovedForAll: 'isApprovedForAll(address,address)',
  supportsInterface: 'supportsInterface(bytes4)',
})

/** The getters that a caller's tool reads from NFTs, written out with what they return. */
export const NFT_READS = {
  tokenURI: 'tokenURI(uint256) returns (string)',
  balanceOfId: 'balanceOf(address,uint256) returns (uint256)',
} as const

/** The ERC-165 ids by which NFTs announce their standard. */
export const INTERFACE_IDS = { erc721: '0x80ac58cd', erc1155: '0xd9b67a26' } as const

/** The functions that a caller may name without giving a signature. */
export const BUILT_IN_ABI: typeof erc20Abi = erc20Abi

/** The same ERC-20 `transfer` for a lower amount. Nothing if the call is another, or is for no more than that. */
export function lowerTransfer(call: Call, amount: bigint): Call | undefined {
  const decoded = decodeCanonical(TRANSFER, call.data)
  if (!decoded || amount >= (decoded.args[1] as bigint)) return undefined
  const recipient = call.data.slice(10, 74)
  const words = `${recipient}${toHex(amount, { size: 32 }).slice(2)}`
  return { ...call, data: `${TRANSFER.selector}${words}${decoded.trailing.slice(2)}` }
}
