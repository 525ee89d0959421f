import { join } from 'node:path'
import { type CompiledQuery, type KyselyPlugin, SqliteQueryCompiler } from 'kysely'
import Libsql from 'libsql'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import type { Gate } from '../../../orchestrator/gate/index.ts'
import { type Db, readLooks } from '../../../orchestrator/ledger/index.ts'
import { STORE_FILE } from '../../../orchestrator/workspace/index.ts'
import { type RpcProxy, startProxy } from '../../../sandbox/provider/proxy.ts'
import { LONG, longIf } from '../../support/long.ts'
import { deployProtocols, type Protocols } from '../../support/protocols.ts'
import { countTrips } from '../../support/round-trips.ts'
import {
  approve,
  closeWorkspaces,
  everydayRules,
  ON_SQLITE,
  setUpWorkspace,
  transfer,
  useChain,
} from '../../support/workspace.ts'

const chain = await useChain()
let proxy: RpcProxy
let protocols: Protocols

beforeAll(async () => {
  proxy = await startProxy(chain.url)
  protocols = await deployProtocols(chain)
})

afterAll(async () => {
  await closeWorkspaces()
  await proxy.close()
})

/** Gathers the queries that a gate makes from now on, by their text. */
function recordQueries(gate: Gate): Map<string, CompiledQuery> {
  const queries = new Map<string, CompiledQuery>()
  const recorder: KyselyPlugin = {
    transformQuery({ node, queryId }) {
      const query = new SqliteQueryCompiler().compileQuery(node, queryId)
      queries.set(query.sql, query)
      return node
    },
    transformResult: async ({ result }) => result,
  }
  const recorded = <View extends Db>(db: View): View => ({ ...db, sql: db.sql.withPlugin(recorder) })
  const { ledger } = gate
  gate.ledger = {
    ...ledger,
    read: (work) => ledger.read((db) => work(recorded(db))),
    write: (work) => ledger.write((tx) => work(recorded(tx))),
  }
  return queries
}

/** Every row has a scope, so a search by that alone reads the wallet's whole past, unless it only takes the newest. */
function isBounded(query: string, step: string): boolean {
  if (!/^SEARCH \w+ USING (COVERING )?INDEX/.test(step)) return false
  return (
    !step.endsWith('(scope=?)') || /from "wallets"|where "scope" = \? order by "\w+" desc limit/.test(query)
  )
}

describe('what a decision costs', () => {
  for (const spenders of [3, 300])
    it(`four round trips to the broadcast, with ${spenders} spenders`, longIf(spenders > 3), async () => {
      expect(await countTrips(chain, proxy, protocols, spenders)).toEqual({
        transfer: 4,
        approval: 4,
        swap: 4,
      })
    })

  it('two synced writes before the broadcast, and the look that found nothing is saved too', async () => {
    const w = await setUpWorkspace(chain, {
      ...everydayRules(protocols.usdc, chain.newAddress()),
      env: ON_SQLITE,
    })
    await chain.write(protocols.usdc, 'mint(address,uint256)', [w.wallet.address, 10_000_000n])
    await w.lands(transfer('USDC', 'treasury', '1 USDC'))
    const { ledger, account } = w.gate
    const events: string[] = []
    w.gate.ledger = { ...ledger, write: (work) => ledger.write(work).finally(() => events.push('write')) }
    const { send } = account.executor
    account.executor.send = (...args) => {
      events.push('send')
      return send(...args)
    }

    const { block } = await w.lands(transfer('USDC', 'treasury', '2 USDC'))
    expect(events.slice(0, 3)).toEqual(['write', 'write', 'send'])
    expect(String((await ledger.read(readLooks))?.looks[0]?.block)).toBe(block)
  })

  it("a dry run's look is saved though its process ends at once", async () => {
    const w = await setUpWorkspace(chain, everydayRules(protocols.usdc, chain.newAddress()))
    await chain.write(protocols.usdc, 'mint(address,uint256)', [w.wallet.address, 10_000_000n])
    await w.lands(transfer('USDC', 'treasury', '1 USDC'))
    const { block } = await w.check(transfer('USDC', 'treasury', '1 USDC'))
    await w.close()
    const { gate } = await w.reopen()
    expect(String((await gate.ledger.read(readLooks))?.looks[0]?.block)).toBe(block)
  })

  it('a transaction that was lost goes again with no wait for its receipt', LONG, async () => {
    const rules = everydayRules(protocols.usdc, chain.newAddress())
    const w = await setUpWorkspace(chain, { ...rules, config: { rpcUrl: proxy.url } })
    await chain.write(protocols.usdc, 'mint(address,uint256)', [w.wallet.address, 10_000_000n])
    const sends: string[] = []
    proxy.faults.intercept = ({ method }) =>
      method.startsWith('eth_send') && sends.push(method) <= 2 ? { result: null } : undefined
    await w.lands(transfer('USDC', 'treasury', '1 USDC')).finally(() => (proxy.faults = {}))
    expect(sends).toEqual(['eth_sendRawTransactionSync', 'eth_sendRawTransaction', 'eth_sendRawTransaction'])
  })

  it('index look-ups alone: no query scans or sorts the past', async () => {
    const w = await setUpWorkspace(chain, {
      ...everydayRules(protocols.usdc, chain.newAddress()),
      env: ON_SQLITE,
    })
    await chain.write(protocols.usdc, 'mint(address,uint256)', [w.wallet.address, 10_000_000n])
    const queries = recordQueries(w.gate)
    const keyed = { ...transfer('USDC', 'treasury', '1 USDC'), idempotencyKey: 'order-1' }
    await w.lands(keyed)
    await w.decision((await w.lands(keyed)).id)
    await w.lands(approve('USDC', 'spender1', '1 USDC'))
    await w.refuses({ to: 'treasury', value: '1 ETH' }, 'invariants', 'OUTFLOW_CAP')
    await w.check(transfer('USDC', 'treasury', '1 USDC'))

    const file = new Libsql(join(w.dir, STORE_FILE))
    const steps = [...queries.values()].flatMap(({ sql: query, parameters }) => {
      // A prepared query is recorded with stand-ins for its values.
      const values = parameters.map((one) => (typeof one === 'symbol' ? null : one))
      const rows = file.prepare(`explain query plan ${query}`).all(values) as { detail: string }[]
      return rows.map(({ detail }) => ({ query, step: detail }))
    })
    file.close()
    expect(steps.filter(({ query, step }) => !isBounded(query, step))).toEqual([])
    expect(steps.map(({ step }) => step.split(' ')[1])).toEqual(
      expect.arrayContaining(['trail', 'actions', 'steps', 'attempts', 'meters', 'allowances', 'signatures']),
    )
  })
})
