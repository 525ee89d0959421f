import { h } from './dom.ts'
import { aside, notice, prose } from './parts.ts'

const KEY = 'interlock-token'
/** What a header can carry. */
const TOKEN = /^[\x20-\x7e]+$/
const REFUSALS = {
  unknown: 'It may have been revoked, or be of a store that was replaced.',
  forbidden: "The console takes a viewer's or an approver's, and never an agent's.",
}

function tokenOfLink(link: string): string | undefined {
  const [, fragment] = /^https?:[^#]*#(token=.*)/.exec(link) ?? []
  // A "+" in a token is no space.
  return new URLSearchParams(fragment?.replaceAll('+', '%2B')).get('token') ?? undefined
}

/** Moves a token from the address bar to this tab's storage, and says whether there was one. */
export function takeTokenFromAddress(): boolean {
  const token = tokenOfLink(location.href)
  if (token === undefined) return false
  history.replaceState(null, '', location.pathname)
  sessionStorage.setItem(KEY, token)
  return true
}

/** The token kept for this tab, or else one that the reader types into a form shown in `host`. */
export async function obtainToken(
  host: HTMLElement,
  refusal: keyof typeof REFUSALS | undefined,
): Promise<string> {
  if (refusal) sessionStorage.removeItem(KEY)
  const kept = sessionStorage.getItem(KEY) ?? ''
  if (TOKEN.test(kept)) return kept
  // It has no name, so no submission could put it in a URL.
  const input = h('input', {
    id: 'token',
    type: 'password',
    required: '',
    pattern: '[ -~]+',
    autocomplete: 'current-password',
  })
  const form = h(
    'form',
    'card gate',
    h('h1', {}, 'Interlock console'),
    refusal &&
      h('div', { role: 'alert' }, notice('bad', 'The server refused that token.', REFUSALS[refusal])),
    h('label', { for: 'token' }, 'Token'),
    input,
    aside(
      prose(
        'One from `interlock token create`, the link from `interlock dev`, or the value of INTERLOCK_TOKEN.',
      ),
    ),
    h('button', {}, 'Open'),
  )
  host.replaceChildren(form)
  input.focus()
  await new Promise<void>((resolve) =>
    form.addEventListener('submit', (event) => resolve(event.preventDefault())),
  )
  const token = tokenOfLink(input.value.trim()) ?? input.value.trim()
  sessionStorage.setItem(KEY, token)
  return token
}
