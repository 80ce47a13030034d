// For the npm launcher and the templates of `init`, which are in cli/. Their types need the built
// packages, so scripts/packaging/test checks those.

import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

export default defineConfig(js.configs.recommended, typescript.configs.strict);
