import { ALERTS } from './alerts.ts'
import { CLIENTS } from './clients.ts'
import { SOLIDITY } from './contracts.ts'
import { BUDGETS, LEDGER } from './ledger.ts'
import type { Mutant } from './mutant.ts'
import { SAFE } from './safe.ts'
import { SIGNING, STAGES } from './stages.ts'
import { THRIFT } from './thrift.ts'
import { VALUE } from './value.ts'

export { type Mutant, mutate } from './mutant.ts'

/** Every mutant that `npm run test:mutation` tries. */
export const MUTANTS: readonly Mutant[] = [
  ...THRIFT,
  ...ALERTS,
  ...STAGES,
  ...LEDGER,
  ...BUDGETS,
  ...CLIENTS,
  ...SIGNING,
  ...VALUE,
  ...SAFE,
  ...SOLIDITY,
]
