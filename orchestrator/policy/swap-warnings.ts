import type { Address, Hex } from 'viem'
import { nameOf } from '../model/index.ts'
import { listSome } from './conditions.ts'
import type { Policy } from './policy.ts'

/** A warning for each rule that allows a swap which neither `losses` nor an enforced `price-safety` policy would check. */
export function swapWarnings({ rules, names, writePolicy, limits }: Policy): string[] {
  if (limits.losses?.perAction) return []
  const enforced = writePolicy.targets.filter(
    (target) => writePolicy.mode === 'enforce' && target.hook.kind === 'price-safety',
  )
  const isChecked = (router: Address, selector: Hex): boolean =>
    enforced.some(({ contract, selectors }) => contract === router && selectors.has(selector))
  return rules.flatMap(({ name, use, fn, known, targets, sign }) => {
    // A preset has a warning of its own, which names the limit that it lacks.
    if (use) return []
    if (
      sign?.kind === 'order' &&
      ![...(sign.parties ?? [])].every((at) => enforced.some(({ contract }) => contract === at))
    )
      return `rule "${name}" allows orders with no enforced price policy, so an order at any rate can pass`
    if (!fn || known?.role !== 'swap') return []
    const open = targets && new Set([...targets].filter((router) => !isChecked(router, fn.selector)))
    if (open?.size === 0) return []
    const routers = open ? listSome(open, (router) => nameOf(names, router)) : 'any contract'
    return `rule "${name}" allows ${fn.abi.name} on ${routers} with no enforced price policy, so a swap at any rate can pass`
  })
}
