import type { SafeStatus } from '../../accounts/index.ts'
import { count, timeInWords } from '../../base/index.ts'
import type { DestinationStatus } from '../../monitor/index.ts'
import type { Gauge, LiveSignature, Status } from '../../owner/index.ts'
import { columns, field, paint, warningLines } from '../style.ts'
import { alertLines } from './alerts.ts'
import { callLines } from './calls.ts'
import { thiefLines } from './thief.ts'

const GAUGE_WIDTH = 10n

/** The wallet's state for a person. */
export function statusLines(status: Status, alerts: readonly DestinationStatus[] = []): string[] {
  const { wallet, chainId, executor, freeze, problem, audit, scan } = status
  const anchored = audit.anchoredEntries === undefined ? '' : `, ${audit.anchoredEntries} anchored`
  const allowances = status.allowances.map(({ token, id, spender, amount, via, isOverCap }) => [
    id === undefined ? token : `${token} #${id}`,
    spender,
    amount,
    [via === 'token' ? '' : `via ${via}`, isOverCap ? 'OVER THE CAP' : ''].join(' ').trim(),
  ])
  const budgets = status.budgets.map((budget) => gaugeRow(budget))
  const caps = status.caps.map((cap) => gaugeRow(cap, `, ${cap.perSpender} per spender`))
  const searched = scan?.fromBlock === undefined ? [] : [`blocks ${scan.fromBlock} to ${scan.toBlock}`]
  return [
    `${paint('bold', headline(status))}  ${wallet} on chain ${chainId}, ${executor} executor`,
    ...[freeze, problem].flatMap((cause) =>
      cause
        ? [...field('Reason', `${cause.reason} (${cause.code})`, 'red'), ...field('Next', cause.hint)]
        : [],
    ),
    ...field('Block', status.block && `${status.block}, epoch ${status.epoch}`),
    ...field('Owner', status.owner),
    ...field('Guardian', status.owner && (status.guardian ?? 'none')),
    ...field('Delegate', status.delegate && `${status.delegate}${status.guarded ? ', the guard' : ''}`),
    ...field('Policy', policyInWords(status)),
    ...field('Balances', status.balances.map(({ amount }) => amount).join(', ') || undefined),
    ...field(
      'Positions',
      columns(status.positions.map(({ kind, amount, value = '', at }) => [kind, amount, value, at])),
    ),
    ...field(
      'Health',
      columns(
        status.loans.map(({ at, health = 'unknown', minHealth, isLow }) => [
          health,
          at,
          isLow ? `BELOW ${minHealth}` : '',
        ]),
      ),
    ),
    ...field('Budgets', columns([...budgets, ...(status.debt ? [gaugeRow(status.debt)] : []), ...caps])),
    ...(status.safe ? safeLines(status.safe) : []),
    ...field('Allowances', scan && (allowances.length > 0 ? columns(allowances) : 'none found')),
    ...field('Scanned', scan && [...searched, `not scanned: ${scan.notScanned}`]),
    ...field('Signatures', status.signatures.map(signatureInWords)),
    ...field(
      'Flagged',
      status.flagged.map(({ spender, reason }) => `${spender}: ${reason}`),
      'yellow',
    ),
    ...field('Open', openLines(status)),
    ...field('Trail', `${count(audit.entries, 'entry', 'entries')}${anchored}`),
    ...alertLines(alerts),
    ...warningLines(status.warnings),
    ...(freeze?.call ? ['', "The owner's call that ends the freeze:", ...callLines(freeze.call)] : []),
  ]
}

/** A signature that can still be submitted, and until when. */
export function signatureInWords({ summary, deadline }: LiveSignature): string {
  return `${summary}, valid until ${timeInWords(Number(deadline))}`
}

function openLines({ open }: Status): string[] {
  const heads = columns(open.map(({ id, status, summary }) => [id, status, summary]))
  return open.flatMap(({ reason }, index) => [heads[index] ?? '', ...(reason ? [`  ${reason}`] : [])])
}

function safeLines({ module, operator, owners, threshold, isEnabled, budgets, thief }: SafeStatus): string[] {
  const rows = budgets.map(({ freesAt, ...budget }) =>
    gaugeRow(budget, freesAt ? `, frees from ${timeInWords(freesAt)}` : ''),
  )
  return [
    ...field('Safe', `${threshold} of ${count(owners.length, 'owner')}, operator ${operator}`),
    ...field('Module', [`${module}${isEnabled ? '' : ', NOT ENABLED'}`, ...columns(rows)]),
    ...(thief ? thiefLines(thief) : []),
  ]
}

function headline({ freeze, problem }: Status): string {
  if (freeze) return paint('red', 'FROZEN')
  return problem ? paint('red', 'STOPPED') : paint('green', 'ACTIVE')
}

function policyInWords({ policy }: Status): string | undefined {
  return policy && (policy.digest ? `${policy.digest}, version ${policy.version}` : 'none is anchored')
}

function gaugeRow({ name, used, max, promised, baseUnits }: Gauge, remark = ''): string[] {
  const [spent, cap] = [BigInt(baseUnits.used) + BigInt(baseUnits.promised ?? 0), BigInt(baseUnits.max)]
  const filled = spent >= cap ? GAUGE_WIDTH : (spent * GAUGE_WIDTH) / cap
  return [
    '█'.repeat(Number(filled)).padEnd(Number(GAUGE_WIDTH), '░'),
    name,
    `${used} of ${max}${promised ? `, and ${promised} promised to spenders` : ''}${remark}`,
  ]
}
