//! Shrinks a scenario by taking parts away.

use std::time::Instant;

use super::{Scenario, Step};

impl Scenario {
    /// The smallest part of it that `still_fails`, of those that are found before `deadline`.
    #[must_use]
    pub fn shrink(mut self, deadline: Instant, mut still_fails: impl FnMut(&Self) -> bool) -> Self {
        let mut position = 0;
        let mut has_shrunk = false;
        while Instant::now() < deadline {
            match self.smaller().into_iter().nth(position) {
                Some(candidate) if still_fails(&candidate) => {
                    (self, has_shrunk) = (candidate, true)
                }
                Some(_) => position += 1,
                None if std::mem::take(&mut has_shrunk) => position = 0,
                None => break,
            }
        }
        self
    }

    /// Each scenario that has one part less, the boldest cuts first.
    fn smaller(&self) -> Vec<Self> {
        let mut all = Vec::new();
        let mut add = |edit: &dyn Fn(&mut Self)| {
            let mut candidate = self.clone();
            edit(&mut candidate);
            candidate.drop_orphans();
            // A case must have a body, and in `calls` a request.
            let is_needed = |it: &Step| match self.profile {
                "calls" => matches!(it, Step::Ask { .. }),
                _ => matches!(it, Step::Offer { .. }),
            };
            if candidate.steps.iter().any(is_needed) {
                all.push(candidate);
            }
        };
        let count = self.steps.len();
        for width in [8, 3, 1].into_iter().filter(|&it| it < count) {
            for end in (width..=count).rev().step_by(width) {
                add(&|it| drop(it.steps.drain(end - width..end)));
            }
        }
        for (at, step) in self.steps.iter().enumerate() {
            match step {
                Step::Policy(rules) => (0..rules.len()).for_each(|rule| {
                    let mut fewer = rules.clone();
                    fewer.remove(rule);
                    add(&|it| it.steps[at] = Step::Policy(fewer.clone()));
                }),
                &Step::Offer { plan, .. } if self.plans[plan].calls.len() > 1 => {
                    for call in 0..self.plans[plan].calls.len() {
                        add(&|it| drop(it.plans[plan].calls.remove(call)));
                    }
                }
                _ => {}
            }
        }
        if self.is_atomic {
            add(&|it| it.is_atomic = false);
        }
        if self.key.is_some() {
            add(&|it| it.key = None);
        }
        all
    }
}
