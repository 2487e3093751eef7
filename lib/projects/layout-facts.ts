import { type Ask, ruleTopic, topic } from "../engine/topic.ts";
import { derived } from "../model/derived.ts";
import type { Options } from "../model/options.ts";
import type { Environment } from "./format.ts";
import { Layout, type MarkedFolder } from "./layout.ts";

/** The inputs of a build. Under the empty name: its options, and then the path of each marker. */
export const ROOTS = ruleTopic<Options | string>(10, "roots");
/** By path: the file's reader and content, as an id that the host's sources understand. */
export const FILES = ruleTopic<string>(12, "files");

/** By folder, for each project that counts. */
export const PROJECT_FOLDERS = ruleTopic<true>(11, "project");
/** Under the empty name, without the environment. */
export const LAYOUT = topic<{ folders: MarkedFolder[]; given: Options; owners?: string }>("layout");
/** By folder. */
export const ENVIRONMENTS = topic<Environment>("environments");

const NO_LAYOUT = { folders: [], given: {} };
export const layoutFrom = derived(
  ({ folders, given, owners }: NonNullable<(typeof LAYOUT)["value"]>) => new Layout(folders, given, owners),
);

export const layoutOf = (ask: Ask): Layout => layoutFrom(ask.first(LAYOUT, "") ?? NO_LAYOUT);
