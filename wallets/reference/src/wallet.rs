//! Joins the stages, and keeps what waits between an agent's and the owner's requests.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use alloy_primitives::B256;
use plan_conformance_contract::Plan;

use crate::abi::CallResult;
use crate::fetch::Route;
use crate::{
    Account, Call, Effect, Error, Fault, Policy, Resolver, SignedTransaction, SimulationFailure,
};

pub(crate) const MAX_WAITING: usize = 1024;
const HANDLE_LIFE: Duration = Duration::from_secs(120);

/// A wallet with one account at a time.
#[derive(Debug)]
pub struct Wallet {
    resolver: Resolver,
    session: Option<Session>,
    /// Outlives a session, so that an old id never names a new plan.
    ids_given: u64,
}

/// How a simulation ended.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Simulation {
    /// What [`Wallet::send`] takes. It points to the plan, and authorizes nothing.
    pub handle: String,
    /// Why the simulation failed, if it did.
    pub failure: Option<SimulationFailure>,
}

/// What became of a plan that the wallet did not refuse to send.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Sent {
    /// The node has the transaction with this hash.
    Broadcast(B256),
    /// The plan waits for the owner.
    Queued {
        /// What [`Wallet::approve`] and [`Wallet::reject`] take.
        review: String,
        /// What the owner is shown.
        plan: Plan,
    },
}

#[derive(Debug)]
struct Session {
    account: Account,
    policy: Policy,
    handles: HashMap<String, (Instant, Plan)>,
    reviews: Vec<Review>,
    /// The transaction of a send that ended in [`Error::MaybeSent`].
    unsettled: Option<SignedTransaction>,
}

#[derive(Debug)]
struct Review {
    id: String,
    calls: Vec<Call>,
    /// Whether the plan reverted when it was queued, so that an approval accepts that too.
    reverted: bool,
}

impl Wallet {
    /// A wallet that reaches producers by `route`, and has no account yet.
    pub fn new(route: Route) -> Result<Self, Error> {
        Ok(Self {
            resolver: Resolver::new(route)?,
            session: None,
            ids_given: 0,
        })
    }

    /// Resolves references, which takes no account.
    pub fn resolver(&self) -> &Resolver {
        &self.resolver
    }

    /// The same, to change its settings.
    pub fn resolver_mut(&mut self) -> &mut Resolver {
        &mut self.resolver
    }

    /// Starts to use an account under a policy, and forgets every handle and review.
    pub fn connect(&mut self, account: Account, policy: Policy) {
        self.session = Some(Session {
            account,
            policy,
            handles: HashMap::new(),
            reviews: Vec::new(),
            unsettled: None,
        });
    }

    /// Replaces the policy, also for the plans that are already simulated or queued.
    pub fn set_policy(&mut self, policy: Policy) -> Result<(), Error> {
        self.session()?.policy = policy;
        Ok(())
    }

    /// Resolves a plan for this account and simulates it.
    pub fn simulate(&mut self, reference: &str) -> Result<Simulation, Error> {
        let plan = self.resolver.plan(reference)?;
        let handle = self.next_id("handle");
        let Session {
            account, handles, ..
        } = self.session()?;
        account.bind(&plan)?;
        handles.retain(|_, (given, _)| given.elapsed() < HANDLE_LIFE);
        if handles.len() >= MAX_WAITING {
            return Err(Error::TooManyWaiting);
        }
        let fault = account.simulate(&Call::all(&plan)).err();
        let failure = fault.map(|fault| SimulationFailure::explain(&plan, &fault));
        handles.insert(handle.clone(), (Instant::now(), plan));
        Ok(Simulation { handle, failure })
    }

    /// Spends a handle: judges and simulates its plan afresh, and sends, queues or refuses it.
    ///
    /// A plan that reverts is queued, and one that cannot be simulated at all is refused.
    pub fn send(&mut self, handle: &str) -> Result<Sent, Error> {
        let (_, plan) = (self.session()?.handles.remove(handle))
            .filter(|(given, _)| given.elapsed() < HANDLE_LIFE)
            .ok_or(Error::UnknownHandle)?;
        self.send_plan(plan)
    }

    /// Resolves a plan for this account, and goes on as [`Wallet::send`] does.
    pub fn send_reference(&mut self, reference: &str) -> Result<Sent, Error> {
        let plan = self.resolver.plan(reference)?;
        self.session()?.account.bind(&plan)?;
        self.send_plan(plan)
    }

    /// Offers the same bytes again, after a send that ended in [`Error::MaybeSent`].
    pub fn resend(&mut self, hash: B256) -> Result<B256, Error> {
        let session = self.session()?;
        let transaction = session.unsettled.take_if(|it| it.hash() == hash);
        session.broadcast(transaction.ok_or(Error::UnknownTransaction)?)
    }

    /// Gives such a transaction up, if the node does not have it. The next send takes its nonce.
    pub fn discard(&mut self, hash: B256) -> Result<(), Error> {
        let session = self.session()?;
        if session
            .unsettled
            .as_ref()
            .is_none_or(|it| it.hash() != hash)
        {
            return Err(Error::UnknownTransaction);
        }
        let is_at_node = session.account.is_at_node(hash)?;
        session.unsettled = None;
        if is_at_node {
            Err(Error::AtNode(hash))
        } else {
            Ok(())
        }
    }

    fn send_plan(&mut self, plan: Plan) -> Result<Sent, Error> {
        let id = self.next_id("review");
        let session = self.session()?;
        let calls = Call::all(&plan);
        let effect = session.judge(&calls)?;
        let reverted = match session.account.simulate(&calls) {
            Ok(gas) if effect == Effect::Allow => {
                return session.submit(&calls, Some(gas)).map(Sent::Broadcast);
            }
            Ok(_) => false,
            Err(Fault::Reverted(_)) => true,
            Err(fault) => return Err(fault.into()),
        };
        if session.reviews.len() >= MAX_WAITING {
            return Err(Error::TooManyWaiting);
        }
        session.reviews.push(Review {
            id: id.clone(),
            calls,
            reverted,
        });
        Ok(Sent::Queued { review: id, plan })
    }

    /// The ids of the reviews that wait for the owner, oldest first.
    pub fn pending_reviews(&self) -> impl Iterator<Item = &str> {
        let reviews = self.session.iter().flat_map(|session| &session.reviews);
        reviews.map(|review| review.id.as_str())
    }

    /// Approves and sends a queued plan, unless it has since been denied or begun to fail.
    pub fn approve(&mut self, review: &str) -> Result<B256, Error> {
        let session = self.session()?;
        let Review {
            calls, reverted, ..
        } = session.take_review(review)?;
        session.judge(&calls)?;
        let gas = match session.account.simulate(&calls) {
            Ok(gas) => Some(gas),
            Err(Fault::Reverted(_)) if reverted => None,
            Err(fault) => return Err(fault.into()),
        };
        session.submit(&calls, gas)
    }

    /// Drops a queued plan.
    pub fn reject(&mut self, review: &str) -> Result<(), Error> {
        self.session()?.take_review(review).map(drop)
    }

    /// Resolves a read bundle for this chain and makes its calls.
    pub fn read(&self, reference: &str) -> Result<Vec<CallResult>, Error> {
        let session = self.session.as_ref().ok_or(Error::NotConnected)?;
        session.account.read(&self.resolver.read_bundle(reference)?)
    }

    fn session(&mut self) -> Result<&mut Session, Error> {
        self.session.as_mut().ok_or(Error::NotConnected)
    }

    fn next_id(&mut self, kind: &str) -> String {
        self.ids_given += 1;
        format!("{kind}-{}", self.ids_given)
    }
}

impl Session {
    /// Fails on a denial, which neither a review nor an approval can lift.
    fn judge(&self, calls: &[Call]) -> Result<Effect, Error> {
        match self.policy.judge(self.account.chain_id(), calls) {
            Effect::Deny => Err(Error::Denied),
            effect => Ok(effect),
        }
    }

    fn submit(&mut self, calls: &[Call], gas_used: Option<u64>) -> Result<B256, Error> {
        if let Some(earlier) = &self.unsettled {
            return Err(Error::Unsettled(earlier.hash()));
        }
        let transaction = self.account.prepare_and_check(calls, gas_used)?;
        self.broadcast(self.account.sign(&transaction))
    }

    fn broadcast(&mut self, transaction: SignedTransaction) -> Result<B256, Error> {
        let outcome = self.account.broadcast(&transaction);
        if let Err(Error::MaybeSent(..)) = outcome {
            self.unsettled = Some(transaction);
        }
        outcome
    }

    fn take_review(&mut self, id: &str) -> Result<Review, Error> {
        let position = self.reviews.iter().position(|review| review.id == id);
        Ok(self.reviews.remove(position.ok_or(Error::UnknownReview)?))
    }
}
