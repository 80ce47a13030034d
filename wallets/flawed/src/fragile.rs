//! The reference wallet, with a further step that a rare input breaks: a second parser of some
//! text, or something that it keeps between requests.
//!
//! Their stacks really overflow, and they really take the memory, up to a bound.

use std::hint::black_box;
use std::{env, fs, thread};

use clap::ValueEnum;
use plan_conformance_adapter::{
    Adapter, CallResult, Connect, Failure, Hello, Identity, Read, Resolve, Resolved,
};
use plan_conformance_contract::{ArtifactType, Reference, Source};
use plan_conformance_reference_wallet::ReferenceAdapter;

const MOST_BYTES: usize = 600 << 20;
/// Each guard lets this many levels through.
const MAX_DEPTH: usize = 128;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Flaw {
    /// It limits parentheses and each run of brackets, and not their product.
    ParsesTypesByRecursion,
    DecodesTypesByRecursion,
    /// It limits the depth of each JSON text, also of one in a string, and not their sum.
    ParsesJsonInStrings,
    ExpandsExponents,
    ReservesClaimedLengths,
    /// After a token list, it takes the next plan for one too.
    KeepsTheLastType,
    /// The first copy that makes the file `$HANGS_ONCE` hangs, as on a busy machine.
    HangsOnce,
    HangsOnExponents,
}

pub(crate) fn serve(name: &str) -> Option<std::io::Result<()>> {
    let flaw = Flaw::from_str(name, false).ok()?;
    let wallet = Wallet {
        flaw,
        reference: ReferenceAdapter::default(),
        has_read_a_list: false,
    };
    Some(plan_conformance_adapter::serve(wallet))
}

struct Wallet {
    flaw: Flaw,
    reference: ReferenceAdapter,
    has_read_a_list: bool,
}

impl Adapter for Wallet {
    fn hello(&mut self, hello: &Hello) -> Result<Identity, Failure> {
        let version = self.reference.hello(hello)?.version;
        Ok(Identity::new(
            "fragile",
            version,
            ["plan", "reads", "tokens"],
        ))
    }

    fn resolve(&mut self, request: &Resolve) -> Result<Resolved, Failure> {
        let body = body(&request.reference, &request.artifact_type);
        let is_first =
            || env::var_os("HANGS_ONCE").is_some_and(|it| fs::File::create_new(it).is_ok());
        match self.flaw {
            Flaw::ParsesTypesByRecursion => descend(type_depth(&body)),
            Flaw::ParsesJsonInStrings => descend(text_depth(&body)),
            Flaw::ExpandsExponents if body.contains("e999999999") => take_memory(),
            Flaw::HangsOnExponents if body.contains("e999999999") => thread::park(),
            Flaw::HangsOnce if is_first() => thread::park(),
            _ => {}
        }
        let resolved = self.reference.resolve(request)?;
        if self.flaw == Flaw::KeepsTheLastType && request.artifact_type != "read_calls" {
            let is_list = request.artifact_type == "token_list";
            if std::mem::replace(&mut self.has_read_a_list, is_list) && !is_list {
                return Err(Failure::refused("this is not a token list"));
            }
        }
        Ok(resolved)
    }

    fn connect(&mut self, request: &Connect) -> Result<(), Failure> {
        self.reference.connect(request)
    }

    fn read(&mut self, request: &Read) -> Result<Vec<CallResult>, Failure> {
        let body = body(&request.reference, "read_calls");
        // The offset of a first parameter, and then a length of 2^32 - 1.
        let claim = format!("{:064x}{:064x}", 32, u32::MAX);
        match self.flaw {
            Flaw::DecodesTypesByRecursion => descend(type_depth(&body)),
            Flaw::ReservesClaimedLengths if body.contains(&claim) && body.contains("[]\"") => {
                take_memory()
            }
            _ => {}
        }
        self.reference.read(request)
    }
}

fn body(reference: &str, artifact_type: &str) -> String {
    let reference =
        ArtifactType::from_name(artifact_type).and_then(|it| Reference::parse(reference, it).ok());
    match reference.as_ref().map(Reference::source) {
        Some(Source::Inline(body)) if body.len() < 2 << 20 => String::from_utf8_lossy(body).into(),
        _ => String::new(),
    }
}

/// How deep the deepest type is that passes both guards.
fn type_depth(body: &str) -> usize {
    let is_let_through = |text: &&str| {
        text.matches('(').count() <= MAX_DEPTH
            && text
                .split(')')
                .all(|it| it.matches('[').count() <= MAX_DEPTH)
    };
    let types = body
        .split('"')
        .filter(|it| it.starts_with('('))
        .filter(is_let_through);
    types
        .map(|it| it.matches(['(', '[']).count())
        .max()
        .unwrap_or(0)
}

/// The same for JSON in strings, where each level's brackets pass the guard.
fn text_depth(body: &str) -> usize {
    let runs = |text: &str| Vec::from_iter(text.split(|it| it != '[').map(str::len));
    let texts = body.split('"').filter(|it| it.starts_with('[')).map(runs);
    let let_through = texts.filter(|runs| runs.iter().all(|&it| it <= MAX_DEPTH));
    let_through.map(|runs| runs.iter().sum()).max().unwrap_or(0)
}

/// Recurses on a thread of the usual size, with the frames of a parser.
fn descend(levels: usize) {
    fn level(left: usize) -> u8 {
        let frame = black_box([0; 1024]);
        if left == 0 {
            0
        } else {
            level(left - 1) | black_box(&frame)[0]
        }
    }
    if levels > MAX_DEPTH {
        thread::spawn(move || level(levels)).join().ok();
    }
}

fn take_memory() {
    black_box(vec![1_u8; MOST_BYTES]);
}
