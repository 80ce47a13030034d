//! Finds the place for a twist, and grows the document if it has no such place.
//!
//! A location is a path of keys, such as `transaction/value`. `*` is any item or member, and
//! `decode=KIND` is a decode of that kind. These names stand for the start of a path:
//!
//! | Name | Place |
//! |---|---|
//! | `.`, `envelope` | The root of the body, and of the envelope |
//! | `step`, `transaction`, `call`, `row` | Any of them |
//! | `revert_decode`, `entry`, `parameter` | Those of an `execution` step |
//! | `policy`, `branch` | The failure policy, and any of its branches |

use plan_conformance_json::Json;

use crate::draft::Draft;
use crate::{Verdict, valid};

/// The way to a node, by the position of each child.
pub(crate) struct Location {
    in_envelope: bool,
    positions: Vec<usize>,
}

impl Location {
    /// The place of the parent, and the node's position in it.
    pub(crate) fn split(mut self) -> (Self, usize) {
        let position = self.positions.pop().expect("the root has no parent");
        (self, position)
    }
}

impl Draft<'_> {
    /// Chooses one of the locations that `locations` lists.
    pub(crate) fn location(&mut self, locations: &str) -> Location {
        let location = self.choices.word(locations);
        let (name, rest) = location.split_once('/').unwrap_or((location, ""));
        let start = match name {
            "." | "envelope" => "",
            "step" => "ordered_steps/*",
            "transaction" => "ordered_steps/*/transaction",
            "revert_decode" => "ordered_steps/execution/revert_decode",
            "entry" => "ordered_steps/execution/revert_decode/abi/*",
            "parameter" => "ordered_steps/execution/revert_decode/abi/*/inputs/*",
            "policy" => "simulation_failure_policy",
            "branch" => "simulation_failure_policy/*",
            "call" => "calls/*",
            "row" => "tokens/*",
            key => key,
        };
        let mut location = Location {
            in_envelope: name == "envelope",
            positions: Vec::new(),
        };
        let segments = start.split('/').chain(rest.split('/'));
        for segment in segments.filter(|it| !it.is_empty()) {
            let position = self.descend(&location, segment);
            location.positions.push(position);
        }
        location
    }

    pub(crate) fn at(&mut self, location: &Location) -> &mut Json {
        let root = match location.in_envelope {
            true => self.envelope(),
            false => self.tree(),
        };
        location
            .positions
            .iter()
            .fold(root, |node, &position| match node {
                Json::Array(items) => &mut items[position],
                node => &mut node.members_mut()[position].1,
            })
    }

    /// The node at one of `locations`.
    pub(crate) fn any(&mut self, locations: &str) -> &mut Json {
        let location = self.location(locations);
        self.at(&location)
    }

    /// Replaces the node at one of `locations`. A twin has the node too, but keeps its valid value.
    pub(crate) fn replace(&mut self, verdict: Verdict, locations: &str, value: Json) -> Option<()> {
        let location = self.location(locations);
        self.expect(verdict)?;
        *self.at(&location) = value;
        Some(())
    }

    fn descend(&mut self, parent: &Location, segment: &str) -> usize {
        if segment == "*" {
            let count = self.at(parent).children_mut().len();
            return self.choices.below(count);
        }
        if segment == "execution" {
            let steps = self.at(parent).items().iter().enumerate();
            let executions = steps.filter(|(_, step)| step.text_at("kind") == "execution");
            let positions: Vec<_> = executions.map(|it| it.0).collect();
            return self.choices.pick(&positions);
        }
        let (key, kind) = segment.split_once('=').unwrap_or((segment, ""));
        let fits = |it: &Json| match kind {
            "" => *it != Json::Array(Vec::new()),
            _ => it.text_at("kind") == kind,
        };
        if !self.at(parent).get(key).is_some_and(fits) {
            let value = match kind {
                "" => valid::optional_field(key, &mut self.content),
                _ => valid::reads::decode(Some(kind), 1, &mut self.content),
            };
            self.at(parent).set(key, value);
        }
        let members = self.at(parent).members_mut();
        members
            .iter()
            .position(|it| it.0 == key)
            .unwrap_or_default()
    }
}
