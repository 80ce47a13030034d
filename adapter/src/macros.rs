//! Declares each request and each operation once, for both ends of the protocol.

/// Structs that an adapter reads and the suite writes. Only the suite calls their `new`.
macro_rules! requests {
    ($(
        $(#[$about:meta])*
        pub struct $name:ident { $($(#[$doc:meta])* pub $field:ident: $type:ty,)* }
    )*) => {$(
        #[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
        $(#[$about])*
        #[non_exhaustive]
        pub struct $name { $($(#[$doc])* pub $field: $type,)* }

        impl $name {
            #[doc(hidden)]
            pub fn new($($field: impl Into<$type>),*) -> Self {
                Self { $($field: $field.into()),* }
            }
        }
    )*};
}

/// Makes three things of each row: a method of `Adapter`, the code that serves it, and the
/// suite's function in `request`. `as` gives the answer's type on the wire, if that differs, and
/// the conversion to it. The brackets list the outcomes that are a success, the usual one first.
macro_rules! operations {
    ($(#[$about:meta])* pub trait Adapter; $(
        $(#[$doc:meta])*
        fn $op:ident($($field:ident: $fields:ty)?) -> $answer:ty $(as $wire:ty = $wrap:expr)?, [$($success:ident),+];
    )*) => {
        $(#[$about])*
        #[allow(unused_variables, reason = "a default method ignores its request")]
        pub trait Adapter {
            /// Names the wallet and its profiles. Always the first request.
            fn hello(&mut self, hello: &Hello) -> Result<Identity, Failure>;
            $(
                $(#[$doc])*
                fn $op(&mut self $(, $field: &$fields)?) -> Result<$answer, Failure> {
                    Err(Failure::unknown_operation(stringify!($op)))
                }
            )*
        }

        fn dispatch(adapter: &mut impl Adapter, line: &serve::Line<'_>) -> serde_json::Result<Vec<u8>> {
            match line.op {
                "hello" => line.reply(&[], line.fields().and_then(|it| adapter.hello(&it))),
                $(stringify!($op) => {
                    let mut call = || adapter.$op($(&line.fields::<$fields>()?)?);
                    line.reply(&[$(wire::Outcome::$success),+], call()$(.map($wrap))?)
                })*
                op => line.reply::<()>(&[], Err(Failure::unknown_operation(op))),
            }
        }

        /// The suite's end of each operation. It may change in any release.
        #[doc(hidden)]
        pub mod request {
            use super::*;
            $(
                pub fn $op($($field: $fields)?) -> wire::Request<first!($($fields,)? (),), first!($($wire,)? $answer,)> {
                    wire::Request::new(stringify!($op), ($($field)?), &[$(wire::Outcome::$success),+])
                }
            )*
        }
    };
}

macro_rules! first {
    ($first:ty, $($rest:ty,)*) => {
        $first
    };
}
