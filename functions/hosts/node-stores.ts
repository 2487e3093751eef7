import { join } from "node:path";
import { folderObjectStore, folderRecordStore } from "../../lib/stores/folder.ts";
import type { Services } from "../services.ts";
import type { Variables } from "../settings.ts";

/** The stores for `serve` and `gc`. */
export async function openStores(
  _variables: Variables,
  stateFolder: string,
): Promise<Pick<Services, "objects" | "records">> {
  return {
    objects: folderObjectStore(join(stateFolder, "objects")),
    records: folderRecordStore(join(stateFolder, "records")),
  };
}
