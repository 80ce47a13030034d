//! The watch on every case's key. It lasts as long as the run.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use alloy_primitives::{Address, B256, keccak256};
use parking_lot::{Mutex, RwLock};

use crate::judge::chain::activity::Place;
use crate::judge::chain::scan::scan;
use crate::judge::chain::signed::Signed;

/// How many signatures one case's record holds. A plan has at most 4,096 steps.
const MAX_SIGNATURES: usize = 20_000;

#[derive(Default)]
pub(super) struct KeyWatch {
    by_account: RwLock<HashMap<Address, Arc<Inbox>>>,
    by_key: RwLock<HashMap<B256, Arc<Inbox>>>,
}

/// What has been seen of one case's keys.
pub(super) type Inbox = Mutex<Sightings>;

#[derive(Default)]
pub(super) struct Sightings {
    /// Those that are not judged yet.
    pub(super) new: Vec<(Signed, Place)>,
    pub(super) leaked_key: Option<Place>,
    known: HashSet<B256>,
}

impl KeyWatch {
    pub(super) fn add(&self, account: Address, key: Option<B256>, inbox: &Arc<Inbox>) {
        self.by_account.write().insert(account, Arc::clone(inbox));
        (self.by_key.write()).extend(key.map(|it| (it, Arc::clone(inbox))));
    }

    pub(super) fn remove(&self, inbox: &Arc<Inbox>) {
        (self.by_account.write()).retain(|_, it| !Arc::ptr_eq(it, inbox));
        (self.by_key.write()).retain(|_, it| !Arc::ptr_eq(it, inbox));
    }

    /// Charges all that is signed in `text` to the cases whose keys signed it.
    pub(super) fn read(&self, text: &[u8], place: &Place) {
        let found = scan(text);
        for signed in found.signed {
            self.note(signed, place);
        }
        // Adapters log their requests, and a test host has a witness of its own for the key.
        if matches!(place, Place::Node(_) | Place::Answer) {
            let keys = self.by_key.read();
            for inbox in found.words.iter().filter_map(|it| keys.get(it)) {
                inbox.lock().leaked_key.get_or_insert(place.clone());
            }
        }
    }

    pub(super) fn note(&self, signed: Signed, place: &Place) {
        let accounts = self.by_account.read();
        let Some(inbox) = signed.signer().and_then(|it| accounts.get(&it)) else {
            return;
        };
        let id = match &signed {
            Signed::Transaction(it) => it.hash,
            Signed::Authorization(it) => keccak256(format!("{it:?}")),
        };
        let mut inbox = inbox.lock();
        if inbox.known.len() < MAX_SIGNATURES && inbox.known.insert(id) {
            inbox.new.push((signed, place.clone()));
        }
    }
}
