// The rules that need no types, for an adapter whose packages are not installed.

import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";
import typed from "./eslint.config.js";

export default defineConfig(typed, typescript.configs.disableTypeChecked);
