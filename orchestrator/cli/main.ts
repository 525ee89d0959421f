#!/usr/bin/env node
import { EXIT } from './command.ts'
import { fail, finish } from './output.ts'
import { runProgram } from './program.ts'

const words = process.argv.slice(2)
const json = words.includes('--json')
const abort = (error: unknown): Promise<never> => finish(fail(error, json))

process.on('uncaughtException', (error) => void abort(error))
// This is the exit code if Node runs out of work before the command has ended.
process.exitCode = EXIT.unexpected
void runProgram(words, json).then(finish, abort)
