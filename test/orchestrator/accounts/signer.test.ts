import { parseTransaction, recoverTransactionAddress, type TransactionSerialized, toHex } from 'viem'
import { privateKeyToAccount } from 'viem/accounts'
import { expect, it } from 'vitest'
import { signCall } from '../../../orchestrator/accounts/index.ts'

it('takes a signature whose r or s starts with a zero byte, which a transaction leaves out', async () => {
  const account = privateKeyToAccount(toHex(7, { size: 32 }))
  const terms = { gas: 21_000n, maxFeePerGas: 1n, maxPriorityFeePerGas: 1n }
  const unseen = new Set(['r', 's'] as const)
  for (let nonce = 0; unseen.size > 0; nonce++) {
    const signed = await signCall(account, { chainId: 1, nonce, call: { to: account.address }, terms })
    const parsed = parseTransaction(signed)
    for (const part of unseen) {
      if (BigInt(parsed[part] ?? 0) >= 2n ** 248n) continue
      const serializedTransaction = signed as TransactionSerialized
      expect(await recoverTransactionAddress({ serializedTransaction })).toBe(account.address)
      unseen.delete(part)
    }
  }
})
