import { getAddress } from 'viem'
import { Refusal } from '../../model/index.ts'
import type { Installation } from './state.ts'

/** The refusal while the Safe does not list the module. */
export function moduleDisabled({ module }: Installation): Refusal {
  return new Refusal(
    'MODULE_DISABLED',
    `the Safe has not enabled the module ${getAddress(module)}, or it was halted or removed`,
    {
      hint: "`interlock safe install` gives the call with which the Safe's owners enable it. To go on without the Safe, run `interlock safe remove`.",
    },
  )
}

/** The refusal while the module's entry in PolicyRegistry is for another policy. */
export function moduleOutOfStep(): Refusal {
  return new Refusal(
    'MODULE_OUT_OF_STEP',
    "the rules anchored for the Safe's module are not those of the policy in force",
    {
      hint: 'The owner runs `interlock policy anchor`, and makes all of its calls.',
    },
  )
}
