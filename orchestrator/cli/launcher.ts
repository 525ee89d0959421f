#!/usr/bin/env node
import type { Script } from 'node:vm'

// The bin. It runs the bundle beside it, and keeps what V8 compiled for a command's next run, which Node 20
// has no switch for. The cache lies with the bundle, so only those who could change the code can change it.

// An `import` of these would also load every part of them that Node otherwise puts off.
const fs = process.getBuiltinModule('node:fs')
const v8 = process.getBuiltinModule('node:v8')
const vm = process.getBuiltinModule('node:vm')
const nodeRequire = process.getBuiltinModule('node:module').createRequire(import.meta.url)

type Cache = Map<string, { source: string; code: Buffer }>

const folder = `${import.meta.dirname}/cli`
const command = /^[a-z]+$/.exec(process.argv[2] ?? '')?.[0] ?? 'other'
const cacheFile = `${folder}/${command}-${process.arch}.cache`
const cache = readCache()
const modules = new Map<string, { exports: unknown }>()
const compiled: { id: string; source: string; script: Script }[] = []

function readCache(): Cache {
  try {
    return new Map(v8.deserialize(fs.readFileSync(cacheFile)))
  } catch {
    return new Map()
  }
}

function saveCache(): void {
  const draft = `${cacheFile}.${process.pid}`
  try {
    for (const { id, source, script } of compiled) cache.set(id, { source, code: script.createCachedData() })
    fs.writeFileSync(draft, v8.serialize(cache), { mode: 0o644, flush: true })
    fs.renameSync(draft, cacheFile)
  } catch {
    // A read-only or full disk only makes the next start slower.
    if (fs.existsSync(draft)) fs.rmSync(draft)
  }
}

function load(id: string): unknown {
  if (!id.startsWith('./')) return nodeRequire(id)
  const known = modules.get(id)
  if (known) return known.exports
  const module = { exports: {} }
  modules.set(id, module)
  const filename = `${folder}${id.slice(1)}`
  const source = fs.readFileSync(filename, 'utf8')
  // V8 itself compares only the lengths of the sources.
  const cachedData = cache.get(id)?.source === source ? cache.get(id)?.code : undefined
  const wrapped = `(function (exports, require, module, __filename, importModule) {${source}\n})`
  const script = new vm.Script(wrapped, { filename, cachedData })
  if (!cachedData || script.cachedDataRejected) compiled.push({ id, source, script })
  script.runInThisContext()(module.exports, load, module, filename, (url: string) => import(url))
  return module.exports
}

process.once('exit', (code) => code === 0 && compiled.length > 0 && saveCache())
load('./main.cjs')
