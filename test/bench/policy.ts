import type { Address } from 'viem'
import { sha256 } from '../../orchestrator/base/index.ts'
import { type Call, Refusal } from '../../orchestrator/model/index.ts'
import { compilePolicy, matchCall, type Policy } from '../../orchestrator/policy/index.ts'
import { calldata } from '../support/chain.ts'
import { duration, type Figure, percentile } from './figure.ts'

const PAYEES_PER_RULE = 10
const CALLS = 10_000
const LIMIT_MS = 0.2

/** Like real addresses, these are hashes. */
const addressAt = (index: number): Address => sha256(String(index)).slice(0, 42) as Address
const [WALLET, TOKEN, STRANGER] = [addressAt(-1), addressAt(-2), addressAt(-3)]

/** The hardest shape: all rules are for one function of one token, so no index spares any of them. */
function policyOf(ruleCount: number): Policy {
  const payees = Array.from({ length: ruleCount * PAYEES_PER_RULE }, (_, index) => `payee${index}`)
  const rules = Array.from({ length: ruleCount }, (_, index) => ({
    name: `pay-${index}`,
    to: ['USDC'],
    function: 'transfer(address to, uint256 amount)',
    args: {
      to: { in: payees.slice(index * PAYEES_PER_RULE, (index + 1) * PAYEES_PER_RULE) },
      amount: { max: '100 USDC' },
    },
  }))
  const addresses = Object.fromEntries(payees.map((name, index) => [name, addressAt(index)]))
  const tokens = { USDC: { address: TOKEN, decimals: 6 } }
  const policy = { version: 1, chainId: 84532, tokens, addresses, rules }
  return compilePolicy({ policy, invariants: { version: 1 } }, WALLET)
}

/** Half of the calls are allowed. The rest have the wrong payee, amount, target or function. */
function caseAt(policy: Policy, index: number): { call: Call; isAllowed: boolean } {
  const payee = addressAt(index % (policy.rules.length * PAYEES_PER_RULE))
  const kind = ['payee', 'amount', 'target', 'function'][index % 8]
  const args = [kind === 'payee' ? addressAt(-4 - index) : payee, kind === 'amount' ? 10n ** 9n : 1n]
  const data = calldata(`${kind === 'function' ? 'approve' : 'transfer'}(address,uint256)`, args)
  return { call: { to: kind === 'target' ? STRANGER : TOKEN, value: 0n, data }, isAllowed: !kind }
}

function allows(policy: Policy, call: Call): boolean {
  try {
    return matchCall(policy, call).rules.length > 0
  } catch (error) {
    if (error instanceof Refusal) return false
    throw error
  }
}

function p99Of(policy: Policy): number {
  const cases = Array.from({ length: CALLS }, (_, index) => caseAt(policy, index))
  const pass = (): number[] =>
    cases.map(({ call, isAllowed }) => {
      const start = performance.now()
      if (allows(policy, call) !== isAllowed) throw new Error(`the wrong verdict on ${call.data}`)
      return performance.now() - start
    })
  // The first pass warms the process.
  pass()
  return percentile([...pass(), ...pass(), ...pass()], 0.99)
}

/** The policy's verdict on one call, with the text of a refusal. */
export async function policyVerdict(): Promise<Figure[]> {
  const [small, large] = [p99Of(policyOf(3)), p99Of(policyOf(1_000))]
  return [
    {
      work: 'Policy verdict, 1,000 rules, 10,000 addresses',
      measured: `p99 ${duration(large)}`,
      baseline: `p99 ${duration(small)}, 3 rules`,
      target: `under ${LIMIT_MS} ms`,
      holds: large < LIMIT_MS,
    },
  ]
}
