import { createECDH } from 'node:crypto'
import { once } from 'node:events'
import { symlinkSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join, resolve } from 'node:path'
import { json } from 'node:stream/consumers'
import { concat, type Hex, parseSignature, toBytes, toHex, verifyMessage } from 'viem'
import { sign } from 'viem/accounts'
import { expect, it, onTestFinished } from 'vitest'
import { type Action, createInterlock, type Decision } from '../../../orchestrator/index.ts'
import { createWatcher } from '../../../orchestrator/monitor/index.ts'
import { serve } from '../../../orchestrator/servers/index.ts'
import { openWorkspace, setConfig } from '../../../orchestrator/workspace/index.ts'
import { runCli } from '../../support/cli.ts'
import { examplesOf } from '../../support/examples.ts'
import { LONG } from '../../support/long.ts'
import { setUpWorkspace, useChain } from '../../support/workspace.ts'
import { ask, newToken } from './support.ts'

const ORDER = 0xfffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141n
const chain = await useChain()
const treasury = chain.newAddress()
const pay = { to: treasury, value: '0.001 ETH' }
const w = await setUpWorkspace(chain, {
  policy: {
    rules: [
      { name: 'pay', to: [treasury], maxValue: '1 ETH' },
      { name: 'hello', sign: 'message', startsWith: 'Hello' },
    ],
  },
  invariants: { outflows: [{ asset: 'ETH', max: '1 ETH' }] },
})
symlinkSync(resolve('node_modules'), join(w.dir, 'node_modules'))
let modules = 0

function useModule(code = ''): void {
  const module = `./signer-${modules++}.mjs`
  writeFileSync(join(w.dir, module), code)
  setConfig(w.dir, 'signer', { module })
}

type Asked = { Message?: string; parameters?: { payload: Hex } }

/** Stands in for a vendor's service, on loopback. */
async function standIn(answer: (body: Asked) => Promise<object>): Promise<string> {
  const server = createServer(async (request, response) =>
    response.end(JSON.stringify(await answer((await json(request)) as Asked))),
  )
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`
}

async function expectToSign(env: Record<string, string>): Promise<void> {
  const send = async (action: object) =>
    (
      await runCli<Decision>(['send', '-', '--json'], {
        dir: w.dir,
        env: { ...w.env, INTERLOCK_WALLET_KEY: undefined, ...env },
        input: JSON.stringify(action),
      })
    ).json
  expect(await send(pay)).toMatchObject({ status: 'executed' })
  const { signature = '0x' } = await send({ message: 'Hello' })
  expect(await verifyMessage({ address: w.wallet.address, message: 'Hello', signature })).toBe(true)
}

it('the manual’s AWS KMS module signs against a stand-in that gives the higher s', LONG, async () => {
  const base64 = (bytes: Uint8Array): string => Buffer.from(bytes).toString('base64')
  const url = await standIn(async ({ Message }) => {
    if (!Message)
      return {
        PublicKey: base64(
          toBytes(`0x3056301006072a8648ce3d020106052b8104000a034200${w.wallet.account.publicKey.slice(2)}`),
        ),
      }
    const { r, s } = await sign({ hash: toHex(Buffer.from(Message, 'base64')), privateKey: w.wallet.key })
    const integer = (value: bigint): number[] => {
      const digits = [...toBytes(value)]
      const bytes = (digits[0] ?? 0) >= 0x80 ? [0, ...digits] : digits
      return [2, bytes.length, ...bytes]
    }
    const both = [...integer(BigInt(r)), ...integer(ORDER - BigInt(s))]
    return { Signature: base64(Uint8Array.from([0x30, both.length, ...both])) }
  })
  useModule(examplesOf('guides/signers', 'js', 'AWS KMS')[0])
  const credentials = {
    AWS_ACCESS_KEY_ID: 'stand-in',
    AWS_SECRET_ACCESS_KEY: 'stand-in',
    AWS_EC2_METADATA_DISABLED: 'true',
  }
  await expectToSign({ ...credentials, AWS_REGION: 'us-east-1', AWS_ENDPOINT_URL: url, KMS_KEY_ID: 'wallet' })
})

it('the manual’s Turnkey module signs against a stand-in', LONG, async () => {
  const url = await standIn(async ({ parameters }) => {
    const { r, s, yParity } = await sign({ hash: parameters?.payload as Hex, privateKey: w.wallet.key })
    const signRawPayloadResult = { r: r.slice(2), s: s.slice(2), v: `0${yParity}` }
    return { activity: { status: 'ACTIVITY_STATUS_COMPLETED', result: { signRawPayloadResult } } }
  })
  const apiKey = createECDH('prime256v1')
  useModule(examplesOf('guides/signers', 'js', 'Turnkey')[0])
  await expectToSign({
    TURNKEY_BASE_URL: url,
    TURNKEY_API_PUBLIC_KEY: apiKey.generateKeys('hex', 'compressed'),
    TURNKEY_API_PRIVATE_KEY: apiKey.getPrivateKey('hex').padStart(64, '0'),
    TURNKEY_ORGANIZATION_ID: 'stand-in',
    TURNKEY_ADDRESS: w.wallet.address,
  })
})

async function sendWith(code: string, action: Action = pay): Promise<Decision> {
  useModule(code)
  const interlock = await createInterlock({ dir: w.dir, env: { ...w.env, KMS_SECRET: 'hunter2-hunter2' } })
  return interlock.send(action).finally(interlock.close)
}

const accountThat = (signs: string, address: string = w.wallet.address): string =>
  `export default ({ env }) => { const sign = () => { ${signs} }; return { address: '${address}', signTransaction: sign, signMessage: sign, signTypedData: sign } }`

it('a signer that fails is a refusal that holds no secret, and one that is wrong is bad input', async () => {
  const nonce = await chain.nonce(w.wallet.address)
  const failed = await sendWith(accountThat("throw new Error('denied for ' + env.KMS_SECRET)"))
  expect(failed).toMatchObject({ code: 'SIGNER_FAILED', retryable: true, transactions: [] })
  expect(failed.reason).toContain('denied for <KMS_SECRET>')
  await expect(sendWith(accountThat('', treasury))).rejects.toThrow('signer.module: gives the account')
  await expect(sendWith('export default 1')).rejects.toThrow('no viem account')
  await expect(sendWith('export default ({ env }) => { throw new Error(env.KMS_SECRET) }')).rejects.toThrow(
    'gave no account: <KMS_SECRET>',
  )
  expect(await chain.nonce(w.wallet.address)).toBe(nonce)
})

it('a signature is handed out as contracts take it, and never one over other bytes', async () => {
  const giving = (signature: Hex) => sendWith(accountThat(`return '${signature}'`), { message: 'Hello' })
  const plain = await w.wallet.account.signMessage({ message: 'Hello' })
  const { r, s, yParity } = parseSignature(plain)
  const high = concat([r, toHex(ORDER - BigInt(s), { size: 32 }), toHex(1 - yParity, { size: 1 })])
  expect((await giving(high)).signature).toBe(plain)
  const other = await giving(await w.wallet.account.signMessage({ message: 'Hello again' }))
  expect([other.code, other.signature]).toEqual(['WRONG_SIGNER', undefined])
})

it(
  'a server and a watcher sign through the module, and no server starts with a broken one',
  LONG,
  async () => {
    const env = {
      ...w.env,
      INTERLOCK_WALLET_KEY: undefined,
      KMS_SECRET: w.wallet.key,
      INTERLOCK_TOKEN: newToken(),
    }
    useModule('export default 1')
    for (const command of [['serve', '--port', '0'], ['mcp']])
      expect(await runCli(command, { dir: w.dir, env })).toMatchObject({
        code: 2,
        stderr: expect.stringContaining('signer.module'),
      })

    useModule(
      "import { privateKeyToAccount } from 'viem/accounts'\nexport default ({ env }) => privateKeyToAccount(env.KMS_SECRET)",
    )
    const workspace = await openWorkspace({ dir: w.dir, env: { ...env, INTERLOCK_GUARDIAN_KEY: undefined } })
    const server = await serve([workspace], { port: 0 })
    onTestFinished(() => server.close().finally(workspace.close))
    const nonce = await chain.nonce(w.wallet.address)
    const request = { id: 1, method: 'eth_sendTransaction', params: [{ to: treasury, value: '0x1' }] }
    await ask(`${server.url}/rpc`, env.INTERLOCK_TOKEN, request)
    // The first tick only starts the anchors' clock.
    const watcher = createWatcher(workspace.gate, { anchorEverySeconds: Number.MIN_VALUE })
    for (const _ of [1, 2]) await watcher.tick()
    // The payment, and the trail's anchor.
    expect(await chain.nonce(w.wallet.address)).toBe(nonce + 2)
  },
)

it('a signer that never answers is a refusal', { ...LONG, timeout: 90_000 }, async () => {
  expect(await sendWith(accountThat('return new Promise(() => {})'))).toMatchObject({
    code: 'SIGNER_TIMEOUT',
    transactions: [],
  })
})
