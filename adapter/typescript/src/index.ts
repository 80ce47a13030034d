export type { Adapter, Awaitable } from "./adapter.js";
export { callsAdapter } from "./calls.js";
export type { CallsConnection, CallsFeature, CallsOptions, CallsWallet } from "./calls.js";
export type * from "./messages.js";
export { providerAdapter } from "./provider.js";
export type { Provider } from "./provider.js";
export { Refusal } from "./refusal.js";
export { serve, type ServeOptions } from "./serve.js";
