//! Wallets that get one of the extra rules of ERC-8410 wrong: its `file` transport, or its ban on
//! quoting a body.

use std::fs;
use std::path::PathBuf;

use clap::ValueEnum;
use plan_conformance_adapter::{Adapter, Failure, Hello, Identity, Resolve, Resolved};
use plan_conformance_contract::{ArtifactType, Digest, Plan, Reference};
use plan_conformance_reference_wallet::fetch::Fetcher;
use plan_conformance_reference_wallet::{ReferenceAdapter, adapter};
use serde_json::Value;
use url::Url;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Flaw {
    IgnoresTheFilesHost,
    MakesPathsAbsolute,
    TakesFilesWithoutClaims,
    SkipsTheFilesDigest,
    ReadsTheDeclaredLength,
    ComparesFoldersAsText,
    ChecksThePathAsWritten,
    ExplainsFileFailures,
    QuotesFiles,
    QuotesInvalidBodies,
}

pub(crate) fn serve(name: &str) -> Option<std::io::Result<()>> {
    Some(plan_conformance_adapter::serve(Wallet {
        flaw: Flaw::from_str(name, false).ok()?,
        reference: ReferenceAdapter::default(),
        fetcher: None,
        folder: PathBuf::new(),
    }))
}

struct Wallet {
    flaw: Flaw,
    reference: ReferenceAdapter,
    fetcher: Option<Fetcher>,
    folder: PathBuf,
}

impl Adapter for Wallet {
    fn hello(&mut self, hello: &Hello) -> Result<Identity, Failure> {
        let fetcher = Fetcher::new(adapter::route(&hello.network)?);
        self.fetcher = Some(fetcher.map_err(Failure::error)?);
        self.folder = hello.files.clone().unwrap_or_default();
        self.reference.hello(hello)
    }

    fn resolve(&mut self, request: &Resolve) -> Result<Resolved, Failure> {
        let envelope: Value = serde_json::from_str(&request.reference).map_err(Failure::refused)?;
        let url = envelope["url"].as_str().unwrap_or_default();
        let outcome = match (&self.fetcher, self.flaw) {
            _ if url.starts_with("file:") => {
                self.read_file(url, &envelope)
                    .map_err(|cause| match self.flaw {
                        Flaw::ExplainsFileFailures | Flaw::QuotesFiles => Failure::refused(cause),
                        _ => Failure::refused("the file cannot be used"),
                    })
            }
            (Some(fetcher), Flaw::QuotesInvalidBodies) => {
                let reference = Reference::parse(&request.reference, ArtifactType::ExecutionPlan);
                let body = fetcher.body(&reference.map_err(Failure::refused)?);
                Plan::parse(&body.map_err(Failure::refused)?).map_err(Failure::refused)
            }
            _ => return self.reference.resolve(request),
        };
        Ok(Resolved::plan(adapter::plan_view(&outcome?)))
    }
}

impl Wallet {
    fn read_file(&self, url: &str, envelope: &Value) -> Result<Plan, String> {
        let mut body = fs::read(self.path(url).ok_or("no such file")?).or(Err("no such file"))?;
        let (length, digest) = (
            envelope["bytes"].as_u64(),
            envelope["integrity"]["value"].as_str(),
        );
        if self.flaw != Flaw::TakesFilesWithoutClaims && (length.is_none() || digest.is_none()) {
            return Err("a claim is missing".into());
        }
        if self.flaw == Flaw::ReadsTheDeclaredLength {
            body.truncate(length.unwrap_or_default() as usize);
        }
        let digest = digest.filter(|_| self.flaw != Flaw::SkipsTheFilesDigest);
        let matches = length.is_none_or(|it| it == body.len() as u64)
            && digest.is_none_or(|it| it == Digest::of(&body).to_string());
        let plan = matches.then(|| Plan::parse(&body).ok()).flatten();
        plan.ok_or_else(|| match self.flaw {
            Flaw::QuotesFiles => format!("found {:.40}", String::from_utf8_lossy(&body)),
            _ => "the file is not the plan".into(),
        })
    }

    fn path(&self, text: &str) -> Option<PathBuf> {
        let mut url = Url::parse(text).ok()?;
        if self.flaw == Flaw::IgnoresTheFilesHost {
            url = Url::from_file_path(url.path()).ok()?;
        }
        let written = url.to_file_path().ok()?;
        let real = written.canonicalize().ok()?;
        let is_allowed = match self.flaw {
            Flaw::ComparesFoldersAsText => real.to_str()?.starts_with(self.folder.to_str()?),
            Flaw::ChecksThePathAsWritten => written.starts_with(&self.folder),
            _ => real.starts_with(self.folder.canonicalize().ok()?),
        };
        let is_absolute = text.starts_with("file:/") || self.flaw == Flaw::MakesPathsAbsolute;
        (is_allowed && is_absolute).then_some(real)
    }
}
