//! A wallet's page: its verdicts, what was not tested, its findings and its badges.

use maud::{Markup, html};
use plan_conformance_cases::SUITE_VERSION;
use plan_conformance_reports::{Findings, ProfileSummary};

use super::text::counted;
use super::{Here, Page, badges, filter, findings, marks, run, single};
use crate::Origin;
use crate::model::Site;
use crate::wallet::Wallet;

pub(super) fn page(site: &Site<'_>, here: &Here, wallet: &Wallet) -> Markup {
    let report = &wallet.report;
    let found = Findings::of(report, site.corpus);
    let unknown = report
        .cases
        .iter()
        .filter(|it| site.corpus.get(&it.id).is_none());
    let tested = site
        .profiles
        .iter()
        .filter_map(|it| wallet.summary(it))
        .filter(|it| it.was_tested());
    let badge = |it: &'_ ProfileSummary| {
        (
            Page::Badge(wallet, &it.profile).path(),
            format!("{}: {}", it.profile, it.words()),
        )
    };
    html! {
        p.kind { "Wallet " @if wallet.origin == Origin::Own { (marks::own()) } }
        (run::head(&wallet.name, report, &wallet.profiles, &site_notes(wallet)))
        h2 #failures { "Findings" }
        p.aside {
            (run::lead(&found)) " See also "
            a href={ (here.link(Page::Cases)) "?wallet=" (wallet.slug) } { "its result in each case" } ", "
            a href={ (here.link(Page::Questions)) "?wallet=" (wallet.slug) } { "its answers to the open questions" }
            " and " a href="#badges" { "its badges" } "."
        }
        @if !found.list.is_empty() || wallet.unknown > 0 {
            (filter::form("findings", &[
                filter::profiles(wallet.profiles.iter().map(|it| &*it.profile)),
                filter::levels(),
                filter::outcomes(),
            ]))
        }
        (findings::list(&found, Some((here, &wallet.slug))))
        (single::others("unknown", "Cases that this suite does not have", unknown))
        (badges::section(site, here, Page::Wallet(wallet), &Vec::from_iter(tested.map(badge))))
    }
}

fn site_notes(wallet: &Wallet) -> Vec<String> {
    let mut notes = Vec::new();
    if wallet.origin == Origin::Own {
        notes.push(
            "The suite’s project wrote this wallet, so its result is not independent evidence."
                .into(),
        );
    }
    if wallet.report.suite_version != SUITE_VERSION {
        notes.push(format!(
            "This site is of suite {SUITE_VERSION}, and the run is of another version. \
            A case may have changed since the wallet got it."
        ));
    }
    if wallet.later > 0 {
        notes.push(format!(
            "Not run, because they are newer than the run: {}.",
            counted(wallet.later, "case")
        ));
    }
    if wallet.unknown > 0 {
        let cases = counted(wallet.unknown, "case");
        notes.push(format!(
            "Unknown to this suite, and counted in the verdicts: {cases}."
        ));
    }
    notes
}
