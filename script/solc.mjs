#!/usr/bin/env node
// Presents the compiler pinned in package.json to forge as a solc executable, so forge downloads nothing.
import { text } from 'node:stream/consumers'
import manifest from 'solc/package.json' with { type: 'json' }

if (process.argv.includes('--version')) {
  // forge asks on every run, and loading the compiler to answer would take a second.
  console.log(`solc, the solidity compiler commandline interface\nVersion: ${manifest.version}`)
} else {
  const { default: solc } = await import('solc')
  process.stdout.write(solc.compile(await text(process.stdin)))
}
