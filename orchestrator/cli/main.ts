#!/usr/bin/env node
import { EXIT } from './command.ts'
import { fail, finish } from './output.ts'
import { runProgram } from './program.ts'

const words = process.argv.slice(2)
const json = words.includes('--json')
const abort = (error: unknown): Promise<never> => finish(fail(error, json))

process.on('uncaughtException', (error) => void abort(error))
// It stands if the event loop runs dry before the command has ended.
process.exitCode = EXIT.unexpected
void runProgram(words, json).then(finish, abort)
