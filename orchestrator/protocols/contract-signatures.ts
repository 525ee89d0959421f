import { encodeFunctionData, type Hex, pad } from 'viem'
import { defineFunction } from './protocol.ts'

const { abi, selector } = defineFunction('isValidSignature(bytes32 hash, bytes signature)')

/** The calldata that asks a contract whether a signature is its own, by ERC-1271. */
export function signatureQuestion(hash: Hex, signature: Hex): Hex {
  return encodeFunctionData({ abi: [abi], args: [hash, signature] })
}

/** The only answer that means yes. */
export const SIGNATURE_ACCEPTED: Hex = pad(selector, { dir: 'right' })
