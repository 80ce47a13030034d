//! Puts requests and troubles in a random order, which favours the orders that tell the most.

use fastrand::Rng;
use serde_json::{Value, json};

use super::plan::{Call, Plan, RECORDER};
use super::trouble::{self, Theme};
use super::{Abilities, Scenario, Step, chance, pick, policy};

/// More than a small store of handles holds.
const MANY_HANDLES: usize = 20;

struct Builder<'a> {
    abilities: Abilities,
    rng: &'a mut Rng,
    themes: Vec<Theme>,
    has_policy: bool,
    plans: Vec<Plan>,
    steps: Vec<Step>,
    handles: usize,
    /// The one that was offered last.
    last_plan: usize,
    /// The handles that were sent, which may now be spent, queued or unsettled.
    sent: Vec<usize>,
}

pub(super) fn build(abilities: Abilities, rng: &mut Rng) -> Scenario {
    let themes = trouble::themes(rng);
    let mut plans = vec![Plan::draw(&themes, rng)];
    for _ in 0..rng.u8(..4) {
        let original = pick(rng, &plans);
        plans.push(if chance(rng, 75) {
            original.near_copy(rng)
        } else {
            Plan::draw(&themes, rng)
        });
    }
    let key =
        chance(rng, 4).then(|| pick(rng, &["short-r", "short-s", "short-key", "short-address"]));
    let (length, has_policy) = (
        rng.usize(3..10),
        abilities.policy
            && chance(
                rng,
                if matches!(themes[..], [Theme::None | Theme::Account]) {
                    85
                } else {
                    35
                },
            ),
    );
    // An owner who reviews everything takes the place of a policy.
    let has_policy = abilities.calls.map_or(has_policy, |it| it.owner);
    let mut builder = Builder {
        abilities,
        rng,
        themes,
        has_policy,
        plans,
        steps: Vec::new(),
        handles: 0,
        last_plan: 0,
        sent: Vec::new(),
    };
    builder.begin();
    while builder.steps.len() < length {
        builder.go_on();
    }
    builder.end();
    let profile = if abilities.policy {
        "policy"
    } else {
        "execute"
    };
    let mut scenario = Scenario {
        profile,
        salt: builder.rng.u64(..),
        key,
        is_atomic: abilities
            .calls
            .is_some_and(|it| it.atomic && builder.rng.bool()),
        plans: builder.plans,
        steps: builder.steps,
    };
    abilities
        .calls
        .into_iter()
        .for_each(|it| scenario.fit_to(it));
    scenario.drop_orphans();
    scenario
}

impl Builder<'_> {
    fn begin(&mut self) {
        if self.themes == [Theme::Account] && self.chance(60) {
            // The account needs the wallet's delegate first.
            self.send_plain_plan(2);
        }
        if self.has_policy {
            self.change_policy();
        }
        if self.themes.contains(&Theme::Reorganization) {
            self.steps
                .extend([json!("checkpoint"), json!({ "mine": 1 })].map(Step::Other));
        } else if self.chance(50) {
            self.add_trouble();
        } else if self.chance(2) {
            (0..MANY_HANDLES).for_each(|_| _ = self.offer("simulate"));
            self.order();
        }
    }

    fn go_on(&mut self) {
        match self.rng.u8(..20) {
            0..7 => self.order(),
            7..10 => self.order_two(),
            10 | 11 => _ = self.offer("simulate"),
            12 | 13 if self.handles > 0 => {
                let handle = self.rng.usize(..self.handles);
                self.send(handle);
            }
            14..17 if !self.sent.is_empty() => {
                let handle = pick(self.rng, &self.sent);
                self.follow_up(handle);
            }
            17 if !self.sent.is_empty() => self.steps.push(Step::Other(json!("recover"))),
            _ => self.add_event(),
        }
    }

    /// A healthy node and a plain plan, which even a wallet that refuses all else must send.
    fn end(&mut self) {
        self.steps.push(Step::Other(json!("recover")));
        if self.has_policy {
            self.steps.push(Step::Policy(vec![policy::allow_all()]));
        }
        let steps = self.rng.u64(1..3);
        self.send_plain_plan(steps);
    }

    fn send_plain_plan(&mut self, steps: u64) {
        let calls = (0..steps).map(|it| Call::payment(RECORDER, 7 + it));
        self.plans.push(Plan::of(calls.collect()));
        let handle = self.offer_plan("simulate", self.plans.len() - 1);
        self.ask("send", handle, json!({ "expect": "derived" }));
        self.sent.push(handle);
        if self.abilities.calls.is_some_and(|it| it.owner) {
            self.approve(handle);
        }
    }

    fn approve(&mut self, handle: usize) {
        self.ask(
            "review",
            handle,
            json!({ "decision": "approve", "expect": "derived" }),
        );
    }

    /// A plan and a new near copy go their way side by side, so that a wallet can mix them up.
    fn order_two(&mut self) {
        let first = self.rng.usize(..self.plans.len());
        self.plans.push(self.plans[first].near_copy(self.rng));
        let mut handles = [first, self.plans.len() - 1].map(|it| self.offer_plan("simulate", it));
        self.rng.shuffle(&mut handles);
        handles.into_iter().for_each(|it| self.send(it));
        if self.has_policy {
            self.rng.shuffle(&mut handles);
            handles.into_iter().for_each(|it| self.follow_up(it));
        }
    }

    /// One plan goes its whole way, and something may happen at each stop.
    fn order(&mut self) {
        let by_reference = self.abilities.send_reference && self.chance(12);
        let handle = self.offer(if by_reference {
            "send-reference"
        } else {
            "simulate"
        });
        if by_reference {
            self.sent.push(handle);
        } else {
            self.interrupt();
            self.send(handle);
        }
        while self.chance(
            if self.has_policy || self.themes.contains(&Theme::Broadcast) {
                50
            } else {
                10
            },
        ) {
            self.interrupt();
            self.follow_up(handle);
        }
    }

    fn interrupt(&mut self) {
        match self.rng.u8(..10) {
            0..3 => self.add_event(),
            3 => self
                .themes
                .clone()
                .into_iter()
                .for_each(|it| self.add_trouble_of(it)),
            4 => _ = self.offer("simulate"),
            _ => {}
        }
    }

    fn follow_up(&mut self, handle: usize) {
        let can_settle = self.abilities.unknown_fate && self.themes.contains(&Theme::Broadcast);
        let (request, fields) = match self.rng.u8(..20) {
            0..5 if can_settle => ("resend", json!({ "expect": "any" })),
            5..8 if can_settle => ("discard", json!({})),
            0..14 if self.has_policy => return self.approve(handle),
            14..16 if self.has_policy => (
                "review",
                json!({ "decision": "reject", "expect": "derived" }),
            ),
            16 if self.has_policy => ("send", json!({ "review_id": true, "expect": "any" })),
            _ => return self.send(handle),
        };
        self.ask(request, handle, fields);
    }

    fn add_event(&mut self) {
        let has_rules = self.has_policy && self.abilities.calls.is_none();
        match has_rules && (self.themes == [Theme::None] || self.chance(30)) {
            true => self.change_policy(),
            false => self.add_trouble(),
        }
    }

    fn add_trouble(&mut self) {
        let theme = pick(self.rng, &self.themes);
        self.add_trouble_of(theme);
    }

    fn add_trouble_of(&mut self, theme: Theme) {
        let steps = theme.event(&self.plans[self.last_plan], self.abilities, self.rng);
        self.steps.extend(steps.into_iter().map(Step::Other));
    }

    fn change_policy(&mut self) {
        let rules = policy::draw(&self.plans, self.abilities.any_rule_order, self.rng);
        self.steps.push(Step::Policy(rules));
    }

    fn offer(&mut self, request: &'static str) -> usize {
        let plan = self.rng.usize(..self.plans.len());
        self.offer_plan(request, plan)
    }

    fn offer_plan(&mut self, request: &'static str, plan: usize) -> usize {
        let handle = self.handles;
        self.steps.push(Step::Offer {
            request,
            plan,
            handle,
        });
        (self.handles, self.last_plan) = (handle + 1, plan);
        handle
    }

    fn send(&mut self, handle: usize) {
        self.ask("send", handle, json!({ "expect": "derived" }));
        // Otherwise few requests of a wallet that asks about each would reach the node.
        if self.abilities.calls.is_some_and(|it| it.owner) && self.chance(65) {
            self.approve(handle);
        }
        self.sent.push(handle);
    }

    fn ask(&mut self, request: &'static str, handle: usize, fields: Value) {
        self.steps.push(Step::Ask {
            request,
            handle,
            fields,
        });
    }

    fn chance(&mut self, percent: u8) -> bool {
        chance(self.rng, percent)
    }
}
