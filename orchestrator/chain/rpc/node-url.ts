import { unescape as decode } from 'node:querystring'
import { InputError } from '../../model/index.ts'

/** Shorter pieces of a URL (`v2`, `rpc`, `base`) are ordinary words, and too short to be keys. */
const SHORTEST_SECRET = 6
/** A part of a host name that is long and has a digit in it may be a key. */
const KEY_LIKE_LABEL = /^(?=.*\d)[\w-]{20,}$/

const keysInHost = (url: URL): string[] =>
  url.hostname.split('.').filter((label) => KEY_LIKE_LABEL.test(label))

/** A node's scheme, host and port, fit to be shown. */
export function shownOrigin(url: URL): string {
  return keysInHost(url).reduce((origin, key) => origin.replace(key, 'hidden'), url.origin)
}

/** Parses a node's URL. The error never repeats it, since providers put keys in URLs. */
export function parseNodeUrl(text: string, where: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return url
  throw new InputError(where, 'is not an http or https URL', 'write it like https://sepolia.base.org')
}

/** The `user:password` of a URL in base64, as basic authentication sends it. */
export function basicCredentials(url: URL): string | undefined {
  if (!url.username && !url.password) return undefined
  return Buffer.from(`${decode(url.username)}:${decode(url.password)}`).toString('base64')
}

/** Makes a function that removes these URLs' paths, queries and credentials from foreign text. */
export function createScrubber(urls: URL[]): (text: string) => string {
  const secrets = urls
    .flatMap(secretsOf)
    .flatMap((secret) => [secret, decode(secret), encodeURIComponent(secret)])
    .sort((a, b) => b.length - a.length)
    .map((secret) => secret.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'))
  if (secrets.length === 0) return (text) => text
  const pattern = new RegExp(secrets.join('|'), 'gi')
  return (text) => text.replace(pattern, '…')
}

function secretsOf(url: URL): string[] {
  const pieces = [...url.pathname.split('/'), ...url.searchParams.values(), ...url.search.split(/[?&]/)]
  const wholes = [url.pathname, url.search, url.password || url.username, basicCredentials(url) ?? '']
  return [
    ...keysInHost(url),
    ...wholes.filter((whole) => whole.length > 1),
    ...[...pieces, url.username].filter((piece) => piece.length >= SHORTEST_SECRET),
    ...(url.password ? [`${url.username}:${url.password}`] : []),
  ]
}
