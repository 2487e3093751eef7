import type { Services } from "../services.ts";

export async function handleInbox(_services: Services, _key: string): Promise<void> {}
