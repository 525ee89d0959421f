import { max } from '../base/index.ts'
import { formatAmount, NATIVE, ONE, type Wanted } from '../model/index.ts'
import { END } from '../policy/index.ts'
import type { DraftEditor } from './draft-editor.ts'

/** Whole dollars, rounded up. */
const dollars = (amount: bigint): string => `${(amount + ONE - 1n) / ONE} USD`

/** Adds or raises the one limit that a refusal names, to the least that would do. False if it is not the draft's to change. */
export async function raiseLimit(
  editor: DraftEditor,
  { limit, token = NATIVE, cap, amount }: Wanted,
  agent?: string,
): Promise<boolean> {
  const set = (path: (string | number)[], value: unknown): boolean => {
    editor.set('invariants', path, value)
    return true
  }
  const { limits, names } = editor.policy()
  const indexIn = (caps: readonly { max: bigint }[] = []): number => caps.findIndex((one) => one.max === cap)
  if (limit === 'debts') return set(['debts', 'max'], dollars(amount))
  if (limit === 'losses')
    return set(['losses', 'windows', indexIn(limits.losses?.windows), 'max'], dollars(amount))
  if (limit === 'actions') return set(['actions', indexIn(limits.actionWindows), 'max'], Number(amount))
  if (limit === 'fees') return false
  const name =
    names.rights.get(token) === 'authorization' ? editor.spell(token) : await editor.addToken(token)
  const show = (figure: bigint): string => formatAmount(editor.policy().names, token, figure)
  if (limit === 'outflow') {
    const index = limits.outflows.findIndex(
      (one) => one.token === token && one.max === cap && (one.agent ?? agent) === agent,
    )
    return index < 0
      ? set(['outflows', END], { asset: name, max: show(amount), window: '24h', agent })
      : set(['outflows', index, 'max'], show(amount))
  }
  const index = [...limits.allowances.keys()].indexOf(token)
  return index < 0
    ? set(['allowances', END], { token: name, perSpender: show(amount), aggregate: show(amount) })
    : set(['allowances', index, limit], show(max(amount, limits.allowances.get(token)?.[limit] ?? 0n)))
}
