import type { AbiParameter } from 'viem'
import { componentsOf, elementOf } from '../model/index.ts'
import type { Condition } from './conditions.ts'
import type { Rule } from './rules.ts'

/** An argument, or a member of one, that a rule lets have any value. `maxLength` may still bound its size. */
export type OpenArgument = { path: string; type: string; maxLength?: number }

/** Where a condition applies. One on a single item of a list says nothing of the others. */
function placeOf({ steps }: Condition): string {
  return steps.map((step) => ('member' in step ? `.${step.member}` : `[${step.item}]`)).join('')
}

/** The arguments that no `in`, `min` or `max` binds, whether they are marked `"any"` or not mentioned. */
export function openArguments({ fn, conditions }: Rule): OpenArgument[] {
  function walk(parameter: AbiParameter, path: string, place: string): OpenArgument[] {
    const here = conditions.filter((condition) => placeOf(condition) === place)
    if (here.some(({ maxLength }) => !maxLength)) return []
    const list = elementOf(parameter)
    if (list) return walk(list.element, path, `${place}[each]`)
    if (parameter.type !== 'tuple') return [{ path, type: parameter.type, maxLength: here[0]?.maxLength }]
    return componentsOf(parameter).flatMap((member, index) =>
      walk(member, `${path && `${path}.`}${member.name || index}`, `${place}.${index}`),
    )
  }
  return walk({ type: 'tuple', components: fn?.abi.inputs ?? [] }, '', '')
}
