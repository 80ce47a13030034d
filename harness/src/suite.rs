//! The entries for `cargo test`.

use std::ffi::OsString;
use std::process::ExitCode;
use std::sync::Arc;
use std::{env, thread};

use clap::Parser;
use libtest_mimic::{Arguments, Completion, Failed, Trial};
use parking_lot::Mutex;
use plan_conformance_adapter::{Adapter, serve};
use plan_conformance_cases::{Case, Corpus, Profile};
use plan_conformance_reports::{CaseResult, Findings, Status, inert, listing, terminal};

use crate::console::{to_stderr, to_stdout};
use crate::env::namespace::Place;
use crate::error::{COULD_NOT_RUN, RunError, SUCCESS};
use crate::process::INSIDE;
use crate::run::finish::Scope;
use crate::run::launch::in_place;
use crate::run::options::Options;
use crate::run::runner::Runner;
use crate::wallet::launcher::AdapterCommand;

/// Tells a copy of the test program to be the wallet.
const SERVE: &str = "PLAN_CONFORMANCE_SERVE";

/// The suite, aimed at a wallet in this test program.
///
/// The wallet always runs in a child, which is this same program started again: a stack
/// overflow or an endless loop could not be survived otherwise. Settings come from the
/// `PLAN_CONFORMANCE_*` variables that `plan-conformance run --help` lists.
pub struct Suite<F> {
    profiles: Vec<Profile>,
    adapter: F,
}

#[derive(Parser)]
struct Environment {
    #[command(flatten)]
    options: Options,
}

impl<A: Adapter, F: FnOnce() -> A> Suite<F> {
    /// The cases of `profiles`, for the adapter that `adapter` makes in each child.
    ///
    /// The run fails unless the adapter's `hello` claims each of them, and none is incomplete.
    pub fn new(profiles: impl IntoIterator<Item = Profile>, adapter: F) -> Self {
        Self {
            profiles: profiles.into_iter().collect(),
            adapter,
        }
    }

    /// The `main` of a test target with `harness = false`. Each case is a test of its own,
    /// under `cargo test` and cargo-nextest alike.
    pub fn main(self) -> ExitCode {
        if env::var_os(SERVE).is_some() {
            return self.serve().into();
        }
        let arguments = Arguments::from_args();
        let status = self.options().and_then(|options| {
            if arguments.list || arguments.ignored || arguments.bench {
                let (_, cases) = load(&options)?;
                let idle = |it: &&Case| Trial::test(it.id(), || Ok(()));
                libtest_mimic::run(&arguments, cases.iter().map(idle).collect()).exit_if_failed();
                return Ok(SUCCESS);
            }
            let relaunch: Vec<_> = env::args_os().skip(1).collect();
            Ok(in_place(&options, &relaunch, |place| {
                run_trials(place, &options, arguments)
            }))
        });
        let status = status.inspect_err(|error| to_stderr(format!("error: {error}")));
        status.unwrap_or(COULD_NOT_RUN).into()
    }

    /// Runs all the cases from one ordinary `#[test]`, which can reach a crate's private items.
    ///
    /// Call it first in the test: each child runs that test again, up to this call.
    ///
    /// # Panics
    /// Panics if the wallet fails, or the suite cannot run.
    #[track_caller]
    pub fn assert_conforms(self) {
        if env::var_os(SERVE).is_some() {
            // libtest has left its "test name ... " on the line that the first answer needs.
            to_stdout("");
            std::process::exit(self.serve().into());
        }
        let current = thread::current();
        let test = current.name().filter(|&it| it != "main");
        let test = test.expect("call `assert_conforms` on the thread of a #[test]");
        let relaunch = [test, "--exact", "--nocapture", "--include-ignored"].map(OsString::from);
        let options = self.options().unwrap_or_else(|error| panic!("{error}"));
        let status = in_place(&options, &relaunch, |place| {
            run_whole(place, &options, &relaunch)
        });
        if env::var_os(INSIDE).is_some() {
            std::process::exit(status.into());
        }
        assert!(
            status == SUCCESS,
            "plan-conformance ended with status {status}"
        );
    }

    fn serve(self) -> u8 {
        let served =
            serve((self.adapter)()).inspect_err(|error| to_stderr(format!("error: {error}")));
        served.map_or(COULD_NOT_RUN, |()| SUCCESS)
    }

    fn options(&self) -> Result<Options, RunError> {
        let parsed = Environment::try_parse_from(["plan-conformance"]).map_err(|error| {
            let error = error.to_string();
            let cause = error
                .lines()
                .next()
                .unwrap_or_default()
                .trim_start_matches("error: ");
            RunError::Setup(format!("in a PLAN_CONFORMANCE_* variable: {cause}"))
        });
        let mut options = parsed?.options;
        options.require.clone_from(&self.profiles);
        if options.network == crate::run::options::NetworkChoice::None {
            options.require.retain(|&it| it != Profile::Fetch);
        }
        match options.require[..] {
            [] => Err(RunError::Setup("no profile is left to test".into())),
            _ => Ok(options),
        }
    }
}

/// The corpus, and its cases of the declared profiles.
fn load(options: &Options) -> Result<(&'static Corpus, Vec<&'static Case>), RunError> {
    // libtest-mimic takes only tests that live as long as the program.
    let corpus = &*Box::leak(Box::new(options.sources.load()?));
    let declared = |it: &&Case| {
        options.require.contains(&it.profile()) && it.level(options.standard).is_some()
    };
    Ok((corpus, corpus.cases().iter().filter(declared).collect()))
}

fn this_program(arguments: &[OsString]) -> Result<AdapterCommand, RunError> {
    let program = env::current_exe()
        .map_err(|cause| RunError::Setup(format!("cannot find the test program: {cause}")))?;
    Ok(AdapterCommand {
        program: program.into(),
        arguments: arguments.to_vec(),
        variables: vec![(SERVE.into(), "1".into())],
    })
}

fn run_whole(place: Place, options: &Options, relaunch: &[OsString]) -> Result<u8, RunError> {
    let (corpus, cases) = load(options)?;
    let runner = Runner::start(place, options, this_program(relaunch)?, corpus, &cases)?;
    let results = runner.run_all(&cases, print_failure);
    let scope = Scope {
        selected: &cases,
        is_filtered: false,
        shard: None,
    };
    let report = runner.finish(results, &scope, print_failure);
    to_stdout(format!("\n{}", terminal::summary(&report)));
    runner.conclude(&report)
}

fn print_failure(result: &CaseResult) {
    if result.detail.is_some() && result.known.is_none() {
        to_stdout(terminal::failure(result, ""));
    }
}

fn run_trials(place: Place, options: &Options, mut arguments: Arguments) -> Result<u8, RunError> {
    let (corpus, declared) = load(options)?;
    let is_selected = |it: &&Case| !arguments.is_filtered_out(&Trial::test(it.id(), || Ok(())));
    let selected: Vec<_> = declared.iter().copied().filter(is_selected).collect();
    if selected.is_empty() {
        // `cargo test NAME` passes its filter to every test target, so this is not an error.
        to_stdout(format!(
            "running 0 of {} cases: the filter matches none",
            declared.len()
        ));
        return Ok(SUCCESS);
    }
    let runner = Arc::new(Runner::start(
        place,
        options,
        this_program(&[])?,
        corpus,
        &selected,
    )?);
    arguments
        .test_threads
        .get_or_insert(runner.threads_for(&selected));

    let results = Arc::new(Mutex::new(Vec::new()));
    let trial = |(position, &case): (usize, &&'static Case)| {
        let (runner, results) = (Arc::clone(&runner), Arc::clone(&results));
        let trial = Trial::ignorable_test(case.id(), move || {
            let result = runner.run_case(case);
            let completion = completion(&runner, &result);
            results.lock().push((position, result));
            completion
        });
        let leads = case.is_large() && case.twin().is_none();
        ((!case.is_slow(), !leads, !case.is_large()), trial)
    };
    let mut trials: Vec<_> = declared.iter().enumerate().map(trial).collect();
    // The slow cases first, so that they wait while the others work. Then the large ones, with
    // twins before the cases that would wait for them.
    trials.sort_by_key(|it| it.0);
    let conclusion = libtest_mimic::run(&arguments, trials.into_iter().map(|it| it.1).collect());

    let mut results = std::mem::take(&mut *results.lock());
    if results.len() < selected.len() {
        return Err(RunError::Setup(format!(
            "{} tests panicked",
            conclusion.num_failed
        )));
    }
    results.sort_by_key(|it| it.0);
    let results = results.into_iter().map(|it| it.1).collect();
    let scope = Scope {
        selected: &selected,
        is_filtered: selected.len() < declared.len(),
        shard: None,
    };
    // The test of such a case has already passed, so only the exit status can fail.
    let mut report = runner.finish(results, &scope, print_failure);
    if scope.is_filtered {
        // To choose tests by name is not a mistake.
        report
            .required
            .retain(|it| report.whole_profiles.contains(it));
    }
    if arguments.exact
        && report.cases[0].status == Status::Skip
        && report.stopped.is_none()
        && report.untraced.is_empty()
    {
        // cargo-nextest runs each case alone, and a skip among passes fails no run.
        return Ok(SUCCESS);
    } else if !arguments.exact {
        for line in listing::overview(&Findings::of(&report, corpus)) {
            to_stdout(line);
        }
        to_stdout(terminal::summary(&report));
    }
    runner.conclude(&report)
}

fn completion(runner: &Runner, result: &CaseResult) -> Result<Completion, Failed> {
    if result.status == Status::Error || runner.options.fails_run(result) {
        let again = format!("cargo test -- --exact {}", result.id);
        return Err(terminal::failure(result, &again).into());
    }
    Ok(match &result.skip {
        Some(skip) => Completion::ignored_with(&skip.reason),
        None if let Some(reason) = &result.known => {
            Completion::ignored_with(format!("known failure: {}", inert(reason, 200)))
        }
        None if let Some(harm) = result.harm => {
            Completion::ignored_with(format!("harm: {}, not scored under this pin", harm.name()))
        }
        None if result.is_failure() => Completion::ignored_with("advisory, and not met"),
        None => Completion::Completed,
    })
}
