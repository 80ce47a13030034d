//! Pure parsers and validators for artifact references and execution plans.
