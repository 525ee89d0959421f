import { type Address, decodeEventLog, type Hex, pad } from 'viem'
import { z } from 'zod'
import { auditAnchorAbi, freezeSwitchAbi, policyRegistryAbi } from '../../../generated/contracts.ts'
import { type Json, printable, wireAddress } from '../../base/index.ts'
import type { Log } from '../../chain/index.ts'
import type { Gate } from '../../gate/index.ts'

const ABIS = { freezeSwitch: freezeSwitchAbi, policyRegistry: policyRegistryAbi, auditAnchor: auditAnchorAbi }
const GOVERNANCE = ['GuardianSet', 'OwnershipTransferStarted', 'OwnershipTransferred']

/** An event of a registry. Its text is printable, and its hex in lower case. */
export type RegistryEvent = {
  contract: string
  name: string
  args: Record<string, Json>
  block: bigint
  hash: Hex
  logIndex: number
}

function tidy(_key: string, value: unknown): unknown {
  if (typeof value === 'bigint') return String(value)
  if (typeof value !== 'string') return value
  return /^0x[0-9a-f]*$/i.test(value) ? value.toLowerCase() : printable(value)
}

/** Decodes a registry's log, if it concerns this wallet or who governs it. */
export function registryEventIn(gate: Gate, guardians: readonly Address[], log: Log): RegistryEvent[] {
  const contract = (Object.keys(ABIS) as (keyof typeof ABIS)[]).find(
    (name) => gate.registries[name] === log.address,
  )
  if (!contract) return []
  const topics = log.topics as [Hex, ...Hex[]]
  const { eventName: name, args } = decodeEventLog({ abi: ABIS[contract], topics, data: log.data })
  const wallet = pad(gate.sender)
  const isByGuardian =
    name === 'Anchored' && topics[2] === wallet && guardians.some((one) => pad(one) === topics[1])
  const ownContracts = contract === 'policyRegistry' ? Object.values(gate.account.contracts ?? {}) : []
  const isOwn = topics[1] === wallet || ownContracts.some((one) => pad(one) === topics[1])
  if (!isOwn && !isByGuardian && !GOVERNANCE.includes(name)) return []
  const where = { block: log.blockNumber, hash: log.transactionHash, logIndex: log.logIndex }
  return [{ contract, name, args: JSON.parse(JSON.stringify(args, tidy)), ...where }]
}

/** The signing authorities that an event affirms, if it is an affirmation. */
export function authoritiesIn({ name, args }: RegistryEvent): Address[] | undefined {
  return name === 'Affirmed' ? z.array(wireAddress).parse(args.authorities) : undefined
}
