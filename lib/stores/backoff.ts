const ATTEMPTS = 8;

export const sleep = (ms: number): Promise<void> => new Promise((resume) => setTimeout(resume, ms));

/**
 * Yields once for each attempt, and waits between them: about twice as long each time, with jitter so that writers who
 * collided once do not collide again.
 */
export async function* attempts(firstWaitMs = 25): AsyncGenerator<void> {
  yield;
  for (let retry = 0; retry < ATTEMPTS - 1; retry++) {
    await sleep(firstWaitMs * 2 ** retry * (0.5 + Math.random()));
    yield;
  }
}
