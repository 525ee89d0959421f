import fc from 'fast-check'
import { type Address, toHex } from 'viem'
import { expect, it } from 'vitest'
import { compilePolicy, matchCall } from '../../../orchestrator/policy/index.ts'
import { calldata } from '../../support/chain.ts'

const addressAt = (index: number): Address => toHex(0xabc0 + index, { size: 20 })
const [WALLET, TARGET] = [addressAt(10), addressAt(11)]
const PAY = 'pay(address[] many, address one, uint256 amount)'

const party = fc.nat(3).map(addressAt)
const listed = fc.option(fc.uniqueArray(party, { minLength: 1 }), { nil: undefined })
const terms = fc.record({ many: listed, one: listed, max: fc.nat(2), isManyFirst: fc.boolean() })

it('finds every rule that allows a call, in order, whichever rules the index leaves out', () => {
  const property = fc.property(
    fc.array(terms, { maxLength: 8 }),
    fc.tuple(fc.array(party, { maxLength: 2 }), party, fc.nat(2)),
    (written, [many, one, amount]) => {
      const rules = written.map((rule, index) => {
        const lists = (['one', 'many'] as const).map((name) => [
          name,
          rule[name] ? { in: rule[name] } : 'any',
        ])
        const args = Object.fromEntries(rule.isManyFirst ? lists.reverse() : lists)
        return {
          name: `r${index}`,
          to: [TARGET],
          function: PAY,
          args: { ...args, amount: { max: `${rule.max}` } },
        }
      })
      const documents = { policy: { version: 1, chainId: 1, rules }, invariants: { version: 1 } }
      const call = { to: TARGET, value: 0n, data: calldata(PAY, [many, one, amount]) }
      const match = () => matchCall(compilePolicy(documents, WALLET), call).rules.map(({ name }) => name)
      const takes = (list: Address[] | undefined, address: Address) => !list || list.includes(address)
      const expected = written.flatMap((rule, index) =>
        takes(rule.one, one) && many.every((address) => takes(rule.many, address)) && amount <= rule.max
          ? `r${index}`
          : [],
      )
      if (expected.length > 0) expect(match()).toEqual(expected)
      else expect(match).toThrow(/rule/)
    },
  )
  fc.assert(property, { seed: 1, numRuns: 200 })
})
