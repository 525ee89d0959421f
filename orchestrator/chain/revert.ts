import { type Abi, decodeErrorResult, type Hex } from 'viem'
import { printable, stringify } from '../base/index.ts'
import { COMMON_ERRORS } from '../protocols/index.ts'

/** Revert data in words. The text is the contract's own, so it is quoted, bounded and made printable. */
export function describeRevert(data: Hex | undefined, otherwise: string, abi: Abi = []): string {
  if (!data || data === '0x') return printable(otherwise)
  try {
    const decoded = decodeErrorResult({ abi: [...abi, ...COMMON_ERRORS], data })
    const args = (decoded.args ?? []).map((arg) => (typeof arg === 'object' ? stringify(arg) : String(arg)))
    const text = printable(args.join(', '), 200)
    return decoded.errorName === 'Error'
      ? `"${text.replaceAll('"', '\\"')}"`
      : `${decoded.errorName}(${text})`
  } catch {
    return `error ${printable(data, 74)}`
  }
}
