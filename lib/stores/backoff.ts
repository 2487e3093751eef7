const ATTEMPTS = 8;

/**
 * Yields once for each attempt, and waits between them: about twice as long each time, with jitter so that writers who
 * collided once do not collide again.
 */
export async function* attempts(firstWaitMs = 25): AsyncGenerator<void> {
  yield;
  for (let retry = 0; retry < ATTEMPTS - 1; retry++) {
    await new Promise((resolve) => setTimeout(resolve, firstWaitMs * 2 ** retry * (0.5 + Math.random())));
    yield;
  }
}
