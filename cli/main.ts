#!/usr/bin/env node
import { PRECOMPILED_COMMANDS, precompiledProgram } from "./precompiled.ts";

const precompiled = PRECOMPILED_COMMANDS.includes(process.argv[2] ?? "") && precompiledProgram(import.meta.url);
const { run } = precompiled || (await import("./program.ts"));
await run(process.argv);
