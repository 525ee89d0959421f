import { type AbiFunction, type Address, decodeFunctionData, encodeFunctionData, getAbiItem } from 'viem'
import { safeModuleAbi } from '../../../generated/contracts.ts'
import { lowerAddress } from '../../base/index.ts'
import { type Call, isBuilderCode, nameOf, Refusal, wordAt } from '../../model/index.ts'
import type { Match, Policy } from '../../policy/index.ts'
import { CHARGED_FUNCTIONS, innerCalls, TRANSFER } from '../../protocols/index.ts'
import { compileForModule } from './compile.ts'
import { allows, KINDS, type Leaf, paymentOf } from './leaf.ts'

// The envelope in which a Safe's calls reach contracts/safe/SafeModule.sol.

/** A call with its own leaf, and those of the calls inside it. */
export type Carried = { call: Call; leaf: Leaf; inner: Leaf[] }

/** Finds the leaves for a call that the policy allows. Refuses one that the module would not make. */
export function carry(policy: Policy, { call, rules }: Pick<Match, 'call' | 'rules'>): Carried {
  const names = new Set(rules.map(({ name }) => name))
  const own = compileForModule(policy).leaves.filter(
    ({ rule, to, kind }) => names.has(rule) && (to === call.to || kind === 'PayAnyone'),
  )
  const find = (data: Call['data'], isInner: boolean): Leaf => {
    const leaf = own.find((one) => (one.kind === 'Inner') === isInner && allows(one, { ...call, data }))
    if (leaf) return leaf
    if (isBuilderCode(data))
      throw new Refusal(
        'MODULE_WOULD_REFUSE',
        "the Safe's module sends ETH with no calldata, so with no builder code",
        {
          hint: 'Send it without one.',
        },
      )
    const why = isInner
      ? 'moves or approves a token inside a multicall'
      : `is to ${nameOf(policy.names, call.to)}, on which it knows no such revoke`
    throw new Refusal('MODULE_WOULD_REFUSE', `the Safe's module does not make a call that ${why}`, {
      hint: isInner ? 'Send it as a call of its own.' : "The Safe's owners can make it themselves.",
    })
  }
  const inner = (innerCalls(call.data) ?? []).map((data) => find(data, true))
  return { call, leaf: find(call.data, false), inner: [...new Set(inner)] }
}

/** The token, party and amount that the module reads in a call, if its kind has them. */
export function statedBy({
  call,
  leaf,
}: Carried): { token: Address; party: Address; amount: bigint } | undefined {
  const charged = CHARGED_FUNCTIONS.get(leaf.selector)
  if (charged?.kind !== leaf.kind) return undefined
  const digits = call.data.slice(10)
  const address = (index: number): Address => `0x${digits.slice(64 * index + 24, 64 * (index + 1))}`
  const token = charged.token === undefined ? call.to : address(charged.token)
  return { token, party: address(charged.party), amount: wordAt(digits, charged.amount) }
}

/** Whether a call gives an allowance, which the module clears when the action ends. */
export function isGranting(carried: Carried): boolean {
  return carried.leaf.kind.endsWith('Approve') && statedBy(carried)?.amount !== 0n
}

/** The operator's call that has the module make some calls from the Safe, and its function. */
export function wrapForModule(
  module: Address,
  policy: Policy,
  id: bigint,
  carried: readonly Carried[],
): { call: Call; abi: AbiFunction } {
  const { tree } = compileForModule(policy)
  const wrap = (name: 'pay' | 'execute', args: unknown[]): { call: Call; abi: AbiFunction } => {
    const abi: AbiFunction = getAbiItem({ abi: safeModuleAbi, name })
    return { abi, call: { to: module, value: 0n, data: encodeFunctionData({ abi: [abi], args }) } }
  }

  const [only] = carried.length === 1 ? carried : []
  const [terms, stated] = [only && paymentOf(only.leaf), only && statedBy(only)]
  if (
    only &&
    terms &&
    stated &&
    only.call.value === 0n &&
    only.call.data === transferOf(stated.party, stated.amount)
  ) {
    const payment = { ...terms, budgets: only.leaf.budgets, proof: tree.paymentProofOf(only.leaf) }
    return wrap('pay', [id, stated.token, stated.party, stated.amount, payment])
  }
  const calls = carried.map(({ call, leaf, inner }) => ({
    ...call,
    rules: [leaf, ...inner].map((one) => ({
      ...one,
      kind: KINDS.indexOf(one.kind),
      proof: tree.proofOf(one),
    })),
  }))
  return wrap('execute', [id, calls])
}

function transferOf(recipient: Address, amount: bigint): Call['data'] {
  return encodeFunctionData({ abi: [TRANSFER.abi], args: [recipient, amount] })
}

/** The action in a call to a module. Nothing for any other calldata. */
export function unwrapForModule({ data }: Call): { id: bigint; calls: Call[] } | undefined {
  try {
    const decoded = decodeFunctionData({ abi: safeModuleAbi, data })
    if (decoded.functionName === 'pay') {
      const [id, token, recipient, amount] = decoded.args
      return { id, calls: [{ to: lowerAddress(token), value: 0n, data: transferOf(recipient, amount) }] }
    }
    if (decoded.functionName !== 'execute') return undefined
    const [id, calls] = decoded.args
    return { id, calls: calls.map(({ to, value, data }) => ({ to: lowerAddress(to), value, data })) }
  } catch {
    return undefined
  }
}
