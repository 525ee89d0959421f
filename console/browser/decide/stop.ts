import { count } from '../../../orchestrator/base/text.ts'
import { type Child, h } from '../dom.ts'
import { actionHref } from '../listing.ts'
import { aside, facts, notice, prose, transaction } from '../parts.ts'
import { type Fields, items, text } from '../values.ts'
import type { Sheet } from './sheet.ts'

// Rejecting and freezing only stop things, so the token is enough for them.

const MAX_REASON = 200

type Question = { title: string; about: Child; label: string; verb: string; isRequired?: boolean }

function askWhy(sheet: Sheet, question: Question, act: (reason: string) => Promise<void>): void {
  const { title, about, label, verb, isRequired = false } = question
  const rules = isRequired && { required: '', pattern: '.*\\S.*' }
  const input = h('input', { id: 'reason', maxlength: MAX_REASON, autocomplete: 'off', ...rules })
  const form = h('form', { id: 'why' }, h('label', { for: 'reason' }, label), input)
  form.addEventListener('submit', (event) => {
    event.preventDefault()
    void sheet.attempt(async (say) => {
      say('Sending it to the server…')
      await act(input.value.trim())
    })
  })
  sheet.show(title, [about, form], h('button', { class: 'danger', form: 'why' }, verb))
  input.focus()
}

/** Turns a held action down. */
export function askToReject(sheet: Sheet, id: string): void {
  const about = h('p', 'subject', sheet.model.trail.actions.byId.get(id)?.title)
  const question = {
    title: 'Reject this action?',
    about,
    label: 'Why, if the agent should know',
    verb: 'Reject',
  }
  askWhy(sheet, question, async (reason) => {
    await sheet.ask(`approvals/${id}/reject`, { reason: reason || undefined })
    await sheet.refresh()
    sheet.finish(actionHref(id))
  })
}

/** Freezes the wallet, and says how far the freeze reached. */
export function askToFreeze(sheet: Sheet): void {
  const about = h(
    'p',
    {},
    prose(
      'Nothing more is signed, and every held action becomes void. Only the owner can undo it, with `interlock unfreeze`.',
    ),
  )
  const label = 'Why. This goes into the trail and on chain'
  askWhy(
    sheet,
    { title: 'Freeze the wallet?', about, label, verb: 'Freeze', isRequired: true },
    async (reason) => {
      const { onChain, hash, problem, signatures } = await sheet.ask<Fields>('freeze', { reason })
      await sheet.refresh()
      const live = items(signatures).length
      sheet.show('The wallet is frozen', [
        h('p', {}, `This gate signs nothing more${onChain ? ', and the freeze is on chain' : ''}.`),
        facts({ Transaction: transaction(sheet.model, hash) }),
        !onChain &&
          notice(
            'wait',
            'It is not frozen on chain:',
            text(problem),
            aside(prose("Run `interlock freeze` with the guardian's or the owner's key.")),
          ),
        live > 0 &&
          notice('wait', `${count(live, 'signature')} can still be submitted.`, 'Pending lists them.'),
      ])
    },
  )
}
