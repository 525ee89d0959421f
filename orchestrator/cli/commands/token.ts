import { ROLES } from '../../model/index.ts'
import { createToken, listTokens, revokeToken } from '../../owner/index.ts'
import type { Invocation, Report } from '../command.ts'
import { withWorkspace } from '../open.ts'
import { choiceOption } from '../options.ts'
import { columns, done, field } from '../style.ts'

/** `interlock token create NAME --role ROLE` */
export async function create({
  dir,
  args: [name = ''],
  options,
}: Invocation<{ role: string }>): Promise<Report> {
  const role = choiceOption(options.role, '--role', ROLES)
  const made = await withWorkspace(dir, ({ gate }) => createToken(gate, name, role))
  const text = [
    done(`A token for ${name}, with the role ${role}. It is shown only now.`),
    ...field('Token', made.token),
  ]
  return { json: made, text }
}

/** `interlock token list` */
export async function list({ dir }: Invocation): Promise<Report> {
  const tokens = await withWorkspace(dir, ({ gate }) => listTokens(gate))
  const rows = columns(tokens.map(({ name, role, createdAt }) => [name, role, createdAt]))
  return { json: { tokens }, text: tokens.length > 0 ? rows : ['There are no named tokens.'] }
}

/** `interlock token revoke NAME` */
export async function revoke({ dir, args: [name = ''] }: Invocation): Promise<Report> {
  const revoked = await withWorkspace(dir, ({ gate }) => revokeToken(gate, name))
  return { json: { ...revoked, revoked: true }, text: [done(`Revoked the token of ${revoked.name}.`)] }
}
