// Import this first if the wallet logs while it loads, which is before `serve` can step in.

import { logToStderr } from "./stdout.js";

logToStderr();
