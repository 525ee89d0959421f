import { quote } from '../base/index.ts'
import { InputError, type Names, resolveToken, type Token } from '../model/index.ts'

/** The token that a policy means by a name or an address. It must be among the policy's `tokens`. */
export function listedToken(names: Names, text: string, where: string): Token {
  const token = names.tokens.get(resolveToken(names, text, where))
  if (token) return token
  throw new InputError(
    where,
    `${quote(text)} is not a token of the policy`,
    'Add it to "tokens" in policy.json.',
  )
}
