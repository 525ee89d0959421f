import { expect, it } from 'vitest'
import { createScrubber, shownOrigin } from '../../../orchestrator/chain/index.ts'

const KEY = '9f8e7d6c5b4a39281706f5e4d3c2b1a0'

it("hides a key that is part of a node's host name, and leaves an ordinary name whole", () => {
  const url = new URL(`https://${KEY}.base.node.example:8443/rpc`)
  expect(shownOrigin(url)).toBe('https://hidden.base.node.example:8443')
  expect(createScrubber([url])(`getaddrinfo ENOTFOUND ${url.hostname}`)).not.toContain(KEY)
  expect(shownOrigin(new URL('https://base-sepolia.node.example/v2/x'))).toBe(
    'https://base-sepolia.node.example',
  )
})
