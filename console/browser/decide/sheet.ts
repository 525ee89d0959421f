import { type Child, h } from '../dom.ts'
import type { Model } from '../model.ts'
import { aside, notice, prose } from '../parts.ts'
import { type Ask, ServerError } from '../server.ts'
import { sentence } from '../values.ts'

/** The server, under the token in use. `refresh` brings the page up to date with what was just done. */
export type Line = { ask: Ask; refresh(): Promise<void> }

/** One opening of the dialog. Once it is closed or another begins, nothing that it does shows. */
export type Sheet = Line & {
  model: Model
  closed: AbortSignal
  /** Replaces the dialog's content. `buttons` stand beside the one that closes it. */
  show(title: string, content: Child, buttons?: Child): void
  /** Does some work with the buttons off. What it says, or throws, shows above them. */
  attempt(work: (say: (progress: string) => void) => Promise<void>): Promise<void>
  /** Closes the dialog, and goes to a view. */
  finish(href?: string): void
}

function failure(error: unknown): Child {
  const hint = error instanceof ServerError && error.hint && aside(prose(error.hint))
  return notice('bad', '', prose(sentence(error instanceof Error ? error.message : String(error))), hint)
}

/** A request that got no answer may have arrived all the same. */
function cautious(ask: Ask): Ask {
  return async <Answer>(path: string, body?: object) =>
    ask<Answer>(path, body).catch((error) => {
      if (error instanceof ServerError) throw error
      const doubt = body ? ', so it is not known whether this arrived. The page will show it if it did' : ''
      throw new Error(`The server did not answer${doubt}`)
    })
}

/** Opens the dialog, empty. */
export function openSheet(dialog: HTMLDialogElement, model: Model, line: Line): Sheet {
  const [body, status] = [h('div', 'sheet'), h('div', { role: 'alert' })]
  const choices = h('fieldset', 'buttons')
  const close = h('button', { type: 'button', class: 'mild' }, 'Close')
  close.addEventListener('click', () => dialog.close())
  dialog.replaceChildren(body, h('footer', {}, status, h('div', 'buttons', choices, close)))
  dialog.showModal()
  const closing = new AbortController()
  dialog.addEventListener('close', () => closing.abort(), { once: true })
  const fill = (target: Element, content: Child): void =>
    target.replaceChildren(...h('div', {}, content).childNodes)
  return {
    ...line,
    ask: cautious(line.ask),
    model,
    closed: closing.signal,
    show(title, content, buttons) {
      fill(body, [h('h2', { id: 'sheet-title' }, title), content])
      fill(choices, buttons)
    },
    async attempt(work) {
      choices.disabled = true
      await work((progress) => fill(status, notice('plain', '', progress))).then(
        () => fill(status, undefined),
        (error) => fill(status, failure(error)),
      )
      choices.disabled = false
    },
    finish(href) {
      if (closing.signal.aborted) return
      dialog.close()
      if (href) location.hash = href
    },
  }
}
