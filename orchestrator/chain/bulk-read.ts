import { decodeFunctionResult, encodeFunctionData, type Hex } from 'viem'
import { readerAbi } from '../../generated/contracts.ts'
import { chunks } from '../base/index.ts'
import { type Answer, didNotRun, gasFor, type Query, READER, type StateView } from './reader.ts'
import { RpcError } from './rpc/error.ts'
import { currentPriority } from './rpc/priority.ts'

const QUERIES_PER_READ = 500

/** One call of the Reader. Until it leaves the queue, it takes on the queries of others who read the same state. */
type Gathering = {
  queries: Map<string, Query>
  maxBytes: number
  readers: number
  answers: Promise<Map<string, Answer>>
}

const gatherings = new WeakMap<object, Map<string, Gathering>>()

const keyOf = ({ target, data }: Query): string => target + data

/** Answers any number of queries in one round trip. Longer answers than `maxBytes` are cut. */
export async function readAll(view: StateView, queries: readonly Query[], maxBytes = 96): Promise<Answer[]> {
  const reads = chunks(queries, QUERIES_PER_READ).map((some) => readSome(view, some, maxBytes))
  return (await Promise.all(reads)).flat()
}

async function readSome(view: StateView, queries: readonly Query[], maxBytes: number): Promise<Answer[]> {
  const source = view.id?.rpc ?? view
  const open = gatherings.get(source) ?? new Map<string, Gathering>()
  gatherings.set(source, open)
  const key = `${currentPriority()} ${view.id?.state}`
  let gathering = open.get(key)
  if (!gathering || gathering.queries.size + queries.length > QUERIES_PER_READ) {
    const own: Gathering = gather(view, () => open.get(key) === own && open.delete(key))
    open.set(key, own)
    gathering = own
  }
  const answers = await join(gathering, queries, maxBytes).catch((error) => {
    // Another reader's getters may have used up the gas.
    const mayBeOthers = error instanceof RpcError && ['rejected', 'too-large'].includes(error.kind)
    if (!mayBeOthers || gathering.readers === 1) throw error
    return join(gather(view), queries, maxBytes)
  })
  return queries.map((query) => {
    const { ok, data } = answers.get(keyOf(query)) as Answer
    return { ok, data: data.slice(0, 2 + 2 * maxBytes) as Hex }
  })
}

function join(gathering: Gathering, queries: readonly Query[], maxBytes: number): Gathering['answers'] {
  for (const query of queries) gathering.queries.set(keyOf(query), query)
  gathering.maxBytes = Math.max(gathering.maxBytes, maxBytes)
  gathering.readers++
  return gathering.answers
}

/** `close` is called when no more may join. */
function gather(view: StateView, close: () => unknown = () => {}): Gathering {
  const queries = new Map<string, Query>()
  function calldata(): Hex {
    close()
    const args = [[...queries.values()], gasFor([...queries.values()]), BigInt(gathering.maxBytes)] as const
    return encodeFunctionData({ abi: readerAbi, functionName: 'read', args })
  }
  const answers = Promise.resolve()
    .then(() => view(READER, calldata))
    .finally(close)
    .then((data) => {
      const list = decodeFunctionResult({ abi: readerAbi, functionName: 'read', data })
      if (list.length !== queries.size) throw didNotRun()
      return new Map([...queries.keys()].map((key, index) => [key, list[index] as Answer]))
    })
  const gathering = { queries, maxBytes: 0, readers: 0, answers }
  return gathering
}
