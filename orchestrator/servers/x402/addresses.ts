import { BlockList, isIPv6 } from 'node:net'
import { Refusal } from '../../model/index.ts'
import { listsHost } from '../../policy/index.ts'

function blockOf(...subnets: string[]): BlockList {
  const list = new BlockList()
  for (const [address = '', bits] of subnets.map((subnet) => subnet.split('/')))
    list.addSubnet(address, Number(bits), isIPv6(address) ? 'ipv6' : 'ipv4')
  return list
}

const LOOPBACK = blockOf('127.0.0.0/8', '::1/128')
const GLOBAL_V6 = blockOf('2000::/3')
/** What IANA sets aside. 6to4 and Teredo are here since they can wrap any IPv4 address. */
const SET_ASIDE = blockOf(
  '0.0.0.0/8',
  '10.0.0.0/8',
  '100.64.0.0/10',
  '127.0.0.0/8',
  '169.254.0.0/16',
  '172.16.0.0/12',
  '192.0.0.0/24',
  '192.0.2.0/24',
  '192.88.99.0/24',
  '192.168.0.0/16',
  '198.18.0.0/15',
  '198.51.100.0/24',
  '203.0.113.0/24',
  '224.0.0.0/3',
  '2001::/23',
  '2001:db8::/32',
  '2002::/16',
)

const familyOf = (address: string): 'ipv4' | 'ipv6' => (isIPv6(address) ? 'ipv6' : 'ipv4')
const portOf = ({ port, protocol }: URL): string => port || (protocol === 'https:' ? '443' : '80')

/** A URL's host as a look-up takes it. */
export function hostOf({ hostname }: URL): string {
  return hostname.replace(/^\[|\]$/g, '')
}

function isPublic(address: string): boolean {
  const family = familyOf(address)
  return !SET_ASIDE.check(address, family) && (family === 'ipv4' || GLOBAL_V6.check(address, family))
}

/** This machine answers to many names and addresses. */
function isLocal(host: string): boolean {
  return ['localhost', '0.0.0.0'].includes(host) || LOOPBACK.check(host, familyOf(host))
}

/** Refuses the gate's own private node, whatever a rule lists. Its methods would let an agent go around the gate. */
export function assertNoNode(nodes: readonly string[], url: URL, address: string): void {
  const isNode = (node: URL): boolean =>
    portOf(node) === portOf(url) &&
    ([hostOf(url), address].includes(hostOf(node)) || (isLocal(hostOf(node)) && isLocal(address)))
  if (!isPublic(address) && nodes.some((node) => isNode(new URL(node))))
    throw new Refusal('HOST_NOT_ALLOWED', `${url.host} is the gate's own node`, {
      hint: 'Read the chain with the other tools.',
    })
}

/**
 * Refuses an address that a URL's host has led to, unless it may be reached: a public one over TLS, and a private
 * one only if `hosts` names that address itself. Whoever controls a listed name could point it anywhere.
 */
export function assertReachable(hosts: readonly string[], url: URL, address: string): void {
  const family = familyOf(address)
  if (isPublic(address)) {
    if (url.protocol === 'https:') return
    throw new Refusal(
      'HOST_NOT_ALLOWED',
      `${url.host} is a public host, so its price and payee must come over TLS`,
      {
        hint: 'Use https.',
      },
    )
  }
  const spelled = family === 'ipv6' ? `[${address}]` : address
  if (listsHost(hosts, url, spelled) || (url.hostname === 'localhost' && LOOPBACK.check(address, family)))
    return
  throw new Refusal(
    'HOST_NOT_ALLOWED',
    `${url.host} leads to a private address, which the rule does not name`,
    {
      hint: 'If that is meant, the owner adds the address itself to the rule\'s "hosts".',
    },
  )
}
