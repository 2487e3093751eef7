import { setFlagsFromString } from "node:v8";
import { Command, CommanderError } from "commander";
import { HeadwaterError, messageOf } from "../lib/model/errors.ts";
import { PACKAGE_VERSION } from "../lib/versions.generated.ts";

/** Only the command that is run is loaded, to keep start-up short. */
const COMMANDS = new Map<string, () => Promise<{ register(program: Command): void }>>([
  ["lineage", () => import("./commands/lineage.ts")],
  ["dag", () => import("./commands/dag.ts")],
  ["gaps", () => import("./commands/gaps.ts")],
  ["impact", () => import("./commands/impact.ts")],
  ["tags", () => import("./commands/tags.ts")],
  ["unused", () => import("./commands/unused.ts")],
  ["search", () => import("./commands/search.ts")],
  ["export", () => import("./commands/export.ts")],
  ["import", () => import("./commands/import.ts")],
  ["drift", () => import("./commands/drift.ts")],
  ["run", () => import("./commands/run.ts")],
  ["resolve", () => import("./commands/resolve.ts")],
  ["validate", () => import("./commands/validate.ts")],
  ["generate", () => import("./commands/generate.ts")],
  ["docs-version", () => import("./commands/docs-version.ts")],
  ["serve", () => import("./commands/serve.ts")],
  ["mcp", () => import("./commands/mcp.ts")],
  ["push", () => import("./commands/push.ts")],
  ["token", () => import("./commands/token.ts")],
  ["gc", () => import("./commands/gc.ts")],
]);

// A reader such as `head` may stop early. The command goes on, so that its exit code still tells what it found.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code === "EPIPE") return;
  process.stderr.write(`headwater: cannot write the result: ${error.message}\n`);
  process.exit(2);
});
// There is nowhere left to report this, and a lost log must not stop a server.
process.stderr.on("error", () => {});

export async function run(argv: readonly string[]): Promise<void> {
  try {
    const program = new Command("headwater")
      .description("Table and column lineage for a repository of data code")
      .version(PACKAGE_VERSION)
      .exitOverride();
    const named = COMMANDS.get(argv[2] ?? "");
    for (const load of named ? [named] : COMMANDS.values()) (await load()).register(program);
    // A command ends before V8's inlining has paid for the time that it takes to compile. A server does not.
    if (argv[2] !== "serve" && argv[2] !== "mcp") setFlagsFromString("--no-turbo-inlining");
    await program.parseAsync(argv);
  } catch (error) {
    if (!(error instanceof CommanderError)) {
      const isOurFault = !(error instanceof HeadwaterError) && !(error instanceof Error && "syscall" in error);
      process.stderr.write(`headwater: ${isOurFault ? "internal error: " : ""}${messageOf(error)}\n`);
      if (process.env.HEADWATER_DEBUG) console.error(error);
    }
    process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 2;
  }
}
