import { quote } from '../base/index.ts'
import { InputError, Refusal } from '../model/index.ts'

/** A host as a rule lists it, in the spelling that URLs give it. Without a port, it stands for every port. */
export function compileHost(text: string, where: string): string {
  const [, name, port] = /^([^\s:/?#@*\\[\]]+|\[[\da-f:.]+\])(?::(\d{1,5}))?$/i.exec(text) ?? []
  if (!name || !URL.canParse(`https://${text}`))
    throw new InputError(
      where,
      `${quote(text)} is not a host`,
      'Write it like "api.example" or "127.0.0.1:4021", with no scheme, path or "*".',
    )
  return `${new URL(`https://${name}`).hostname}${port ? `:${Number(port)}` : ''}`
}

/** Whether some hosts hold a URL's own, or another `hostname` at the URL's port. */
export function listsHost(hosts: readonly string[], url: URL, hostname = url.hostname): boolean {
  const port = url.port || (url.protocol === 'https:' ? 443 : 80)
  return hosts.includes(hostname) || hosts.includes(`${hostname}:${port}`)
}

/** The rules under which `pay_url` may pay a URL. Throws a `Refusal` if there is none. */
export function rulesForUrl<Rule extends { sign?: { kind: string; hosts?: string[] } }>(
  rules: readonly Rule[],
  url: URL,
): Rule[] {
  const listing = rules.filter(({ sign }) => listsHost(sign?.hosts ?? [], url))
  if (listing.length > 0) return listing
  throw new Refusal('HOST_NOT_ALLOWED', `no payment rule lists the host ${quote(url.host)}`, {
    hint: 'The owner adds it to the "hosts" of a rule with "sign": "payment", and runs `interlock policy anchor`.',
  })
}
