import { type Address, getAddress } from 'viem'
import { max } from '../../base/index.ts'
import { type Head, readTogether, viewAt } from '../../chain/index.ts'
import { describeGrant } from '../../effects/index.ts'
import { type Allowance, describeAmount, type Refusal } from '../../model/index.ts'
import type { Policy } from '../../policy/index.ts'
import { EACH_RECIPIENT } from './budgets.ts'
import { spentOf } from './charges.ts'
import { tryCompile } from './compile.ts'
import { gateOnlyOf, type ThiefsFigure, thiefsFigure } from './figure.ts'
import { moduleDisabled, moduleOutOfStep } from './refusals.ts'
import { anchorOf, capsOf, controlsOf, gaugesOf, type Installation, rulersOf, type Site } from './state.ts'

/** One of the module's budgets. `key` is what the guardian lowers it by, and `freesAt` is in Unix seconds. */
type ModuleGauge = {
  key: Address
  name: string
  used: string
  max: string
  left: string
  baseUnits: { used: string; max: string }
  freesAt?: number
}

/** A Safe and its module. There is no `thief` while the anchored rules are not known, since they could allow anything. */
export type SafeStatus = {
  module: Address
  operator: Address
  owners: Address[]
  threshold: number
  isEnabled: boolean
  budgets: ModuleGauge[]
  thief?: ThiefsFigure
  gateOnly: string[]
}

/** Reads what a Safe's module would let the operator's key do, and what keeps it from acting, if anything does. */
export async function readSafeStatus(
  { rpc, sender, registries }: Site,
  installation: Installation,
  policy: Policy,
  head: Head,
  allowances: readonly Allowance[],
): Promise<{ status: SafeStatus; problem?: Refusal }> {
  const { names } = policy
  const compiled = tryCompile(policy)
  const budgets = compiled?.budgets.filter(({ recipient }) => recipient !== EACH_RECIPIENT) ?? []
  const [controls, rulers, anchor, caps, gauges] = await readTogether(
    viewAt(rpc, head),
    controlsOf(installation.safe),
    rulersOf(registries),
    anchorOf(installation),
    capsOf(installation),
    gaugesOf(
      installation,
      budgets.map((budget) => ({ budget })),
    ),
  )
  const isEnabled = controls.modules.includes(installation.module)
  const safe: SafeStatus = {
    module: getAddress(installation.module),
    operator: getAddress(sender),
    owners: controls.owners.map((owner) => getAddress(owner)),
    threshold: controls.threshold,
    isEnabled,
    budgets: [],
    gateOnly: [],
  }
  const disabled = isEnabled ? undefined : moduleDisabled(installation)
  if (anchor.digest !== compiled?.digest) return { status: safe, problem: disabled ?? moduleOutOfStep() }

  const { takes, unmeasured } = thiefsFigure(policy, caps)
  const others = controls.modules.filter((one) => one !== installation.module).map((one) => getAddress(one))
  const isUnbound = [...controls.owners, ...controls.modules, ...rulers].includes(sender)
  safe.thief = {
    takes,
    unmeasured: [
      ...(isUnbound
        ? [
            "EVERYTHING: the operator is one of the Safe's owners or modules, or can own a registry, so its key can go around this module",
          ]
        : []),
      ...unmeasured,
      ...allowances.map(
        ({ grant, amount }) =>
          `${describeGrant(names, grant)}, which stands at ${describeAmount(names, grant.token, amount)}`,
      ),
      ...(others.length > 0 ? [`whatever the Safe's other modules allow: ${others.join(', ')}`] : []),
    ],
  }
  safe.gateOnly = gateOnlyOf(policy)
  safe.budgets = gauges.map((gauged, index) => {
    const { key, name, token, window } = budgets[index] as (typeof budgets)[number]
    const { spent, freesAt } = spentOf(gauged, window, Number(head.timestamp))
    const show = (amount: bigint): string => describeAmount(names, token, amount)
    const baseUnits = { used: String(spent), max: String(gauged.cap) }
    return {
      key: getAddress(key),
      name,
      used: show(spent),
      max: show(gauged.cap),
      left: show(max(0n, gauged.cap - spent)),
      baseUnits,
      freesAt,
    }
  })
  return { status: safe, problem: disabled }
}
