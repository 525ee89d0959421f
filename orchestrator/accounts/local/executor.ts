import { setTimeout as sleep } from 'node:timers/promises'
import {
  type Address,
  getAddress,
  type Hex,
  keccak256,
  type LocalAccount,
  parseTransaction,
  type TypedDataDefinition,
  toHex,
} from 'viem'
import { guardedAccountAbi, safeModuleAbi } from '../../../generated/contracts.ts'
import { lowerAddress, wireBytes, wireQuantity } from '../../base/index.ts'
import {
  blocksIn,
  describeRevert,
  findNonceUse,
  REORG_SECONDS,
  type Receipt,
  type Rpc,
  RpcError,
  readLandedReceipt,
  readNonce,
  readReceipt,
  toRpcCall,
} from '../../chain/index.ts'
import { type Attempt, type Order, Refusal } from '../../model/index.ts'
import type { Executor, Progress } from '../executor.ts'
import { signCall, signDelegation, signMessage, signTypedData } from '../signer.ts'
import { createBroadcast } from './broadcast.ts'
import { createNonceWatch } from './nonce-watch.ts'

/** How reth's and geth's pools turn away all but the next transaction of an EIP-7702 account. */
const ONE_AT_A_TIME = /in-?flight transaction limit|gapped-nonce tx/i
/** How long a backend is given to catch up with one that showed a nonce as used. */
const LAG_PAUSE_MS = 250

const nonceOf = ({ payload }: Attempt): number => parseTransaction(payload as Hex).nonce ?? 0

/** The executor that signs with a viem account in this process. The account is loaded when first needed. */
export function createLocalExecutor(rpc: Rpc, loadAccount: () => Promise<LocalAccount>): Executor {
  const broadcast = createBroadcast(rpc)
  const nonces = createNonceWatch(rpc)
  /** The attempts that the pool will take only once those before them have landed. */
  const turnedAway = new Set<string>()

  function landed(attempt: Attempt, receipt: Receipt): Progress {
    nonces.last = Math.max(nonces.last, nonceOf(attempt) + 1)
    return { state: 'landed', attempt, receipt, noncesUsed: 1, sponsored: false }
  }

  async function findReceipt(attempts: readonly Attempt[]): Promise<Progress | undefined> {
    const receipts = await Promise.all(attempts.map(({ id }) => readReceipt(rpc, id as Hex)))
    const index = receipts.findIndex(Boolean)
    return index < 0 ? undefined : landed(attempts[index] as Attempt, receipts[index] as Receipt)
  }

  return {
    name: 'local',
    // The freeze stage notices an undone step by its nonce, so reorgs need few checks of their own.
    pace: { pollMs: 250, resendMs: 3_000, reorgCheckMs: 60_000 },
    unlock: async () => void (await loadAccount()),
    examine: async () => `the key of ${getAddress((await loadAccount()).address)} is here`,

    async simulate({ from, call, terms, block }) {
      try {
        await rpc.request('eth_call', [toRpcCall(from, call, terms), toHex(block)], wireBytes)
      } catch (error) {
        if (!(error instanceof RpcError) || error.kind !== 'rejected') throw error
        throw new Refusal(
          'WOULD_REVERT',
          `the call would revert: ${describeRevert(error.data, error.nodeMessage, [...guardedAccountAbi, ...safeModuleAbi])}`,
        )
      }
    },

    async prepare({ chainId, call, terms, delegate }, nonce) {
      const account = await loadAccount()
      const fields = { chainId, nonce, call, terms }
      const payload = await (delegate ? signDelegation(account, fields, delegate) : signCall(account, fields))
      return { id: keccak256(payload), payload, createdAt: Date.now() }
    },

    async unwrap({ payload }) {
      const signed = parseTransaction(payload as Hex)
      const {
        chainId = 0,
        to,
        value = 0n,
        data = '0x',
        nonce = 0,
        gas = 0n,
        maxFeePerGas = 0n,
        maxPriorityFeePerGas = 0n,
      } = signed
      const [authorization, ...more] = signed.type === 'eip7702' ? signed.authorizationList : []
      const isOwn =
        authorization?.chainId === chainId && authorization.nonce === nonce + 1 && more.length === 0
      if (!to || !(signed.type === 'eip1559' || isOwn) || signed.accessList?.length)
        throw new Refusal('INTENT_CHANGED', 'the account signed another kind of transaction')
      return {
        chainId,
        // `prepare` has recovered the signer from these bytes.
        from: lowerAddress((await loadAccount()).address),
        call: { to: lowerAddress(to), value, data },
        delegate: authorization && lowerAddress(authorization.address),
        signed: { nonce, terms: { gas, maxFeePerGas, maxPriorityFeePerGas } },
      }
    },

    async sign(intent) {
      const account = await loadAccount()
      if (intent.kind === 'message') return signMessage(account, intent.message)
      if (intent.kind !== 'typedData') throw new Refusal('INTENT_CHANGED', 'a transaction is no message')
      return signTypedData(account, intent.typedData as unknown as TypedDataDefinition)
    },

    async send(_order, attempt) {
      const hash = attempt.id as Hex
      turnedAway.delete(hash)
      try {
        const receipt = await broadcast(attempt)
        return receipt?.hash === hash ? landed(attempt, receipt) : { state: 'pending', resend: true, hash }
      } catch (error) {
        // "Already known" and "nonce too low" prove nothing: the receipt decides.
        if (!(error instanceof RpcError)) throw error
        if (ONE_AT_A_TIME.test(error.nodeMessage)) turnedAway.add(hash)
        const isBenign = /already (known|imported)|nonce too low/i.test(error.nodeMessage)
        return { state: 'pending', resend: true, hash, reason: isBenign ? undefined : error.message }
      }
    },

    async status(order, attempts) {
      const last = attempts.at(-1) as Attempt
      const [hash, nonce] = [last.id as Hex, nonceOf(last)]
      const early = nonces.last > nonce ? await findReceipt(attempts) : undefined
      if (early) return early
      const isWaiting = turnedAway.has(hash)
      const chainNonce = isWaiting && nonces.last === nonce ? nonce : await nonces.read(order.from)
      if (isWaiting && chainNonce < nonce) {
        const reason = `the node takes one transaction of this wallet at a time, and nonce ${chainNonce} is next`
        return { state: 'pending', resend: false, hash, reason }
      }
      if (chainNonce <= nonce) return { state: 'pending', resend: true, hash, isDue: isWaiting }
      turnedAway.delete(hash)
      return (
        (await findReceipt(attempts)) ??
        (await sleep(LAG_PAUSE_MS).then(() => findReceipt(attempts))) ??
        explainUsedNonce(rpc, order, attempts, nonce)
      )
    },

    close: async () => {},
  }
}

/** The nonce is used and no attempt has a receipt. Only the block that used it can prove that none ever will. */
async function explainUsedNonce(
  rpc: Rpc,
  order: Order,
  attempts: readonly Attempt[],
  nonce: number,
): Promise<Progress> {
  const account: Address = order.from
  const waiting = {
    state: 'pending',
    resend: false,
    reason: `nonce ${nonce} is used, but the node shows no receipt yet`,
  } as const
  const last = await rpc.request('eth_blockNumber', [], wireQuantity)
  if ((await readNonce(rpc, account, last)) <= nonce) return waiting
  const block = await findNonceUse(rpc, { account, nonce, after: order.block, last })
  if (!block) return waiting
  const attempt = attempts.find(({ id }) => block.transactions.some(({ hash }) => hash === id))
  if (attempt) {
    if (last - block.number <= (await blocksIn(rpc, REORG_SECONDS))) return waiting
    const receipt = await readLandedReceipt(rpc, attempt.id as Hex, block.number)
    if (receipt) return { state: 'landed', attempt, receipt, noncesUsed: 1, sponsored: false }
    const reason = `it is in block ${block.number}, whose receipts the node has dropped: use one that keeps them`
    return { ...waiting, reason }
  }
  const other = block.transactions.find((sent) => sent.from === account && sent.nonce === nonce)
  const { to, value, data } = order.call
  // Such as a wallet's "speed up": the payment may have been made, so it must not look free to send again.
  const hash = other?.to === to && other.value === value && other.input === data ? other.hash : undefined
  const reason = `${other ? `transaction ${other.hash}` : 'an authorization'} from outside the gate took nonce ${nonce} in block ${block.number}${hash ? ', and makes the same call' : ''}`
  return { state: 'violated', code: 'REPLACED', reason, hash, block: block.number }
}
