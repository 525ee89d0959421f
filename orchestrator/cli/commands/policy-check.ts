import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { count } from '../../base/index.ts'
import { InputError } from '../../model/index.ts'
import { policyWarnings } from '../../owner/index.ts'
import { assertNoOpenWords, POLICY_FILE } from '../../policy/index.ts'
import {
  CONFIG_FILE,
  readConfig,
  readDraft,
  readDraftAlone,
  reviewersOf,
  walletOf,
} from '../../workspace/index.ts'
import type { Invocation, Report } from '../command.ts'
import { done, field, warningLines } from '../style.ts'
import { thiefLines } from '../views/thief.ts'

/** `interlock policy check`. It needs no node, no key, and not even `interlock.json`. */
export async function run({ dir }: Invocation): Promise<Report> {
  const config = existsSync(join(dir, CONFIG_FILE)) ? readConfig(dir) : undefined
  const draft = config ? readDraft(dir, walletOf(config)) : readDraftAlone(dir)
  const { chainId, digest, rules } = draft
  if (config && config.chainId !== chainId)
    throw new InputError(
      `${POLICY_FILE}: chainId`,
      `is ${chainId}, but ${CONFIG_FILE} has ${config.chainId}`,
      'Check each address, then correct it.',
    )
  assertNoOpenWords(draft)
  const presets = draft.uses.map(({ name, preset, words }) => ({ name, preset: preset.name, allows: words }))
  const { executor, copy } = config ? reviewersOf(config) : {}
  const { bounds, warnings: idle = [] } = copy?.(draft) ?? {}
  const warnings = [...policyWarnings(draft, { executor }), ...idle]
  const text = [
    done(`The policy files are valid: ${count(rules.length, 'rule')} for chain ${chainId}`),
    ...field('Digest', digest),
    ...presets.flatMap(({ name, allows }) => field('Preset', `"${name}" ${allows}`)),
    ...(bounds ? [...thiefLines(bounds.thief), ...field('Gate only', bounds.gateOnly)] : []),
    ...warningLines(warnings.map(({ code, message }) => `${message} (${code})`)),
  ]
  return {
    json: {
      valid: true,
      digest,
      chainId,
      rules: rules.map(({ name }) => name),
      presets,
      warnings,
      safe: bounds,
    },
    text,
  }
}
