import { randomBytes } from 'node:crypto'
import { quote, sha256 } from '../base/index.ts'
import { findPolicy, type Gate, tryDraft } from '../gate/index.ts'
import {
  type AccessToken,
  accessTokens,
  addAccessToken,
  findWalletState,
  revokeAccessTokens,
  startLedger,
} from '../ledger/index.ts'
import { InputError, type Role } from '../model/index.ts'

const NAMED_TOKEN = /^ilk_[0-9a-f]{64}$/
/** Every request reads them all. */
const MAX_TOKENS = 500

/** A named token, less its secret. */
export type TokenInfo = Omit<AccessToken, 'hash'>

const infoOf = ({ hash: _, ...info }: AccessToken): TokenInfo => info

/** Throws an `InputError` unless the draft, or the policy last seen in force, names an agent. It needs no node. */
export async function assertAgentNamed(gate: Gate, name: string, where: string): Promise<void> {
  const seen = (await gate.ledger.read(findWalletState))?.seen
  const policies = [tryDraft(gate), seen && (await findPolicy(gate, seen.digest))]
  if (policies.some((policy) => policy && 'agents' in policy && policy.agents.has(name))) return
  throw new InputError(
    where,
    `the policy names no agent ${quote(name)}`,
    'Add it to "agents" in policy.json, with its rules, and run `interlock policy anchor`.',
  )
}

/** Makes a token. It is given this once, and only its hash is stored. */
export async function createToken(
  gate: Gate,
  name: string,
  role: Role,
): Promise<TokenInfo & { token: string }> {
  if (!/^(?!ilk_)[A-Za-z0-9][\w.-]{0,63}$/.test(name))
    throw new InputError('name', 'is not up to 64 letters, digits, ".", "-" or "_"', 'Choose another.')
  if (role === 'agent') await assertAgentNamed(gate, name, 'name')
  await startLedger(gate.ledger, gate.chainId, gate.sender)
  const token = `ilk_${randomBytes(32).toString('hex')}`
  const info = { name, role, createdAt: new Date().toISOString() }
  await gate.ledger.write(async (tx) => {
    const all = await accessTokens(tx)
    if (all.some((one) => one.name === name))
      throw new InputError(
        'name',
        `${quote(name)} has a token`,
        `To replace it, first run \`interlock token revoke ${name}\`.`,
      )
    if (all.length >= MAX_TOKENS)
      throw new InputError('name', `there are ${MAX_TOKENS} tokens already`, 'Revoke one.')
    await addAccessToken(tx, { ...info, hash: sha256(token) })
  })
  return { ...info, token }
}

/** The tokens that stand. */
export async function listTokens(gate: Gate): Promise<TokenInfo[]> {
  return (await gate.ledger.read(accessTokens)).map(infoOf)
}

/** Revokes a token. Every server reads the store for each request, so the next one fails. */
export async function revokeToken(gate: Gate, name: string): Promise<TokenInfo> {
  const [revoked] = await gate.ledger.write((tx) => revokeAccessTokens(tx, (one) => one.name === name))
  if (revoked) return infoOf(revoked)
  // What was typed may be the token itself.
  throw new InputError('name', 'is not the name of a token', '`interlock token list` names them.')
}

/** Whose token a caller has presented. Hashes are compared, so the time that it takes tells nothing of a secret. */
export async function findToken(gate: Gate, presented: string): Promise<TokenInfo | undefined> {
  if (!NAMED_TOKEN.test(presented)) return undefined
  const hash = sha256(presented)
  const found = (await gate.ledger.read(accessTokens)).find((one) => one.hash === hash)
  return found && infoOf(found)
}
