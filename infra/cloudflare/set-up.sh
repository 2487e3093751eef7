#!/usr/bin/env bash
# Creates what wrangler.toml names, and has the bucket send its events to the queue. Run it once, after `wrangler login`.
set -euo pipefail
cd "$(dirname "$0")/../.."

notify() {
  npx wrangler r2 bucket notification create headwater --queue headwater-events --event-type object-create "$@"
}

npx wrangler r2 bucket create headwater --no-update-config
npx wrangler d1 create headwater --no-update-config
npx wrangler queues create headwater-events
npx wrangler queues create headwater-dead-letters

notify --prefix sources/
notify --prefix manifests/
notify --prefix jobs/
notify --prefix inbox/ --suffix /_READY
