const INVISIBLE = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu

/**
 * Makes foreign text safe for one line of a terminal or log: control, direction and invisible
 * characters are spelled out, and the length is bounded.
 *
 * @example printable('a\u001b[2J') // 'a\\u{1b}[2J'
 */
export function printable(text: string, maxLength = 300): string {
  const cut = text.length > maxLength ? `${text.slice(0, maxLength)}…` : text
  return cut.replace(INVISIBLE, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`)
}

/** Quotes a value from a file or a caller for an error message. A private key is never repeated. */
export function quote(value: unknown): string {
  const text = JSON.stringify(value, (_, item) => (typeof item === 'bigint' ? String(item) : item))
  return printable(
    (text ?? String(value)).replace(/(?<!\w)(0x)?(?=\d*[a-f])[0-9a-f]{64}(?!\w)/gi, '<32 bytes>'),
    100,
  )
}

/** Leaves only the host of each URL. Providers put keys in URLs, and errors repeat them. */
export function withoutUrlPaths(text: string): string {
  return text.replace(/\b(https?|wss?):\/\/(?:[^\s/]*@)?([^\s/?#]*)\S*/gi, '$1://$2')
}

/** `1 entry`, `2 entries`. */
export function count(amount: number | bigint, one: string, many = `${one}s`): string {
  return `${amount.toLocaleString('en-US')} ${Number(amount) === 1 ? one : many}`
}

/** Unix seconds as a time in UTC. */
export function timeInWords(seconds: number): string {
  return new Date(seconds * 1000).toJSON()?.replace(/\.\d+Z$/, 'Z') ?? 'the end of time'
}
