import {
  type Abi,
  type Address,
  type ContractFunctionName,
  type ContractFunctionReturnType,
  decodeFunctionResult,
  encodeFunctionData,
  getAddress,
} from 'viem'
import { type Code, Refusal } from '../model/index.ts'
import { readAll } from './bulk-read.ts'
import type { Answer, Query, StateView } from './reader.ts'

/** Room for the caps of 600 tokens, or a page of anchors. */
const MAX_ANSWER_BYTES = 65_536

/** Queries for a bulk read, and what their answers mean. */
export type TypedRead<T> = { queries: Query[]; decode(answers: readonly (Answer | undefined)[]): T }

type Results<All> = { [index in keyof All]: All[index] extends TypedRead<infer T> ? T : never }

type Getter = <const abi extends Abi, name extends ContractFunctionName<abi, 'view'>>(
  target: Address,
  abi: abi,
  functionName: name,
  ...args: unknown[]
) => TypedRead<ContractFunctionReturnType<abi, 'view', name>>

/** Makes reads of contracts' getters, which refuse with this code and hint if there is no usable answer. */
export function getterRefusing(code: Code, hint: string): Getter {
  return (target, abi, functionName, ...args) => {
    const fn = { abi: abi as Abi, functionName: functionName as string }
    return {
      queries: [{ target, data: encodeFunctionData({ ...fn, args }) }],
      decode([answer]) {
        try {
          return decodeFunctionResult({ ...fn, data: answer?.ok ? answer.data : '0x' }) as never
        } catch {
          const reason = `the contract at ${getAddress(target)} does not answer ${functionName}()`
          throw new Refusal(code, reason, { hint })
        }
      },
    }
  }
}

/** Several reads as one. */
export function together<const All extends readonly TypedRead<unknown>[], T>(
  all: All,
  join: (results: Results<All>) => T,
): TypedRead<T> {
  return {
    queries: all.flatMap(({ queries }) => queries),
    decode(answers) {
      const left = [...answers]
      return join(all.map(({ queries, decode }) => decode(left.splice(0, queries.length))) as never)
    },
  }
}

/** Answers some reads in one bulk read. */
export async function readTogether<const All extends readonly TypedRead<unknown>[]>(
  view: StateView,
  ...all: All
): Promise<Results<All>> {
  const { queries, decode } = together(all, (results) => results)
  return decode(await readAll(view, queries, MAX_ANSWER_BYTES))
}
