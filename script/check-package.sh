#!/usr/bin/env bash
# Installs the packed package in an empty folder, as a user would, and uses each thing that it ships.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

npm pack --silent --pack-destination "$folder" >/dev/null
cd "$folder"
echo '{ "private": true, "type": "module" }' >package.json
npm install --silent --no-audit --no-fund ./interlock-gate-*.tgz
if [[ -e node_modules/solc || -e node_modules/@foundry-rs/forge ]]; then
  echo 'The package must not need forge or a compiler.' >&2
  exit 1
fi

for name in viem zod commander @noble/hashes Permit2 Multicall3; do
  if ! grep -A 12 "^===== $name " node_modules/interlock-gate/dist/THIRD-PARTY-NOTICES.txt | grep Copyright >/dev/null; then
    echo "The notices lack the licence of $name, which is bundled." >&2
    exit 1
  fi
done

# The unit and the Dockerfile start this command, whose chunk the demo may not load.
ls node_modules/interlock-gate/service/{interlock.service,Dockerfile} >/dev/null
{ node_modules/.bin/interlock serve 2>&1 || true; } | grep 'interlock.json' >/dev/null

# An MCP host starts the bin from a folder of its own.
(cd / && "$folder/node_modules/.bin/interlock" --version)
PATH="$PWD/node_modules/.bin:$PATH" interlock demo | tail -n 4

cat >user.ts <<'END'
import { createInterlock, type Decision, freezeSwitchAbi, type WritePolicy } from 'interlock-gate'

const hook: WritePolicy = { beforeWrite: async () => ({ decision: 'allow', code: 'OK' }) }
const interlock = await createInterlock({ writePolicies: { hook } })
export const decision: Decision = await interlock.send({ to: 'self', value: '1 wei' })
export const name: string = freezeSwitchAbi[0].type
// @ts-expect-error The gate sets gas.
await interlock.send({ to: 'self', gas: 1 })
END
"$root/node_modules/.bin/tsc" --noEmit --strict --skipLibCheck --module nodenext --target es2023 user.ts

node --input-type=module <<'END'
import { rejects } from 'node:assert'
import { accessSync } from 'node:fs'
import { createInterlock, InputError } from 'interlock-gate'

await rejects(createInterlock(), InputError)
const schemas = ['interlock', 'policy', 'invariants', 'action', 'decision'].map((name) => `schemas/${name}.schema.json`)
for (const file of [...schemas, 'contracts/FreezeSwitch.sol']) accessSync(new URL(import.meta.resolve(`interlock-gate/${file}`)))
END

# The changelog's step for programs that import from 'interlock'.
npm uninstall --silent --no-audit --no-fund interlock-gate
npm install --silent --no-audit --no-fund "interlock@file:$(echo "$folder"/interlock-gate-*.tgz)"
node --input-type=module --eval "import { createInterlock } from 'interlock'"
node_modules/.bin/interlock --version
echo 'The packed package works.'
