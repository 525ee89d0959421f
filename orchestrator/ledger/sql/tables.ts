// The store's rows. Amounts are decimal text, since they outgrow every integer column, and JSON is text too.

/** `chainId:wallet`. Every row belongs to one. */
export type Scoped = { scope: string }

/** The store's schema, as the query builder sees it. */
export type Tables = {
  wallets: Scoped & { state: string }
  notes: Scoped & { name: string; value: string }
  policies: Scoped & { digest: string; text: string }
  trail: Scoped & { seq: number; type: string; hash: string; line: string }
  actions: Scoped & {
    id: string
    idempotency_key: string | null
    intent_hash: string
    request_hash: string
    status: string
    decision: string
    detail: string | null
    holder: string | null
    open: number
    answered: number
    created_at: number
  }
  steps: Scoped & {
    action_id: string
    position: number
    state: string
    open: number
    charged: number
    nonce: number | null
    block: number | null
    tx_hash: string | null
    plan: string
    result: string | null
  }
  attempts: Scoped & { action_id: string; position: number; number: number; id: string; attempt: string }
  meters: Scoped & { meter: string; time: number; total: string }
  allowances: Scoped & { key: string; live: number; record: string }
  signatures: Scoped & { action_id: string; state: string; block: number | null; record: string }
}
