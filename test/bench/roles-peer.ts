import { readFileSync } from 'node:fs'
import {
  type Abi,
  type Address,
  concat,
  encodeAbiParameters,
  encodeFunctionData,
  type Hex,
  keccak256,
  pad,
  size,
  toHex,
} from 'viem'
import type { Call } from '../../orchestrator/model/index.ts'
import { TRANSFER } from '../../orchestrator/protocols/index.ts'
import { calldata, STRANGER, type TestChain } from '../support/chain.ts'
import type { TestSafe } from '../support/safe.ts'

// Zodiac Roles 2.1.0, as its makers published it, with one rule: a token's `transfer` to one payee within an allowance.

/** The package exports none of these files, and its index needs an older ethers. */
const published = (path: string): string =>
  readFileSync(new URL(`../../node_modules/@gnosis.pm/zodiac/dist/cjs/${path}`, import.meta.url), 'utf8')

const ROLE = pad('0x01')
const ALLOWANCE = pad('0x02')

// Its two libraries are not on npm. They run only while a rule is stored, so stand-ins do not change what a call costs.
const INTEGRITY: Address = '0x6a6af4b16458bc39817e4019fb02bd3b26d41049'
const PACKER: Address = '0x61c5b1be435391fdd7bc6703f3740c0d11728a8c'

/** ERC-2470's factory, through which Roles stores a rule. The package holds the transaction that deploys it. */
const FACTORY_DEPLOYER: Address = '0xbb6e024b9cffacb947a71991e386681b1cd1477d'

const TYPE = { static: 1, calldata: 5 }
const OPERATOR = { matches: 5, equalTo: 16, withinAllowance: 28 }

/** Code that answers every call with the same bytes. */
function answering(answer: Hex): Hex {
  const length = toHex(size(answer), { size: 2 })
  return concat(['0x61', length, '0x600c5f39', '0x61', length, '0x5ff3', answer])
}

/** Installs Roles on a Safe for a member, and gives the function that wraps a call for it. */
export async function installRoles(
  chain: TestChain,
  safe: TestSafe,
  rule: { member: Address; token: Address; payee: Address; cap: bigint },
): Promise<(call: Call) => Call> {
  const [initCode = ''] = /0x6080[0-9a-f]+/i.exec(published('initData/RolesV2.js')) ?? []
  const abi: Abi = JSON.parse(published('abi/RolesV2.json'))
  const [deployment] = /0xf9016c[0-9a-f]+/.exec(published('factory/singletonFactory.js')) ?? []
  await chain.pay(FACTORY_DEPLOYER, 10n ** 18n)
  await chain.client.waitForTransactionReceipt({
    hash: await chain.client.sendRawTransaction({ serializedTransaction: deployment as Hex }),
  })

  const conditions = [
    [0, TYPE.calldata, OPERATOR.matches, '0x'],
    [0, TYPE.static, OPERATOR.equalTo, pad(rule.payee)],
    [0, TYPE.static, OPERATOR.withinAllowance, ALLOWANCE],
  ] as const
  const heads = conditions.map(([parent, type, operator]) =>
    toHex((parent << 8) | (type << 5) | operator, { size: 2 }),
  )
  const packed = concat([...heads, keccak256(pad(rule.payee)), ALLOWANCE])
  await chain.client.setCode({ address: INTEGRITY, bytecode: '0x00' })
  await chain.client.setCode({
    address: PACKER,
    bytecode: answering(encodeAbiParameters([{ type: 'bytes' }], [packed])),
  })

  // The published code ends with its three arguments. Deployed directly, it is spared the proxy that users have.
  const bytecode = initCode.slice(0, -3 * 64) as Hex
  const roles = await chain.deploy({ abi, bytecode }, [STRANGER, safe.address, safe.address])
  await safe.exec({ to: safe.address, data: calldata('enableModule(address)', [roles]) })
  await chain.write(roles, 'assignRoles(address,bytes32[],bool[])', [rule.member, [ROLE], [true]])
  await chain.write(roles, 'scopeTarget(bytes32,address)', [ROLE, rule.token])
  const scope = 'scopeFunction(bytes32,address,bytes4,(uint8,uint8,uint8,bytes)[],uint8)'
  await chain.write(roles, scope, [ROLE, rule.token, TRANSFER.selector, conditions, 0])
  const allowance = [ALLOWANCE, rule.cap, rule.cap, rule.cap, 86_400n, 0n]
  await chain.write(roles, 'setAllowance(bytes32,uint128,uint128,uint128,uint64,uint64)', allowance)

  return ({ to, value, data }) => ({
    to: roles,
    value: 0n,
    data: encodeFunctionData({
      abi,
      functionName: 'execTransactionWithRole',
      args: [to, value, data, 0, ROLE, true],
    }),
  })
}
