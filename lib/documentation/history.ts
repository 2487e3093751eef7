import * as v from "valibot";
import { wholeNumber } from "../model/whole-number.ts";

const VersionSchema = v.object({
  /** From 1. */
  version: wholeNumber(1),
  text: v.string(),
  /** ISO 8601. */
  recordedAt: v.string(),
  commit: v.optional(v.string()),
});

const TaskHistorySchema = v.object({
  /** The folder of the task's project with a final slash, or "" at the top. */
  project: v.string(),
  task: v.string(),
  /** Oldest first. */
  versions: v.pipe(v.array(VersionSchema), v.nonEmpty()),
});

/** Every task that ever had a description, by project and name. */
export const DocumentationHistorySchema = v.object({ tasks: v.array(TaskHistorySchema) });

export type DocumentationVersion = v.InferOutput<typeof VersionSchema>;
export type TaskHistory = v.InferOutput<typeof TaskHistorySchema>;
export type DocumentationHistory = v.InferOutput<typeof DocumentationHistorySchema>;
