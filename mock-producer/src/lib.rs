//! A small internet for wallets under test: wiremock behind TLS, DNS and a gateway.
