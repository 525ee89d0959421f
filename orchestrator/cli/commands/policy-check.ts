import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { gateOnlyOf, idleRulesOf, keeperHubWarnings, thiefsFigure } from '../../accounts/index.ts'
import { count } from '../../base/index.ts'
import { InputError } from '../../model/index.ts'
import { policyWarnings } from '../../owner/index.ts'
import { assertNoOpenWords, POLICY_FILE } from '../../policy/index.ts'
import { CONFIG_FILE, readConfig, readDraft, readDraftAlone } from '../../workspace/index.ts'
import type { Invocation, Report } from '../command.ts'
import { done, field, warningLines } from '../style.ts'
import { thiefLines } from '../views/thief.ts'

/** `interlock policy check`. It needs no node, no key, and not even `interlock.json`. */
export async function run({ dir }: Invocation): Promise<Report> {
  const config = existsSync(join(dir, CONFIG_FILE)) ? readConfig(dir) : undefined
  const draft = config ? readDraft(dir, config.safe?.address ?? config.wallet) : readDraftAlone(dir)
  const { chainId, digest, rules } = draft
  if (config && config.chainId !== chainId)
    throw new InputError(
      `${POLICY_FILE}: chainId`,
      `is ${chainId}, but ${CONFIG_FILE} has ${config.chainId}`,
      'Check each address, then correct it.',
    )
  assertNoOpenWords(draft)
  const presets = draft.uses.map(({ name, preset, words }) => ({ name, preset: preset.name, allows: words }))
  const executor = config?.executor.kind === 'keeperhub' ? keeperHubWarnings : undefined
  const warnings = policyWarnings(draft, { executor })
  const safe = config?.safe && { thief: thiefsFigure(draft), gateOnly: gateOnlyOf(draft) }
  if (safe) warnings.push(...idleRulesOf(draft).map((message) => ({ code: 'IDLE_IN_SAFE', message })))
  const text = [
    done(`The policy files are valid: ${count(rules.length, 'rule')} for chain ${chainId}`),
    ...field('Digest', digest),
    ...presets.flatMap(({ name, allows }) => field('Preset', `"${name}" ${allows}`)),
    ...(safe ? [...thiefLines(safe.thief), ...field('Gate only', safe.gateOnly)] : []),
    ...warningLines(warnings.map(({ code, message }) => `${message} (${code})`)),
  ]
  return {
    json: { valid: true, digest, chainId, rules: rules.map(({ name }) => name), presets, warnings, safe },
    text,
  }
}
