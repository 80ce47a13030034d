//! The running copies of an adapter.

use std::thread;

use parking_lot::{Condvar, Mutex};

use super::client::Wallet;
use super::launcher::AdapterLauncher;
use crate::error::RunError;

pub(crate) struct Pool {
    pub(crate) launcher: AdapterLauncher,
    copies: Mutex<Copies>,
    changed: Condvar,
}

#[derive(Default)]
struct Copies {
    idle: Vec<Wallet>,
    /// How many are starting, or are in a case.
    busy: usize,
    /// Whether only one may run at a time.
    is_single: bool,
}

impl Pool {
    pub(crate) fn new(launcher: AdapterLauncher, is_single: bool) -> Self {
        let copies = Mutex::new(Copies {
            is_single,
            ..Copies::default()
        });
        Self {
            launcher,
            copies,
            changed: Condvar::new(),
        }
    }

    /// Whether only one copy runs at a time, by choice or because a second did not start.
    pub(crate) fn is_single(&self) -> bool {
        self.copies.lock().is_single
    }

    /// An idle copy, or else a new one. With `own_variables` it is always a new one.
    /// Give it to [`Pool::put_back`] or [`Pool::discard`] afterwards.
    pub(crate) fn take(
        &self,
        own_variables: Option<&[(&str, String)]>,
    ) -> Result<Wallet, RunError> {
        loop {
            let mut copies = self.copies.lock();
            self.changed
                .wait_while(&mut copies, |it| it.is_single && it.busy > 0);
            copies.busy += 1;
            if let Some(wallet) = copies.idle.pop_if(|_| own_variables.is_none()) {
                return Ok(wallet);
            }
            let in_the_way = if copies.is_single {
                std::mem::take(&mut copies.idle)
            } else {
                Vec::new()
            };
            let was_alone = copies.is_alone();
            drop(copies);
            close_all(in_the_way);

            let error = match self.launcher.start(own_variables.unwrap_or_default()) {
                Ok(wallet) => return Ok(wallet),
                Err(error) => error,
            };
            let mut copies = self.copies.lock();
            // A desktop wallet holds a lock, and refuses to start beside another copy of itself.
            let may_be_locked =
                matches!(error, RunError::Adapter(_)) && !(was_alone && copies.is_alone());
            copies.is_single |= may_be_locked;
            copies.busy -= 1;
            self.changed.notify_all();
            if !may_be_locked {
                return Err(error);
            }
        }
    }

    /// Keeps a copy for another case, unless it is broken.
    pub(crate) fn put_back(&self, wallet: Wallet) {
        let wallet = Some(wallet).filter(|it| it.broken().is_none());
        let mut copies = self.copies.lock();
        copies.idle.extend(wallet);
        copies.busy -= 1;
        self.changed.notify_all();
    }

    /// Ends a copy that no other case may have.
    pub(crate) fn discard(&self, wallet: Wallet) {
        // One that is not broken gets the time to release its lock.
        close_all(Vec::from_iter(
            Some(wallet).filter(|it| it.broken().is_none()),
        ));
        self.copies.lock().busy -= 1;
        self.changed.notify_all();
    }

    pub(crate) fn close_idle(&self) {
        let idle = std::mem::take(&mut self.copies.lock().idle);
        close_all(idle);
    }
}

impl Copies {
    fn is_alone(&self) -> bool {
        self.busy == 1 && self.idle.is_empty()
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.close_idle();
    }
}

fn close_all(wallets: Vec<Wallet>) {
    thread::scope(|scope| {
        for wallet in wallets {
            scope.spawn(|| wallet.child.close());
        }
    });
}
