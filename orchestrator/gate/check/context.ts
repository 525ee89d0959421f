import type { Route } from '../../accounts/index.ts'
import type { Appraisal, Measured, Reading } from '../../effects/index.ts'
import type { Claim, Plan } from '../../model/index.ts'
import type { Prices, Ruling, SlotReading } from '../../policy/index.ts'
import type { Coverage } from '../draws/index.ts'
import type { Gate, Standing } from '../wallet/index.ts'
import type { Lookahead } from './lookahead.ts'
import type { Request } from './request.ts'

/** What the stages after the policy work from. */
export type Context = {
  gate: Gate
  /** The decision's id. */
  id: string
  request: Request
  lookahead: Lookahead
  standing: Standing
  ruling: Ruling
}

/** An intent whose effect is as declared, with the readings that the invariants need. */
export type Examined = {
  /** What made the plans. */
  route?: Route
  /** One for each transaction; none for a signature. */
  plans: Plan[]
  claims: Claim[]
  /** The getters at the snapshot, and after each call. */
  readings: Reading[]
  measured?: Measured
  prices: Prices
  appraisal: Appraisal
  runsCode: boolean
  slots: Promise<SlotReading[]>
  coverage: Coverage | undefined
}
