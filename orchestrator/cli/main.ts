#!/usr/bin/env node
import { fail, finish } from './output.ts'
import { runProgram } from './program.ts'

const words = process.argv.slice(2)
const json = words.includes('--json')
const abort = (error: unknown): Promise<never> => finish(fail(error, json))

process.on('uncaughtException', (error) => void abort(error))
await runProgram(words, json).then(finish, abort)
