import { quote } from '../base/index.ts'
import { asChainId } from '../model/index.ts'

/** What the gate needs of an EIP-4361 message. `expiresAt` is in Unix seconds. */
export type SignIn = { domain: string; address: string; chainId: number; expiresAt?: number }

const HEADER = /^(?:[a-z][a-z0-9+.-]*:\/\/)?([^\s/]+)\/? wants you to sign in with your Ethereum account:$/i
/** In the standard's order. A verifier may not see one that stands elsewhere. */
const FIELDS = [
  'URI',
  'Version',
  'Chain ID',
  'Nonce',
  'Issued At',
  'Expiration Time',
  'Not Before',
  'Request ID',
  'Resources',
]
const NEEDED = ['URI', 'Chain ID', 'Nonce']

const fieldOf = (line: string): number => FIELDS.findIndex((name) => line.startsWith(`${name}:`))

/**
 * Reads a sign-in message, or says which line is at fault. Nonces, blank lines and line ends may bend the standard,
 * but nothing that would let a site read another domain, chain or expiry than the gate does.
 */
export function readSignIn(text: string): SignIn | string {
  const lines = text.split('\n').map((line) => line.trimEnd())
  const fault = (index: number, problem: string): string =>
    `line ${index + 1}, ${quote(lines[index] ?? '')}, ${problem}`
  const domain = HEADER.exec(lines[0] ?? '')?.[1]
  if (!domain) return fault(0, 'should be "DOMAIN wants you to sign in with your Ethereum account:"')
  const address = lines[1] ?? ''
  if (!/^0x[0-9a-f]{40}$/i.test(address)) return fault(1, "should be the wallet's address")

  const start = lines.findIndex((line) => line.startsWith('URI:'))
  if (start < 0) return 'it has no line "URI: …"'
  const hidden = lines.findIndex((line, index) => index < start && /(Chain ID|Expiration Time):/.test(line))
  if (hidden >= 0) return fault(hidden, 'names a field in the statement')
  const found = new Map<string, { index: number; value: string }>()
  const end = lines.findLastIndex((line) => fieldOf(line) >= 0)
  for (let [index, last] = [start, -1]; index <= end; index++) {
    const line = lines[index] as string
    const name = FIELDS[fieldOf(line)]
    if (!name) return fault(index, 'is no field of a sign-in message')
    if (fieldOf(line) <= last) return fault(index, "is repeated, or out of the standard's order")
    last = fieldOf(line)
    found.set(name, { index, value: line.slice(name.length + 1).trim() })
  }
  const missing = NEEDED.find((name) => !found.get(name)?.value)
  if (missing) return `it has no line "${missing}: …"`

  const [chain, expiry] = [found.get('Chain ID'), found.get('Expiration Time')]
  const chainId = asChainId(chain?.value)
  if (typeof chainId !== 'number') return fault(chain?.index ?? 0, "should give the chain's number")
  const expiresAt = Math.ceil(Date.parse(expiry?.value ?? '') / 1000)
  return { domain, address, chainId, expiresAt: Number.isNaN(expiresAt) ? undefined : expiresAt }
}
