import fc from 'fast-check'
import {
  type AbiParameter,
  type Address,
  concat,
  decodeAbiParameters,
  encodeAbiParameters,
  encodeFunctionData,
  type Hex,
  pad,
  toFunctionSelector,
  toHex,
} from 'viem'
import { expect, it } from 'vitest'
import { safeModuleAbi } from '../../../generated/contracts.ts'
import { carry, compileForModule, wrapForModule } from '../../../orchestrator/accounts/index.ts'
import { KINDS, type Leaf } from '../../../orchestrator/accounts/safe/leaf.ts'
import type { Action } from '../../../orchestrator/index.ts'
import {
  type Call,
  componentsOf,
  elementOf,
  InputError,
  Refusal,
  UNLIMITED,
} from '../../../orchestrator/model/index.ts'
import { type Match, matchCall, type Policy } from '../../../orchestrator/policy/index.ts'
import { LONG } from '../../support/long.ts'
import { installBareModule } from '../../support/module.ts'
import { deploySafe } from '../../support/safe.ts'
import { approve, transfer, useChain } from '../../support/workspace.ts'
import { BUY, setUpSafeRig } from './rig.ts'

// The policy's own matcher and the module's bytecode judge the same calls. FUZZ_SEED picks other ones.

const SEED = Number(process.env.FUZZ_SEED ?? 17)
const chain = await useChain()

/** Draws from one seeded stream. */
function dice(seed: number) {
  const stream = fc.sample(fc.noBias(fc.nat(2 ** 30)), { seed, numRuns: 200_000 })
  let at = 0
  const below = (count: number): number => (stream[at++ % stream.length] as number) % count
  const pick = <T>(items: readonly T[]): T => items[below(items.length)] as T
  const times = <T>(count: number, make: (index: number) => T): T[] =>
    Array.from({ length: count }, (_, index) => make(index))
  return { below, pick, times }
}
type Dice = ReturnType<typeof dice>

const PARTIES = [1, 2, 3].map((index) => toHex(0xabc00 + index, { size: 20 }))
/** Few values of each type, so that calls often meet a condition and often just miss it. */
const VALUES: Record<string, readonly (string | bigint | boolean)[]> = {
  address: PARTIES,
  uint256: [0n, 5n, 6n, UNLIMITED],
  uint8: [0n, 5n, 255n],
  int24: [-8_388_608n, -5n, -1n, 0n, 5n],
  bool: [true, false],
  bytes4: ['0x00000001', '0x01000000'],
  bytes: ['0x', '0x01', `0x${'ab'.repeat(33)}`],
  string: ['', 'yes', 'né'],
}

function typeOf(d: Dice, depth: number, name: string): AbiParameter {
  const shape = depth === 0 ? 0 : d.below(6)
  if (shape < 3) return { name, type: d.pick(Object.keys(VALUES)) }
  if (shape === 3)
    return {
      name,
      type: 'tuple',
      components: d.times(1 + d.below(2), (index) => typeOf(d, depth - 1, `m${index}`)),
    }
  const element = typeOf(d, depth - 1, name)
  return { ...element, type: `${element.type}${d.pick(['[]', '[]', '[2]'])}` }
}

const spell = (one: AbiParameter): string =>
  `${one.type.replace('tuple', () => `(${componentsOf(one).map(spell)})`)} ${one.name}`

function valueFor(d: Dice, parameter: AbiParameter): unknown {
  const list = elementOf(parameter)
  if (list) return d.times(list.length ?? d.below(3), () => valueFor(d, list.element))
  if (parameter.type === 'tuple')
    return Object.fromEntries(componentsOf(parameter).map((one) => [one.name, valueFor(d, one)]))
  return d.pick(VALUES[parameter.type] ?? [])
}

function conditionOn(d: Dice, parameter: AbiParameter, path: string): [string, object] {
  const list = elementOf(parameter)
  if (list && d.below(4) === 0) return [path, { maxLength: d.below(3) }]
  if (list) return conditionOn(d, list.element, `${path}[${d.pick(['*', '*', '0', '1', '-1', '-2', '2'])}]`)
  if (parameter.type === 'tuple') {
    const member = d.pick(componentsOf(parameter))
    return conditionOn(d, member, `${path}.${member.name}`)
  }
  const some = (): unknown => {
    const value = d.pick(VALUES[parameter.type] ?? [])
    return typeof value === 'bigint' ? String(value) : value
  }
  if (/int/.test(parameter.type) && d.below(3) > 0)
    return [path, { [d.pick(['min', 'max'])]: some(), ...(d.below(4) === 0 && { in: [some(), some()] }) }]
  if (/^(bytes|string)$/.test(parameter.type) && d.below(2) === 0)
    return [path, { maxLength: d.pick([0, 1, 3, 32]) }]
  return [path, { in: d.times(1 + d.below(3), some) }]
}

/** The policy insists on a word about every address. These say "any", under paths that no condition has. */
const anyOf = (inputs: readonly AbiParameter[]): [string, string][] =>
  inputs.map((_, index) => [String(index), 'any'])

type Fn = { inputs: AbiParameter[]; signature: string; selector: Hex }

function functionOf(name: string, inputs: AbiParameter[]): Fn {
  const signature = `${name}(${inputs.map(spell)})`
  return { inputs, signature, selector: toFunctionSelector(`function ${signature}`) }
}

const MULTICALL = functionOf('multicall', [
  { name: 'deadline', type: 'uint256' },
  { name: 'data', type: 'bytes[]' },
])
const TRANSFER = functionOf('transfer', [
  { name: 'to', type: 'address' },
  { name: 'amount', type: 'uint8' },
])

/** Changes a word of some calldata, such as an offset or a length, or its size. */
function mangle(d: Dice, data: Hex): Hex {
  const words = data.slice(10).match(/.{64}/g) ?? []
  const place = d.below(words.length || 1)
  const how = d.below(5)
  if (how === 0) return `${data}${'00'.repeat(d.pick([1, 32, 256, 257]))}`
  if (how === 1) return data.slice(0, -2 * d.pick([1, 32]) || undefined).padEnd(2, '0x') as Hex
  const word = how === 2 ? d.pick(words) : pad(toHex(d.pick([0, 1, 2, 32, 64, 96, 128, 160]))).slice(2)
  return `${data.slice(0, 10)}${words.map((one, index) => (index === place ? word : one)).join('')}` as Hex
}

function matchOf(policy: Policy, call: Call): Match | undefined {
  try {
    return matchCall(policy, call)
  } catch (error) {
    if (error instanceof Refusal) return undefined
    throw error
  }
}

/** Calldata as a callee would read it, in its canonical form. Nothing if no decoder takes it. */
function asRead({ inputs, selector }: Fn, data: Hex): Hex | undefined {
  try {
    return concat([selector, encodeAbiParameters(inputs, decodeAbiParameters(inputs, `0x${data.slice(10)}`))])
  } catch {
    return undefined
  }
}

async function compareOnCalls(policies: number, seed: number): Promise<void> {
  const d = dice(seed)
  const safe = await deploySafe(chain)
  const module = await installBareModule(chain, safe)
  const token = await chain.deployToken('T', 0)
  await chain.write(token, 'mint(address,uint256)', [safe.address, 1_000n])
  await chain.pay(safe.address, 1_000n)
  const targets = [chain.newAddress(), chain.newAddress()]
  const takes = (call: Call): Promise<boolean> =>
    chain.client.call({ account: module.operator.address, ...call }).then(
      () => true,
      () => false,
    )
  const tally = { allowed: 0, refused: 0, mangledAllowed: 0, multicalls: 0, payments: 0 }

  for (let round = 0; round < policies; round++) {
    const functions = d.times(2, (index) =>
      functionOf(
        `f${index}`,
        d.times(1 + d.below(3), (place) => typeOf(d, 3, `a${place}`)),
      ),
    )
    const ruleFor = (fn: Fn, to: Address[], name: string, conditions: number) => ({
      name,
      to,
      function: fn.signature,
      maxValue: d.pick(['0', '0', '2']),
      attributionTag: d.below(4) === 0,
      args: Object.fromEntries([
        ...anyOf(fn.inputs),
        ...d.times(conditions, () => {
          const input = d.pick(fn.inputs)
          return conditionOn(d, input, String(input.name))
        }),
      ]),
    })
    const transferRule = {
      ...ruleFor(TRANSFER, [token], 'pay', d.below(3)),
      function: 'transfer(address to, uint256 amount)',
      maxValue: '0',
    }
    const rules = [
      ...d.times(3, (index) =>
        ruleFor(d.pick(functions), d.pick([targets, targets.slice(0, 1)]), `r${index}`, 1 + d.below(2)),
      ),
      ruleFor(MULTICALL, targets.slice(0, 1), 'many', 0),
      transferRule,
      { name: 'plain', to: d.pick<unknown>(['any', targets.slice(1)]), maxValue: '1' },
    ]
    const outflows = ['ETH', 'T'].map((asset) => ({ asset, max: '1000', window: '24h' }))
    const policy = await module
      .anchor({ tokens: { T: { address: token, decimals: 0 } }, rules }, { outflows })
      .catch((error) => {
        if (error instanceof InputError && /too deep/.test(error.message)) return undefined
        throw error
      })
    if (!policy) continue
    const { leaves, tree } = compileForModule(policy)
    const pay = { ...TRANSFER, selector: toFunctionSelector('transfer(address,uint256)') }
    const encode = (fn: Fn): Hex => {
      const inner = (): Hex[] => d.times(d.below(3), () => encode(d.pick(functions)))
      const args = fn === MULTICALL ? [0n, inner()] : fn.inputs.map((input) => valueFor(d, input))
      return concat([fn.selector, encodeAbiParameters(fn.inputs, args)])
    }

    /** Whether any leaf makes the module take a call. A thief may offer each, with every inner leaf beside it. */
    async function thiefPasses(call: Call): Promise<boolean> {
      const spelt = (leaf: Leaf) => ({ ...leaf, kind: KINDS.indexOf(leaf.kind), proof: tree.proofOf(leaf) })
      const inner = leaves.filter(({ kind, to }) => kind === 'Inner' && to === call.to).map(spelt)
      const offered = [
        d.pick(leaves),
        ...leaves.filter(({ selector, maxSize }) =>
          call.data === '0x' ? maxSize === 0n : call.data.startsWith(selector),
        ),
      ]
      const tries = offered.flatMap((leaf) => [
        encodeFunctionData({
          abi: safeModuleAbi,
          functionName: 'execute',
          args: [0n, [{ ...call, rules: [spelt(leaf), ...inner] }]],
        }),
        ...(leaf.kind === 'Transfer' && call.data.length === 138
          ? [wrapForModule(module.address, policy as Policy, 0n, [{ call, leaf, inner: [] }]).call.data]
          : []),
      ])
      return (
        await Promise.all(tries.map((data) => takes({ to: module.address, value: 0n, data })))
      ).includes(true)
    }

    for (let turn = 0; turn < 24; turn++) {
      const fn = d.pick([...functions, ...functions, MULTICALL, pay, undefined])
      const to = fn === pay ? token : d.pick([...targets, targets[0] as Address])
      const canonical = fn ? encode(fn) : '0x'
      const data = fn && fn !== MULTICALL && fn !== pay && d.below(3) === 0 ? mangle(d, canonical) : canonical
      const call = { to, value: fn === pay ? 0n : d.pick([0n, 0n, 0n, 1n, 3n]), data }
      const story = `seed ${seed}: ${JSON.stringify(rules)} ${to} ${call.value} ${data}`

      const match = matchOf(policy, call)
      if (match) {
        expect(
          await takes(wrapForModule(module.address, policy, 0n, [carry(policy, match)]).call),
          story,
        ).toBe(true)
        tally.allowed++
        tally.multicalls += Number(fn === MULTICALL && data.length > 202)
        tally.payments += Number(fn === pay)
      } else if (await thiefPasses(call)) {
        // Only the encoding may differ: what the callee reads must be allowed, if it can read it at all.
        const read = fn && data !== canonical ? asRead(fn, data) : data
        expect(read === undefined || matchOf(policy, { ...call, data: read }) !== undefined, story).toBe(true)
        tally.mangledAllowed++
      } else tally.refused++
    }
  }
  // A generator that only ever passed, or only failed, would prove nothing.
  for (const count of [tally.allowed, tally.refused])
    expect(count, JSON.stringify(tally)).toBeGreaterThan(3 * policies)
  if (policies > 20)
    for (const count of Object.values(tally)) expect(count, JSON.stringify(tally)).toBeGreaterThan(10)
}

it('the module allows what the policy does, and no more', () => compareOnCalls(4, SEED))
it(
  'the module allows what the policy does, and no more, over many policies',
  { ...LONG, timeout: 900_000 },
  () => compareOnCalls(Number(process.env.FUZZ_POLICIES ?? 80), SEED + 1),
)

it('the gate and the module agree on every budget, action after action', {
  ...LONG,
  timeout: 600_000,
}, async () => {
  const d = dice(SEED)
  const w = await setUpSafeRig(chain)
  const outflows = [
    { asset: 'ETH', max: '100', window: '3h' },
    { asset: 'USDC', max: '150 USDC', window: '24h' },
    { asset: 'USDC', max: '70 USDC', window: '2h' },
    { asset: 'USDC', max: '60 USDC', window: '6h', perRecipient: true },
    { asset: 'USDC', max: '45 USDC', window: '5h', rule: 'pay' },
    { asset: 'USDC', max: '50 USDC', window: '9h', to: 'shop' },
  ]
  await w.anchor({ invariants: { ...w.rules.invariants, outflows } })
  await chain.write(w.usdc, 'mint(address,uint256)', [w.safe.address, 10n ** 12n])
  const pay = () => transfer('USDC', 'treasury', `${1 + d.below(30)} USDC`)
  const purchase = () => [approve('USDC', 'shop', `${10 + d.below(20)} USDC`), BUY]
  const bounds = [
    { kind: 'send', asset: 'USDC', max: '40 USDC' },
    { kind: 'approve', asset: 'USDC', spender: 'shop', max: '50 USDC' },
  ] as const
  const ends = { executed: 0, byModule: 0 }
  for (let turn = 0; turn < 70; turn++) {
    const action = d.pick<() => Action>([
      pay,
      () => ({ to: 'treasury', value: String(1 + d.below(60)) }),
      () => ({ calls: [pay(), pay()] }),
      () => ({ calls: purchase(), expect: [...bounds] }),
      () => ({ calls: [...purchase(), pay()], expect: [...bounds] }),
    ])()
    const { status, code, reason } = await w.send(action)
    const isByModule = reason?.includes("the Safe's module") === true
    expect(status === 'executed' || code === 'OUTFLOW_CAP', `${turn}: ${reason}`).toBe(true)
    // Nor does the gate blame the module for what it would have taken.
    if (isByModule)
      await expect(chain.client.call({ account: w.wallet.address, ...w.forge(action) })).rejects.toThrow()
    ends.executed += Number(status === 'executed')
    ends.byModule += Number(isByModule)
    await chain.client.increaseTime({ seconds: d.pick([1, 600, 5_000, 9_000]) })
    await chain.client.mine({ blocks: 1 })
  }
  for (const count of Object.values(ends)) expect(count, JSON.stringify(ends)).toBeGreaterThan(10)
})
