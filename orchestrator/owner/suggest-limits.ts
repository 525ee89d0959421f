import { max } from '../base/index.ts'
import { formatAmount, NATIVE, ONE, type Wanted } from '../model/index.ts'
import { END } from '../policy/index.ts'
import type { DraftEditor } from './draft-editor.ts'

/** Whole dollars, rounded up. */
const dollars = (amount: bigint): string => `${(amount + ONE - 1n) / ONE} USD`

/** Adds or raises the one limit that a refusal names, to the least that would do. Fee caps are left to the owner. */
export async function raiseLimit(
  editor: DraftEditor,
  { limit, token = NATIVE, index = END, amount }: Wanted,
  agent?: string,
): Promise<void> {
  const set = (path: (string | number)[], value: unknown): void => editor.set('invariants', path, value)
  const { limits, names } = editor.policy()
  if (limit === 'debts') return set(['debts', 'max'], dollars(amount))
  if (limit === 'losses') return set(['losses', 'windows', index, 'max'], dollars(amount))
  if (limit === 'actions') return set(['actions', index, 'max'], Number(amount))
  if (limit === 'fees') return
  const name =
    names.rights.get(token) === 'authorization' ? editor.spell(token) : await editor.addToken(token)
  const show = (figure: bigint): string => formatAmount(editor.policy().names, token, figure)
  if (limit === 'outflow')
    return index === END
      ? set(['outflows', END], { asset: name, max: show(amount), window: '24h', agent })
      : set(['outflows', index, 'max'], show(amount))
  const listed = [...limits.allowances.keys()].indexOf(token)
  return listed < 0
    ? set(['allowances', END], { token: name, perSpender: show(amount), aggregate: show(amount) })
    : set(['allowances', listed, limit], show(max(amount, limits.allowances.get(token)?.[limit] ?? 0n)))
}
