//! Wallets with one flaw each, which prove that the cases catch it.
