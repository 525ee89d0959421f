import { gate, type Mutant } from './mutant.ts'

const served = (file: string, test: string) => [`test/orchestrator/servers/${file}.test.ts`, test] as const

/** Named callers, x402 and signer modules. */
export const CLIENTS: Mutant[] = [
  {
    name: 'clients-others-decisions',
    file: 'orchestrator/model/callers.ts',
    remove: 'agent === undefined || decision.agent === agent',
    put: 'true',
    caughtBy: served('callers', 'keeps to its own rules'),
  },
  {
    name: 'clients-role',
    file: 'orchestrator/servers/http.ts',
    remove: 'route.named?.roles.includes(found.role)',
    put: 'true',
    caughtBy: served('callers', 'each role reaches its own routes'),
  },
  {
    name: 'clients-restated-allowance',
    file: 'orchestrator/ledger/actions/allowances.ts',
    remove: ': isRestated)',
    put: ': after === before)',
    caughtBy: served('callers', 'does not take it over'),
  },
  {
    name: 'clients-shared-permit-nonce',
    file: 'orchestrator/policy/invariants/promises.ts',
    remove: '...kept, ',
    caughtBy: served('callers', 'shares its nonce'),
  },
  {
    name: 'clients-renewal-frees-budget',
    file: 'orchestrator/ledger/actions/renewal.ts',
    remove: 'if (signed) {',
    put: 'if (false) {',
    caughtBy: served('x402-tries', 'only one of those that race'),
  },
  {
    name: 'clients-approval-pays-once',
    file: gate('lifecycle/issue'),
    remove: 'if (awaitsHandOver(stored)) await handOver(gate, decision.id, signal)',
    caughtBy: served('x402-tries', 'is used up by its own signature'),
  },
  {
    name: 'clients-purchase-pays-once',
    file: gate('lifecycle/issue'),
    remove: 'if (isPurchase(request) && !request.approved) await handOver(gate, decision.id, signal)',
    caughtBy: served('x402-tries', 'as the signer stalls'),
  },
  {
    name: 'clients-paid-try-stays',
    file: gate('holds/next-try'),
    remove: '!awaitsHandOver(action) || ',
    caughtBy: served('x402-tries', 'as the signer fails'),
  },
  {
    name: 'clients-witness-spender',
    file: 'orchestrator/model/intent/typed-data.ts',
    remove: 'message.spender === X402_SPENDERS[scheme]',
    put: 'true',
    caughtBy: served('x402-clients', 'pays each form once'),
  },
  {
    name: 'clients-two-kinds-of-nonce',
    file: 'orchestrator/ledger/signatures.ts',
    remove: 'isPermit2Transfer(use), ',
    caughtBy: served('x402-clients', 'is two payments'),
  },
  {
    name: 'clients-private-address',
    file: 'orchestrator/servers/x402/bounded-fetch.ts',
    remove: 'assertReachable(hosts, url, address)',
    caughtBy: served('x402-clients', 'checks the address before it connects'),
  },
  {
    name: 'clients-own-node',
    file: 'orchestrator/servers/x402/bounded-fetch.ts',
    remove: 'assertNoNode(nodes, url, address)',
    caughtBy: served('x402-clients', 'own node'),
  },
  {
    name: 'clients-signer-secrets',
    file: 'orchestrator/workspace/signer.ts',
    remove: 'SECRET_NAME.test(name)',
    put: 'false',
    caughtBy: served('signer-module', 'holds no secret'),
  },
]
