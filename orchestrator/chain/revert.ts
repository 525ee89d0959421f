import { type Abi, decodeErrorResult, type Hex, parseAbi } from 'viem'
import { printable, stringify } from '../base/index.ts'

const COMMON_ERRORS = [
  'error ERC20InsufficientBalance(address sender, uint256 balance, uint256 needed)',
  'error ERC20InsufficientAllowance(address spender, uint256 allowance, uint256 needed)',
  'error ERC20InvalidReceiver(address receiver)',
  'error ERC20InvalidSpender(address spender)',
  'error ERC721NonexistentToken(uint256 tokenId)',
  'error ERC721InsufficientApproval(address operator, uint256 tokenId)',
  'error ERC1155InsufficientBalance(address sender, uint256 balance, uint256 needed, uint256 tokenId)',
  'error OwnableUnauthorizedAccount(address account)',
  'error EnforcedPause()',
  'error AllowanceExpired(uint256 deadline)',
  'error InsufficientAllowance(uint256 amount)',
] as const

/** Revert data in words. The text is the contract's own, so it is quoted, bounded and made printable. */
export function describeRevert(data: Hex | undefined, otherwise: string, abi: Abi = []): string {
  if (!data || data === '0x') return printable(otherwise)
  try {
    const decoded = decodeErrorResult({ abi: [...abi, ...parseAbi(COMMON_ERRORS)] as Abi, data })
    const args = (decoded.args ?? []).map((arg) => (typeof arg === 'object' ? stringify(arg) : String(arg)))
    const text = printable(args.join(', '), 200)
    return decoded.errorName === 'Error'
      ? `"${text.replaceAll('"', '\\"')}"`
      : `${decoded.errorName}(${text})`
  } catch {
    return `error ${printable(data, 74)}`
  }
}
