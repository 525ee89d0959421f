// The baseline of `audit verify`: reads, parses and hashes each line of an export or a store, and checks nothing.
import { createHash } from 'node:crypto'
import { createReadStream } from 'node:fs'

const [path] = process.argv.slice(2)
let entries = 0

function take(line) {
  JSON.parse(line)
  createHash('sha256').update(line).digest('hex')
  entries++
}

if (path.endsWith('.db')) {
  const { default: Libsql } = await import('libsql')
  for (const { line } of new Libsql(path).prepare('select line from trail').iterate()) take(line)
} else {
  let open = ''
  for await (const chunk of createReadStream(path, 'utf8')) {
    const lines = (open + chunk).split('\n')
    open = lines.pop()
    for (const line of lines) take(line)
  }
}
console.log(JSON.stringify({ entries }))
