import { parseUnits } from 'viem'
import { describeAmount, NATIVE } from '../../model/index.ts'
import { capCovers, type Policy, type PolicyWarning, type Rule, reachOf } from '../../policy/index.ts'
import { DEFAULT_DAILY_CAP_WEI, STABLECOIN_LIMIT_USD } from './constants.ts'

/** KeeperHub's own list cannot be read offline, so a dollar token is known by its name. */
const STABLECOIN = /^(USD[\w.]{1,3}|[A-Z]{1,2}USD|DAI)$/i
const DAY_SECONDS = 86_400

/** Warns where a rule allows what KeeperHub would not send. */
export function keeperHubWarnings({ names, limits }: Policy, rule: Rule): PolicyWarning[] {
  if (rule.sign)
    return [
      {
        code: 'KEEPERHUB_CANNOT_SIGN',
        message: 'allows signatures, which KeeperHub cannot give; use the local executor for them',
      },
    ]
  return reachOf(rule).flatMap(({ kind, tokens = [], most }) =>
    tokens.flatMap((address) => {
      const token = names.tokens.get(address)
      const isEther = address === NATIVE
      if (!token || !(isEther || STABLECOIN.test(token.name))) return []
      const limit = isEther ? DEFAULT_DAILY_CAP_WEI : parseUnits(String(STABLECOIN_LIMIT_USD), token.decimals)
      const caps = limits.outflows
        .filter((cap) => capCovers(cap, address, undefined, rule))
        .map(({ max, window }) =>
          isEther && window ? max * BigInt(Math.ceil(DAY_SECONDS / window.seconds)) : max,
        )
      if (kind === 'approve') caps.push(limits.allowances.get(address)?.perSpender ?? 0n)
      // Many small payments add up to a day's limit.
      if ((isEther ? caps : [most, ...caps]).some((bound) => bound <= limit)) return []
      return {
        code: isEther ? 'KEEPERHUB_DAILY_CAP' : 'KEEPERHUB_STABLECOIN_LIMIT',
        message: `allows more than KeeperHub's default limit of ${describeAmount(names, address, limit)} ${isEther ? 'a day' : 'a transaction'}`,
      }
    }),
  )
}
