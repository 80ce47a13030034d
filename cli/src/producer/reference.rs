use std::path::PathBuf;

use plan_conformance_checker::{Fetch, Form, MAX_INPUT_BYTES, Named, write_envelope};
use plan_conformance_contract::ArtifactType;
use plan_conformance_harness::driver::{AT_FAULT, RunError, SUCCESS, to_stderr};

use super::check::faults;
use super::{InputFile, Rules};

#[derive(clap::Args)]
#[command(
    after_help = "Exit status: 0 written; 1 a wallet would refuse the body or the URL; 2 could not read."
)]
pub(crate) struct Reference {
    /// The exact bytes that the wallet will get; `-` is stdin
    body: PathBuf,

    /// Where the body will be served [default: inline, in a data: URI]
    #[arg(long)]
    url: Option<String>,

    /// What the body is: execution_plan, read_calls, token_list or typed_data [default: what it
    /// looks like]
    #[arg(long = "as", value_name = "TYPE")]
    form: Option<Form>,

    #[command(flatten)]
    rules: Rules,
}

impl Reference {
    pub(crate) fn execute(self) -> Result<u8, RunError> {
        let file = InputFile::read(&self.body, MAX_INPUT_BYTES)?;
        let body @ Named { name, bytes } = file.named();
        let artifact_type = match self.form.or_else(|| Form::guess(bytes)) {
            Some(Form::Body(artifact_type)) => artifact_type,
            Some(Form::Envelope) => {
                return Err(RunError::Setup(format!("{name} is an envelope already")));
            }
            Some(Form::Sibling(_)) => {
                let cause = format!("{name} is of a contract that has no references; use `check`");
                return Err(RunError::Setup(cause));
            }
            // As a plan, it gets the messages that say what it lacks.
            _ => ArtifactType::ExecutionPlan,
        };
        let checker = self.rules.checker(Fetch::Never);
        let mut findings = checker.check(body, Some(Form::Body(artifact_type)), None);
        let mut envelope = String::new();
        if findings.errors == 0 {
            envelope = write_envelope(artifact_type, bytes, self.url.as_deref());
            let written = Named {
                name: "the envelope",
                bytes: envelope.as_bytes(),
            };
            findings = checker.check(written, Some(Form::Envelope), Some(body));
        }
        faults(&findings).lines().for_each(to_stderr);
        if self.rules.fails(&findings) {
            to_stderr("No envelope was written.");
            return Ok(AT_FAULT);
        }
        crate::print(envelope).map(|()| SUCCESS)
    }
}
