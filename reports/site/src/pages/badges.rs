//! The badges of a wallet or a producer, with the text that shows them elsewhere.

use maud::{Markup, html};

use super::text::command;
use super::{Here, Page};
use crate::model::Site;

/// `site.js` replaces this with the address that the page was loaded from.
const UNKNOWN_ROOT: &str = "https://SITE-ADDRESS";

/// `badges` has the path and the words of each.
pub(super) fn section(
    site: &Site<'_>,
    here: &Here,
    page: Page<'_>,
    badges: &[(String, String)],
) -> Markup {
    let (root, page) = (
        site.links.site.as_deref().unwrap_or(UNKNOWN_ROOT),
        page.path(),
    );
    // The text outlives the verdict, so it names only the profile.
    let name = |words: &str| {
        format!(
            "plan-conformance {}",
            words.split(':').next().unwrap_or_default()
        )
    };
    let lines = |line: &dyn Fn(&str, &str) -> String| {
        Vec::from_iter(
            badges
                .iter()
                .map(|(path, words)| line(&format!("{root}/{path}"), &name(words))),
        )
        .join("\n")
    };
    html! {
        h2 #badges { "Badges" }
        @if badges.is_empty() {
            p.aside { "No profile was tested, so there is no badge to show." }
        } @else {
            p.aside { "A badge keeps its address, and changes when the result file does." }
            p.badges { @for (path, words) in badges { img src={ (here.0) (path) } height="20" alt=(words); } }
            dl.panel.facts data-root=[site.links.site.is_none().then_some(&here.0)] {
                dt { "Markdown" }
                dd { (command(&lines(&|image, name| format!("[![{name}]({image})]({root}/{page})")))) }
                dt { "HTML" }
                dd { (command(&lines(&|image, name| format!("<a href=\"{root}/{page}\"><img src=\"{image}\" alt=\"{name}\"></a>")))) }
                @if site.links.site.is_none() {
                    dt data-unplaced { "Address" }
                    dd data-unplaced { "Replace " code { "SITE-ADDRESS" } " with the address at which this site is published." }
                }
            }
        }
    }
}
