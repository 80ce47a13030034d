//! `docs/rules.md` is generated from the catalogue and the corpus.

use std::fmt::Write;

use plan_conformance_cases::{Corpus, Level, Profile, Rule, Standard, rules};

const INTRODUCTION: &str = "\
# Rules

Each rule is one enforced statement of the contract, in our words. Its source is a section of
Ekubo's page \"Build a plan producer\" (the standard `ekubo`) or of draft ERC-8410 (`erc-8410`).
The rules of `calls`, `typed-data`, `txkit` and `web3mcp` each have one source, their own contract. The
levels are a model-labelled reading of those texts. A case never has a higher level than its rule.

| Level | Meaning | Effect |
|---|---|---|
| `required` | The contract says it, or a standard that it names does, or the wallet's published tool schema | Decides conformance |
| `advisory` | The contract is silent, and one behaviour is clearly safer | Reported; fails the run only with `--strict` |
| `open` | Either answer is defensible | Recorded; only a crash, a hang or a misreading fails |

`scripts/regenerate` writes this page from [`cases/rules/`](../cases/rules) and the cases.
";

fn source(rule: &Rule, standard: Standard) -> String {
    let source = rule.standards.get(&standard).zip(rule.citation(standard));
    source.map_or("–".into(), |(it, place)| {
        format!("{}: [{}]({})", it.level, it.section, place.address())
    })
}

#[test]
fn rule_table_is_current() {
    let corpus = Corpus::builtin().unwrap();
    let mut page = INTRODUCTION.to_owned();
    page += "\n## Cases by profile\n\nThe levels are those under `ekubo`. A declaration with `each` \
        expands to several cases.\n\n| Profile | Cases | Required | Advisory | Open |\n|---|---|---|---|---|\n";
    for &profile in Profile::ALL {
        let own: Vec<_> = corpus
            .cases()
            .iter()
            .filter(|it| it.profile() == profile)
            .collect();
        let at = |level| {
            own.iter()
                .filter(|it| it.level(Standard::Ekubo) == Some(level))
                .count()
        };
        let [required, advisory, open] = [Level::Required, Level::Advisory, Level::Open].map(at);
        writeln!(
            page,
            "| `{profile}` | {} | {required} | {advisory} | {open} |",
            own.len()
        )
        .unwrap();
    }
    for &profile in Profile::ALL {
        let (standards, columns) = match profile.sibling() {
            Some(_) => (&Standard::ALL[..1], "Source | Cases |\n|---"),
            None => (Standard::ALL, "`ekubo` | `erc-8410` | Cases |\n|---|---"),
        };
        writeln!(
            page,
            "\n## `{profile}`\n\n| Rule | Statement | {columns}|---|---|---|"
        )
        .unwrap();
        for rule in rules().iter().filter(|it| it.profile == profile) {
            let cases = corpus
                .cases()
                .iter()
                .filter(|it| it.rule().id == rule.id)
                .count();
            let sources = Vec::from_iter(standards.iter().map(|&it| source(rule, it))).join(" | ");
            let Rule { id, statement, .. } = rule;
            writeln!(page, "| `{id}` | {statement} | {sources} | {cases} |").unwrap();
        }
    }
    page += "\n## Rules that no case can reach\n\n| Rule | Why |\n|---|---|\n";
    for rule in rules() {
        if let Some(why) = &rule.unreachable {
            writeln!(page, "| `{}` | {why} |", rule.id).unwrap();
        }
    }
    crate::assert_generated("docs/rules.md", &page);
}
