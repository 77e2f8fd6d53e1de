// NODE_OPTIONS takes no --liftoff-only, but it can load this.
import { setFlagsFromString } from 'node:v8';

setFlagsFromString('--no-wasm-tier-up --no-wasm-dynamic-tiering');
