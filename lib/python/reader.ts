import type { Reader } from "../readers/reader.ts";
import type { PythonModule } from "./syntax.ts";

export const pythonReader: Reader<PythonModule> = {
  name: "python",
  read: async (text) => (await import("./parse.ts")).parsePython(text),
};
