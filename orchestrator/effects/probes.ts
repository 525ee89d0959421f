import type { Address } from 'viem'
import { assertWithinLimit, type CallTrace } from '../chain/index.ts'
import {
  type Asset,
  assetKey,
  type Bound,
  ETHER,
  type Grant,
  grantKey,
  NATIVE,
  type Names,
  PERMIT2,
  selectorOf,
} from '../model/index.ts'
import { addressIn, grantIn, movesIn, showsInterest, TRANSFER, type Transfer } from '../protocols/index.ts'

/** A balance to read before and after. If `vital`, a getter that fails is a refusal. `hasCode` if its token logged. */
export type BalanceProbe = { asset: Asset; holder: Address; vital: boolean; hasCode: boolean }

/** An allowance to read before and after. */
export type GrantProbe = { grant: Grant; vital: boolean }

/** Everything that some calls may have changed. With `mayAccrue`, each token is asked whether it bears interest. */
export type Probes = {
  balances: Map<string, BalanceProbe>
  grants: Map<string, GrantProbe>
  mayAccrue?: boolean
}

/** How many of a call's leading arguments are tried as a spender. */
const LEADING_WORDS = 4

/** Identifies a holder's balance in a map. */
export function balanceKey(asset: Asset, holder: Address): string {
  return `${assetKey(asset)}@${holder}`
}

/** The movements into or out of the wallet that a trace claims. */
export function walletTransfers(
  wallet: Address,
  { moves, logs }: Pick<CallTrace, 'moves' | 'logs'>,
): Transfer[] {
  return [...moves, ...movesIn(logs)].filter(
    ({ from, to, amount }) => amount > 0n && (from === wallet) !== (to === wallet),
  )
}

/** The grants of a token that any address in the policy, or Permit2, could hold. */
export function policyGrants(names: Names, token: Address): Grant[] {
  const spenders = [...names.mentioned].filter((address) => address !== names.wallet)
  const right = names.rights.get(token)
  if (right) return spenders.map((spender) => ({ via: right, token, spender }))
  const standard = names.tokens.get(token)?.standard
  if (standard === undefined || standard === 'native') return []
  if (standard !== 'erc20') return spenders.map((spender) => ({ via: 'operator', token, spender }))
  return spenders.flatMap((spender): Grant[] => [
    { via: 'token', token, spender },
    ...(spender === PERMIT2 ? [] : [{ via: 'permit2' as const, token, spender }]),
  ])
}

/** Whether the policy names the contract that holds a grant. Any other could be posing as a token. */
export function isVouchedFor({ tokens, rights }: Names, { via, token }: Grant): boolean {
  return via === 'permit2' || tokens.has(token) || rights.has(token)
}

/** Decides where to look: at what the policy lists, what the ledger knows, what is declared and what the trace touches. */
export function chooseProbes(
  names: Names,
  steps: readonly CallTrace[],
  bounds: readonly Bound[],
  known: readonly Grant[],
): Probes {
  const { wallet } = names
  const probes: Probes = { balances: new Map(), grants: new Map() }
  const logs = steps.flatMap((step) => step.logs)
  probes.mayAccrue = showsInterest(logs)
  const emitters = new Set(logs.map(({ address }) => address))
  const watch = (asset: Asset, holder: Address, vital: boolean): void => {
    const key = balanceKey(asset, holder)
    const earlier = probes.balances.get(key)
    probes.balances.set(key, {
      asset: earlier?.asset ?? asset,
      holder,
      vital: vital || earlier?.vital === true,
      hasCode: emitters.has(asset.address),
    })
  }
  const watchGrant = (grant: Grant, vital: boolean): void => {
    probes.grants.set(grantKey(grant), {
      grant,
      vital: vital || probes.grants.get(grantKey(grant))?.vital === true,
    })
  }
  const transfers = steps.flatMap((step) => walletTransfers(wallet, step))
  const assetOf = (address: Address, id?: bigint): Asset => {
    const logged = transfers.find(({ asset }) => asset.address === address)?.asset.standard
    return {
      standard: names.tokens.get(address)?.standard ?? logged ?? (id === undefined ? 'erc20' : 'erc721'),
      address,
      id,
    }
  }
  const watchWhole = (address: Address, holder: Address, vital: boolean): void => {
    if (assetOf(address).standard !== 'erc1155') watch(assetOf(address), holder, vital)
  }

  const frames = steps.flatMap((step) => step.frames)
  const contracts = new Set([
    ...frames.filter(({ input }) => input !== '0x').map(({ to }) => to),
    ...emitters,
  ])
  assertWithinLimit('contracts', contracts.size)
  assertWithinLimit('balances and approvals', transfers.length)
  watch(ETHER, wallet, true)
  for (const address of contracts) watchWhole(address, wallet, false)

  for (const { asset: logged, from, to } of transfers) {
    const asset = assetOf(logged.address, logged.id)
    watch(asset, wallet, from === wallet)
    if (from === wallet) watch(asset, to, false)
  }
  const inQuestion = new Set<Address>()
  for (const bound of bounds) {
    if (bound.kind === 'walletStorage') continue
    if (bound.kind === 'approve') {
      watchGrant(bound.grant, true)
      inQuestion.add(bound.grant.token)
      continue
    }
    for (const holder of bound.kind === 'send' && bound.to ? [wallet, bound.to] : [wallet]) {
      if (bound.id === undefined) watchWhole(bound.token, holder, true)
      else watch(assetOf(bound.token, bound.id), holder, true)
    }
  }
  for (const log of logs) {
    const claimed = grantIn(log, wallet)
    if (claimed) watchGrant(claimed.grant, claimed.stands)
  }
  // A token can approve with no event, but only for the account that calls it.
  for (const { from, to: token, input } of frames) {
    if (from !== wallet || input === '0x' || selectorOf(input) === TRANSFER.selector) continue
    inQuestion.add(token)
    const words = input.slice(10, 10 + 64 * LEADING_WORDS).match(/.{64}/g) ?? []
    for (const spender of words.filter((word) => /^0{24}/.test(word)).map(addressIn)) {
      watchGrant({ via: 'token', token, spender }, false)
      if (names.tokens.get(token)?.standard !== 'erc20')
        watchGrant({ via: 'operator', token, spender }, false)
    }
  }
  assertWithinLimit('balances and approvals', probes.balances.size + probes.grants.size)

  for (const token of names.tokens.keys()) if (token !== NATIVE) watchWhole(token, wallet, true)
  // A contract that is neither listed nor touched gets no say, or its getter could veto every action.
  for (const grant of known)
    if (isVouchedFor(names, grant) || contracts.has(grant.token)) watchGrant(grant, false)
  for (const token of inQuestion) for (const grant of policyGrants(names, token)) watchGrant(grant, false)
  return probes
}
