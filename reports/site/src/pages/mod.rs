//! Every file of the site, and its address. Addresses must not change: people link to them.

mod about;
mod badges;
mod case;
mod cases;
mod filter;
mod findings;
mod layout;
mod marks;
mod overview;
mod producers;
mod questions;
mod result;
mod rule;
mod run;
mod single;
mod standards;
mod text;
mod wallet;
mod words;

use maud::{Markup, html};
use plan_conformance_cases::{Case, PRODUCER_PROFILE, Rule, rules};
use plan_conformance_reports::{SCHEMA, badge, file_name};

pub(crate) use self::{single::single, text::number};
use crate::Submission;
use crate::model::Site;
use crate::wallet::Wallet;

const STYLES: &str = concat!(
    include_str!("../../assets/base.css"),
    include_str!("../../assets/results.css")
);
const SCRIPT: &str = concat!(
    include_str!("../../assets/vendor/minisearch.js"),
    include_str!("../../assets/site.js")
);
const ICON: &str = include_str!("../../assets/icon.svg");

/// The pages of the navigation bar, with their labels.
const SECTIONS: [(Page<'static>, &str); 6] = [
    (Page::Overview, "Overview"),
    (Page::Cases, "Cases"),
    (Page::Questions, "Open questions"),
    (Page::Standards, "Standards"),
    (Page::Producers, "Producers"),
    (Page::About, "About"),
];

#[derive(Clone, Copy)]
pub(crate) enum Page<'a> {
    Overview,
    Cases,
    Questions,
    Standards,
    Producers,
    About,
    Producer(&'a Submission),
    ProducerBadge(&'a Submission),
    Rule(&'a Rule),
    Case(&'a Case),
    Wallet(&'a Wallet),
    Badge(&'a Wallet, &'a str),
    Styles,
    Script,
    Icon,
    Schema,
}

impl<'a> Page<'a> {
    pub(crate) fn all(site: &'a Site<'_>) -> Vec<Self> {
        let mut pages = Vec::from(SECTIONS.map(|(page, _)| page));
        pages.extend([Self::Styles, Self::Script, Self::Icon, Self::Schema]);
        for wallet in &site.wallets {
            pages.push(Self::Wallet(wallet));
            pages.extend(site.profiles.iter().map(|it| Self::Badge(wallet, it)));
        }
        for producer in &site.producers {
            pages.extend([Self::Producer(producer), Self::ProducerBadge(producer)]);
        }
        pages.extend(rules().iter().map(Self::Rule));
        pages.extend(site.corpus.cases().iter().map(Self::Case));
        pages
    }

    /// The path from the site's root. No part of it comes from the contents of a result file.
    pub(crate) fn path(self) -> String {
        match self {
            Self::Overview => "index.html".into(),
            Self::Cases => "cases.html".into(),
            Self::Questions => "questions.html".into(),
            Self::Standards => "standards.html".into(),
            Self::Producers => "producers.html".into(),
            Self::Producer(producer) => format!("producers/{}.html", producer.slug),
            Self::ProducerBadge(producer) => format!("producers/{}.svg", producer.slug),
            Self::About => "about.html".into(),
            Self::Rule(rule) => format!("rules/{}.html", file_name(&rule.id)),
            Self::Case(case) => format!("cases/{}.html", case.id()),
            Self::Wallet(wallet) => format!("wallets/{}.html", wallet.slug),
            Self::Badge(wallet, profile) => format!("badges/{}/{profile}.svg", wallet.slug),
            Self::Styles => "site.css".into(),
            Self::Script => "site.js".into(),
            Self::Icon => "icon.svg".into(),
            Self::Schema => "result.schema.json".into(),
        }
    }

    pub(crate) fn render(self, site: &Site<'_>) -> String {
        let here = &Here("../".repeat(self.path().matches('/').count()));
        let (title, main) = match self {
            Self::Overview => ("Which wallet keeps which rule", overview::page(site, here)),
            Self::Cases => ("Cases", cases::page(site, here)),
            Self::Questions => ("Open questions", questions::page(site, here)),
            Self::Standards => (
                "Where the two standards disagree",
                standards::page(site, here),
            ),
            Self::Producers => ("Producers", producers::overview(site, here)),
            Self::Producer(producer) => (&*producer.name, producers::page(site, here, producer)),
            Self::ProducerBadge(it) => return badge::render(&it.report, PRODUCER_PROFILE),
            Self::About => ("How to read this site", about::page(site, here)),
            Self::Rule(rule) => (&*rule.id, rule::page(site, here, rule)),
            Self::Case(case) => (case.id(), case::page(site, here, case)),
            Self::Wallet(wallet) => (&*wallet.name, wallet::page(site, here, wallet)),
            Self::Badge(wallet, profile) => {
                return badge::of_summary(&wallet.report, profile, wallet.summary(profile));
            }
            Self::Styles => return STYLES.into(),
            Self::Script => return SCRIPT.into(),
            Self::Icon => return ICON.into(),
            Self::Schema => return SCHEMA.into(),
        };
        layout::of_site(here, self, title, &main).into_string()
    }
}

/// The way from the page being written to the root. Links are relative and name a file, so that
/// the site works from a disk and under any prefix.
struct Here(String);

impl Here {
    fn link(&self, to: Page<'_>) -> String {
        self.0.clone() + &to.path()
    }

    /// A case's id, as a link to its page.
    fn case(&self, case: &Case) -> Markup {
        html! { a.id href=(self.link(Page::Case(case))) { (case.id()) } }
    }

    /// A rule's id as a link to its page, and its statement.
    fn rule(&self, rule: &Rule) -> Markup {
        html! { a.id href=(self.link(Page::Rule(rule))) { (rule.id) } " " small.text { (text::prose(&rule.statement)) } }
    }
}
