import type { Address, LocalAccount } from 'viem'
import { quote } from '../base/index.ts'
import { addressField, InputError, parseInput } from '../model/index.ts'
import type { Keys } from '../workspace/index.ts'

/** An address from the command line, if it was given. */
export function addressOption(text: string, flag: string): Address
export function addressOption(text: string | undefined, flag: string): Address | undefined
export function addressOption(text: string | undefined, flag: string): Address | undefined {
  return text === undefined ? undefined : parseInput(addressField, text, flag)
}

/** The addresses of a flag that may be repeated. */
export function addressOptions(texts: readonly string[] | undefined, flag: string): Address[] {
  return (texts ?? []).map((text) => addressOption(text, flag))
}

/** One of a few words, the first by default. */
export function choiceOption<const Word extends string>(
  text: string | undefined,
  flag: string,
  words: readonly [Word, ...Word[]],
): Word {
  const word = words.find((candidate) => candidate === (text ?? words[0]))
  if (word) return word
  throw new InputError(flag, `${quote(text)} is not known`, `Use ${words.join(' or ')}.`)
}

/** The model node that `--node` names, if it was given. */
export function nodeOption(text: string | undefined): 'hosted' | 'free' | undefined {
  return text === undefined ? undefined : choiceOption(text, '--node', ['hosted', 'free'])
}

/** A whole number from the command line, if it was given. */
export function integerOption(text: string | undefined, flag: string): number | undefined {
  if (text === undefined) return undefined
  if (/^\d{1,15}$/.test(text)) return Number(text)
  throw new InputError(flag, `${quote(text)} is not a whole number`, 'Use digits only.')
}

/** Who makes an owner's calls. Ask before planning them, so that a missing key changes nothing. */
export async function ownerSigner(keys: Keys, print: boolean | undefined): Promise<LocalAccount | 'print'> {
  return print ? 'print' : keys.need('owner')
}
