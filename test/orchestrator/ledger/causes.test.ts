import { sql } from 'kysely'
import { beforeAll, expect, it } from 'vitest'
import { setUpWorkspace, type TestWorkspace, useChain } from '../../support/workspace.ts'

const chain = await useChain()
let w: TestWorkspace

beforeAll(async () => {
  w = await setUpWorkspace(chain, {
    policy: { rules: [{ name: 'pay', to: ['self'], maxValue: '1' }] },
    invariants: { outflows: [{ asset: 'ETH', max: '100' }] },
  })
})

it('blames the database only for its own failures', async () => {
  const { ledger } = w.gate
  await expect(ledger.write(async () => (undefined as never as string).length)).rejects.toMatchObject({
    code: 'INTERNAL_ERROR',
    message: expect.stringContaining('TypeError'),
    hint: expect.not.stringContaining('disk'),
  })
  await expect(ledger.read((db) => sql`select * from absent`.execute(db.sql))).rejects.toMatchObject({
    code: 'STORE_UNAVAILABLE',
  })
})

it.each(['{', '{}'])(
  'says that a row %s cannot be read, and does not pay its key again',
  async (decision) => {
    const pay = { to: 'self', value: '1', idempotencyKey: decision }
    const { id } = await w.lands(pay)
    await w.gate.ledger.write((tx) =>
      tx.sql.updateTable('actions').set({ decision }).where('id', '=', id).execute(),
    )
    const { hint } = await w.refuses(pay, 'freeze', 'STORE_UNREADABLE')
    expect(hint).toContain('may have paid')
  },
)
