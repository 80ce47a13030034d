//! Wallets that get one thing wrong about an inline reference or the body behind it.

mod envelope;
mod flaw;
mod lax;
mod lists;
mod misreading;
mod place;
mod strict;

use plan_conformance_adapter::{Adapter, Failure, Hello, Identity, Resolve, Resolved};

use flaw::Flaw;

/// Serves the wallet with this flaw, if it is one of this family.
pub(crate) fn serve(name: &str) -> Option<std::io::Result<()>> {
    if let Some(flaw) = lists::flaw(name) {
        return Some(plan_conformance_adapter::serve(lists::Wallet {
            name: name.to_owned(),
            flaw,
            reference: Default::default(),
        }));
    }
    let tables = [
        envelope::too_lax,
        envelope::too_strict,
        lax::unchecked,
        lax::lenient,
        strict::flaw,
        misreading::flaw,
    ];
    // `a+b` is the wallet that accepts what either of them does.
    let flaws = name
        .split('+')
        .map(|name| tables.iter().find_map(|table| table(name)));
    let (name, flaws) = (name.to_owned(), flaws.collect::<Option<_>>()?);
    Some(plan_conformance_adapter::serve(Wallet { name, flaws }))
}

struct Wallet {
    name: String,
    flaws: Vec<Flaw>,
}

impl Adapter for Wallet {
    fn hello(&mut self, _: &Hello) -> Result<Identity, Failure> {
        let version = env!("CARGO_PKG_VERSION");
        Ok(Identity::new(&self.name, version, ["plan"]))
    }

    fn resolve(&mut self, request: &Resolve) -> Result<Resolved, Failure> {
        let answers = self.flaws.iter().map(|it| it.resolve(&request.reference));
        answers
            .reduce(Result::or)
            .expect("a name has at least one part")
    }
}
