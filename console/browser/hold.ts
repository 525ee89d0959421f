import { stateOf, stillNeeded } from './action-state.ts'
import type { Action, Hold } from './actions.ts'
import { valueFacts } from './decision.ts'
import { type Child, h } from './dom.ts'
import { tracedEffect, worstCase } from './effects.ts'
import { isSnapshot, type Model } from './model.ts'
import { aside, button, code, facts, prose } from './parts.ts'
import { payloadOf } from './row.ts'
import { clock, fields, items, text } from './values.ts'

/** Whom each of a hold's demands names, and how many of them it still needs. */
export function demandsOf({ trail: { names } }: Model, hold: Hold): Child {
  return hold.demands.map((demand) => {
    const { rule, approvers, required } = demand
    const needed = stillNeeded(hold, demand)
    const left = needed === Number(required) ? '' : needed > 0 ? `: ${needed} to go` : ': met'
    return h(
      'p',
      {},
      `${text(required)} of ${items(approvers).map(names.party).join(', ')}, under rule ${text(rule)}${left}`,
    )
  })
}

/** The buttons for a token that may decide, and otherwise where to go. */
function ways(model: Model, action: Action): Child {
  const { id } = action
  const isApproved = stateOf(model, action).label === 'approved'
  // The id goes into a path, or into a command that someone will paste.
  if (isSnapshot(model) || !/^[\w-]+$/.test(id)) return undefined
  if (model.mayDecide)
    return h(
      'div',
      'buttons',
      !isApproved && button('Approve…', 'approve', id),
      button('Reject…', 'reject', id, 'mild'),
    )
  const commands = [!isApproved && [code(`interlock approve ${id}`), ' or '], code(`interlock reject ${id}`)]
  return aside(prose("Decide it with an approver's token under `interlock serve`, or with "), commands, '.')
}

/** What someone must know to decide an action that waits, and the means to. */
export function holdView(model: Model, action: Action, hold: Hold): Child {
  const held = payloadOf(hold.row)
  return [
    facts({
      // A payment that took over an earlier try's approvals was never held for a reason of its own.
      'Held because': held.waiting === undefined && prose(held.reason),
      Agent: action.agent,
      URL: text(held.url),
      'Would now': [
        tracedEffect(held),
        text(held.block) && aside(`As checked at block ${text(held.block)}.`),
      ],
      'At worst': h('div', 'worst', worstCase(held, fields(held.approval))),
      ...valueFacts(held),
      Needs: demandsOf(model, hold),
      'Approved by': hold.approvedBy.map(model.trail.names.party).join(', ') || 'nobody yet',
      Expires: `${clock(hold.expiresAt * 1000)} UTC`,
    }),
    ways(model, action),
  ]
}
