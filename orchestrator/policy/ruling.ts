import type { Proposal } from '../model/index.ts'
import type { Match } from './match.ts'
import type { Policy } from './policy.ts'
import type { Rule } from './rules.ts'

/** An intent that the policy in force allows, with all the rules that allow it and those of each call. */
export type Ruling = Proposal & { policy: Policy; rules: Rule[]; matches: Match[]; agent?: string }
