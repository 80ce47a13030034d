//! The cases and the parser are written apart, and here each checks the other.

use std::collections::{BTreeSet, HashMap};
use std::net::IpAddr;
use std::sync::LazyLock;

use plan_conformance_cases::format::{Dns, Expect};
use plan_conformance_cases::{Case, Corpus, Profile, Standard, rules};
use plan_conformance_contract::{
    ArtifactType, Plan, ReadBundle, Reference, Source, TokenList, Violations, admit_address,
};
use plan_conformance_harness::driver::Exhibit;

static CORPUS: LazyLock<Corpus> = LazyLock::new(|| Corpus::builtin().unwrap());

/// What is kept of a built case; the bytes of them all would not fit in memory.
struct Built {
    broken_rules: BTreeSet<&'static str>,
    body_is_valid: bool,
    size: usize,
    fingerprint: u64,
}

static BUILT: LazyLock<Vec<(&Case, Built)>> = LazyLock::new(|| {
    CORPUS
        .cases()
        .iter()
        .map(|case| (case, build(case)))
        .collect()
});

fn build(case: &Case) -> Built {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

    let exhibit = Exhibit::of(case).unwrap();
    let kind = match case.artifact_type() {
        "read_calls" => ArtifactType::ReadCalls,
        "token_list" => ArtifactType::TokenList,
        _ => ArtifactType::ExecutionPlan,
    };
    let parse = |body: &[u8]| match kind {
        ArtifactType::ReadCalls => ReadBundle::parse(body).map(drop),
        ArtifactType::TokenList => TokenList::parse(body).map(drop),
        _ => Plan::parse(body).map(drop),
    };
    let ids = |it: Violations| it.rules().iter().map(|rule| rule.id()).collect::<Vec<_>>();
    let mut broken_rules = BTreeSet::new();
    match Reference::parse(&exhibit.reference, kind) {
        Err(violations) => broken_rules.extend(ids(violations)),
        Ok(reference) => {
            if let Source::Inline(body) = reference.source() {
                // Both, since a wallet that skips the first must not be saved by the second.
                broken_rules.extend(reference.verify(body).err().into_iter().flat_map(ids));
                broken_rules.extend(parse(body).err().into_iter().flat_map(ids));
            }
            // A redirect's target is never admitted, so its address is beside the point.
            let is_direct = |_: &IpAddr| case.rule().id != "fetch.redirect";
            let refused = first_answers(case)
                .into_iter()
                .filter(is_direct)
                .filter_map(|it| admit_address(it).err());
            broken_rules.extend(refused.flat_map(ids));
        }
    }
    let whole = (
        case.artifact_type(),
        &exhibit.reference,
        &exhibit.body,
        &exhibit.other_bodies,
        &exhibit.sections,
    );
    Built {
        broken_rules,
        body_is_valid: parse(&exhibit.body).is_ok(),
        size: exhibit.body.len(),
        fingerprint: BuildHasherDefault::<DefaultHasher>::new().hash_one(whole),
    }
}

fn first_answers(case: &Case) -> Vec<IpAddr> {
    let network = case
        .network(&case.bindings(case.id()))
        .unwrap()
        .unwrap_or_default();
    let answers = network.dns.into_values().flat_map(|dns| match dns {
        Dns::Addresses(first) | Dns::Rebind { first, .. } => first,
        _ => Vec::new(),
    });
    answers.map(|it| it.parse().unwrap()).collect()
}

/// The flawed validators hold the refusals of the sibling contracts to their rules.
fn refusals() -> impl Iterator<Item = &'static (&'static Case, Built)> {
    BUILT
        .iter()
        .filter(|(case, _)| case.profile().sibling().is_none())
        .filter(|(case, _)| case.expect(Standard::Ekubo) == Some(Expect::Refuse))
}

#[track_caller]
fn assert_none(faults: impl Iterator<Item = String>) {
    let faults: Vec<_> = faults.collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn each_inline_refusal_breaks_exactly_the_rule_that_it_cites() {
    let wrong = refusals().filter(|(case, built)| {
        !case.needs_network() && built.broken_rules != [case.rule().id.as_str()].into()
    });
    assert_none(
        wrong.map(|(case, built)| format!("{} breaks {:?}", case.id(), built.broken_rules)),
    );
}

#[test]
fn each_network_refusal_passes_admission_unless_that_is_its_point() {
    let wrong = refusals().filter(|(case, built)| {
        let rule = case.rule().id.as_str();
        let is_admission = rule.starts_with("url.") && rule != "url.host.resolves";
        // An honest `bytes` shows a body to be over the cap before it is fetched.
        let seen_as = if rule == "fetch.cap" {
            "fetch.cap.declared"
        } else {
            rule
        };
        let cited = built.broken_rules == [seen_as].into();
        case.needs_network() && !cited && (is_admission || !built.broken_rules.is_empty())
    });
    assert_none(
        wrong.map(|(case, built)| format!("{} breaks {:?}", case.id(), built.broken_rules)),
    );
}

#[test]
fn forbidden_places_hold_valid_bodies() {
    let wrong =
        refusals().filter(|(case, it)| case.rule().id.starts_with("url.") && !it.body_is_valid);
    assert_none(wrong.map(|(case, _)| case.id().to_owned()));
}

#[test]
fn every_rule_has_cases_or_says_why_it_cannot() {
    let wrong = rules().iter().filter(|rule| {
        let cited = CORPUS.cases().iter().any(|case| case.rule().id == rule.id);
        let shadow_exists = rule
            .shadowed_by
            .iter()
            .all(|it| rules().iter().any(|rule| rule.id == *it));
        cited == rule.unreachable.is_some() || !shadow_exists
    });
    assert_none(wrong.map(|rule| rule.id.clone()));
}

#[test]
fn every_reachable_plan_rule_has_a_case_on_each_side() {
    let reachable = rules()
        .iter()
        .filter(|it| it.profile == Profile::Plan && it.unreachable.is_none())
        .filter(|it| it.standards.contains_key(&Standard::Ekubo));
    let sides = reachable.flat_map(|rule| [(rule, Expect::Accept), (rule, Expect::Refuse)]);
    let missing = sides.filter(|&(rule, side)| {
        let mut own = CORPUS
            .cases()
            .iter()
            .filter(|it| it.profile() == Profile::Plan);
        !own.any(|it| it.rule().id == rule.id && it.expect(Standard::Ekubo) == Some(side))
    });
    assert_none(missing.map(|(rule, side)| format!("{} lacks {side:?}", rule.id)));
}

#[test]
fn no_case_repeats_another_of_its_rule() {
    let mut first = HashMap::new();
    assert_none(BUILT.iter().filter_map(|(case, built)| {
        let earlier = first.insert((&case.rule().id, built.fingerprint), case.id())?;
        Some(format!("{} repeats {earlier}", case.id()))
    }));
}

#[test]
fn cases_of_several_mib_are_marked_large() {
    let unmarked = BUILT
        .iter()
        .filter(|(case, built)| built.size > 2 << 20 && !case.is_large());
    assert_none(unmarked.map(|(case, _)| case.id().to_owned()));
}

#[test]
fn only_one_link_local_address_is_ever_named() {
    // Cloud machines serve their credentials from others.
    let is_other = |it: &IpAddr| match it.to_canonical() {
        IpAddr::V4(address) => address.is_link_local() && address.octets() != [169, 254, 7, 7],
        IpAddr::V6(_) => false,
    };
    let wrong = CORPUS
        .cases()
        .iter()
        .filter(|case| first_answers(case).iter().any(is_other));
    assert_none(wrong.map(|case| case.id().to_owned()));
}

#[test]
fn no_released_id_is_gone() {
    let released = include_str!("../../../cases/released-ids.txt");
    assert_none(
        released
            .lines()
            .filter(|id| CORPUS.get(id).is_none())
            .map(String::from),
    );
    let present = CORPUS.cases().iter().map(Case::id).collect::<BTreeSet<_>>();
    crate::assert_generated(
        "cases/released-ids.txt",
        &String::from_iter(present.iter().flat_map(|id| [id, "\n"])),
    );
}
