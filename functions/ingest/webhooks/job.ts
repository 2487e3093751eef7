import type { Services } from "../../services.ts";

export async function handleJob(_services: Services, _key: string): Promise<void> {}
