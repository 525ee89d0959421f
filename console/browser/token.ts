import { h } from './dom.ts'
import { aside, notice } from './parts.ts'

const KEY = 'interlock-token'
/** What a header can carry. */
const TOKEN = /^[\x20-\x7e]+$/

/** Moves a token from the address bar to this tab's storage, and says whether there was one. */
export function takeTokenFromAddress(): boolean {
  if (!location.hash.startsWith('#token=')) return false
  // A "+" in a token is no space.
  const token = new URLSearchParams(location.hash.slice(1).replaceAll('+', '%2B')).get('token') ?? ''
  history.replaceState(null, '', location.pathname)
  sessionStorage.setItem(KEY, token)
  return true
}

/** The token kept for this tab, or else one that the reader types into a form shown in `host`. */
export async function obtainToken(host: HTMLElement, wasRefused: boolean): Promise<string> {
  if (wasRefused) sessionStorage.removeItem(KEY)
  const kept = sessionStorage.getItem(KEY) ?? ''
  if (TOKEN.test(kept)) return kept
  // It has no name, so no submission could put it in a URL.
  const input = h('input', {
    id: 'token',
    type: 'password',
    required: '',
    pattern: '[ -~]+',
    autocomplete: 'off',
  })
  const form = h(
    'form',
    'card gate',
    h('h1', {}, 'Interlock console'),
    wasRefused && h('div', { role: 'alert' }, notice('bad', 'The server refused that token.')),
    h('label', { for: 'token' }, 'Token'),
    input,
    aside('The value of INTERLOCK_TOKEN, or the one printed when the server started.'),
    h('button', {}, 'Open'),
  )
  host.replaceChildren(form)
  input.focus()
  await new Promise<void>((resolve) =>
    form.addEventListener('submit', (event) => resolve(event.preventDefault())),
  )
  sessionStorage.setItem(KEY, input.value.trim())
  return input.value.trim()
}
