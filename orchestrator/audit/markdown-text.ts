import { printable } from '../base/index.ts'

const MAX_LENGTH = 2_000
const PLAIN = /^[A-Za-z0-9"'(),;:%+.?…_-]*$/
/** A host name, a scheme, an emoji's name or emphasis. */
const LIVE = /\.[a-z_-]|www\.|:.|(?<![a-z0-9])_|_(?![a-z0-9])/i

/**
 * Foreign text for the middle of a Markdown line. A word that could be markup or a link goes in a
 * code span, since renderers link addresses even through backslash escapes.
 */
export function markdownText(text: string): string {
  return printable(text, MAX_LENGTH)
    .split(' ')
    .map((word) => (PLAIN.test(word) && !LIVE.test(word) ? word : codeSpan(word)))
    .join(' ')
}

// What could end the span is spelled out, and so is what a renderer with no code spans would act on.
function codeSpan(word: string): string {
  return `\`${word.replace(/[`<|]|\](?=[(:])/g, (char) => `\\u{${char.charCodeAt(0).toString(16)}}`)}\``
}
