// A token transfer from a Safe through the module and through Zodiac Roles, by receipts. Exits 1 unless the module costs less.
import type { Address } from 'viem'
import { carry, wrapForModule } from '../../orchestrator/accounts/index.ts'
import type { Call } from '../../orchestrator/model/index.ts'
import { matchCall } from '../../orchestrator/policy/index.ts'
import { calldata, startChain, type TestChain } from '../support/chain.ts'
import { sendAs, trial } from '../support/guard.ts'
import { installBareModule } from '../support/module.ts'
import { deploySafe } from '../support/safe.ts'
import { installRoles } from './roles-peer.ts'

const CAP = 1_000_000_000n
const AMOUNT = 10_000_000n
const AIM = 95_000n

async function measure(chain: TestChain): Promise<Record<'first' | 'pair' | 'module' | 'roles', bigint>> {
  const safe = await deploySafe(chain, '1.4.1')
  const [token, payee] = [await chain.deployToken('USDC', 6), chain.newAddress()]
  await chain.write(token, 'mint(address,uint256)', [safe.address, 10n * CAP])
  await chain.write(token, 'mint(address,uint256)', [payee, 1n])
  const pay = (to: Address, amount: bigint): Call => ({
    to: token,
    value: 0n,
    data: calldata('transfer(address,uint256)', [to, amount]),
  })

  const { address, operator, anchor } = await installBareModule(chain, safe)
  const rule = {
    name: 'pay',
    to: ['USDC'],
    function: 'transfer(address to, uint256 amount)',
    args: { to: { in: [payee] } },
  }
  const policy = await anchor(
    { tokens: { USDC: { address: token, decimals: 6 } }, rules: [rule] },
    { outflows: [{ asset: 'USDC', max: String(CAP), window: '24h' }] },
  )
  const carried = carry(policy, matchCall(policy, pay(payee, AMOUNT)))
  let id = 2n ** 32n
  const throughModule = (call: Call): Call =>
    wrapForModule(address, policy, id++, [{ ...carried, call }]).call
  const throughRoles = await installRoles(chain, safe, { member: operator.address, token, payee, cap: CAP })

  async function gasOf(call: Call): Promise<bigint> {
    const { status, gasUsed } = await sendAs(chain, operator, call)
    if (status !== 'success') throw new Error(`the call to ${call.to} reverted`)
    return gasUsed
  }
  // A figure counts only if the rule behind it binds.
  for (const wrap of [throughModule, throughRoles])
    for (const call of [pay(operator.address, 1n), pay(payee, CAP + 1n)])
      if ((await trial(chain, operator, wrap(call))).status === 'success')
        throw new Error('a broken rule passed')

  const first = await gasOf(throughModule(pay(payee, AMOUNT)))
  await gasOf(throughRoles(pay(payee, AMOUNT)))
  return {
    first,
    module: await gasOf(throughModule(pay(payee, AMOUNT))),
    pair: await gasOf(wrapForModule(address, policy, id, [carried, carried]).call),
    roles: await gasOf(throughRoles(pay(payee, AMOUNT))),
  }
}

const chain = await startChain()
const { first, pair, module, roles } = await measure(chain).finally(chain.stop)
const row = (label: string, gas: bigint, verdict = ''): void =>
  console.log(`${label.padEnd(40)}${gas.toLocaleString('en-US').padStart(9)}${verdict && `  ${verdict}`}`)
row(
  'A transfer through the Safe module',
  module,
  `${module <= AIM ? 'within' : 'above'} the aim of ${AIM.toLocaleString('en-US')}`,
)
row('  the first, which fills empty slots', first)
row('  two in one bundle', pair)
row('The same through Zodiac Roles 2.1.0', roles)
row('The module less Roles', module - roles, module < roles ? 'met: below 0' : 'MISSED: below 0')
if (module >= roles) process.exitCode = 1
