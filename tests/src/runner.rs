//! Runs the rule cases, and checks the rules' declarations.

use crate::case::{self, Case, Twin};
use anyhow::{Context, Result, bail, ensure};
use spvgate::{Options, Outcome, Rule, Undecided};
use spvgate_alloc::Validator;
use std::collections::HashSet;
use std::fmt::Write;
use std::path::Path;
use walkdir::WalkDir;

/// The cases of every file, and a complaint for each file that cannot be read.
pub fn load() -> (Vec<Case>, Vec<String>) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("cases");
    let entries = WalkDir::new(&folder).sort_by_file_name().into_iter();
    let paths = entries.map(|entry| entry.expect("tests/cases can be listed").into_path());
    let paths = paths.filter(|path| path.extension().is_some_and(|extension| extension == "spvasm"));
    let (mut cases, mut failures) = (Vec::new(), Vec::new());
    for path in paths {
        let topic = path.strip_prefix(&folder).unwrap_or(&path).with_extension("").to_string_lossy().replace('\\', "/");
        match std::fs::read_to_string(&path)
            .with_context(|| topic.to_string())
            .and_then(|text| case::parse(&topic, &text))
        {
            Ok(found) => cases.extend(found),
            Err(error) => failures.push(format!("{error:#}")),
        }
    }
    (cases, failures)
}

pub fn rule_named(name: &str) -> Option<&'static Rule> {
    spvgate::rules().find(|rule| rule.name() == name)
}

/// Applies a check to every twin of the cases, on all cores, and gives every complaint.
pub fn check_twins(cases: &[Case], check: impl Fn(&Case, &Twin) -> Result<()> + Sync) -> Vec<String> {
    let complaints = |case: &Case| match case.twins() {
        Ok(twins) => {
            let errors = twins.iter().filter_map(|twin| check(case, twin).context(case.twin_name(twin.index)).err());
            errors.map(|error| format!("{case}: {error:#}")).collect()
        }
        Err(error) => vec![format!("{case}: {error:#}")],
    };
    let share = cases.len() / std::thread::available_parallelism().map_or(1, usize::from) + 1;
    std::thread::scope(|scope| {
        let spawn = |cases| scope.spawn(move || <[Case]>::iter(cases).flat_map(complaints).collect::<Vec<_>>());
        let threads: Vec<_> = cases.chunks(share).map(spawn).collect();
        threads.into_iter().flat_map(|thread| thread.join().expect("no check panics")).collect()
    })
}

pub fn outcome(twin: &Twin, options: &Options) -> Outcome {
    match &twin.header.asked {
        Some(asked) => asked.outcome(&twin.module.words, options, asked.device(options).as_ref()),
        None => Validator::new().validate_bytes(&twin.bytes(), options).outcome,
    }
}

/// An outcome in the case's own names.
pub fn describe(twin: &Twin, outcome: Outcome) -> String {
    let diagnostic = match outcome {
        Outcome::Valid => return "valid".into(),
        Outcome::Undecided(reason) => return format!("undecided: {reason}"),
        Outcome::Invalid(diagnostic) => diagnostic,
    };
    let mut text = format!("{}: ", diagnostic.rule.name());
    // A placeholder that does not render is reported with the declarations.
    let _ = write!(text, "{diagnostic}");
    for id in diagnostic.ids() {
        if let Some(name) = twin.module.names.get((id as usize).wrapping_sub(1)) {
            text += &format!(", %{id} is {name}");
        }
    }
    if let Some(index) = twin.module.starts.iter().position(|&start| start == diagnostic.offset as usize) {
        text += &format!("\n    at `{}`", twin.instructions[index]);
    }
    text
}

/// A passing twin is valid, and a failing one breaks exactly its rule.
pub fn check_verdict(case: &Case, twin: &Twin) -> Result<()> {
    let found = outcome(twin, &twin.header.options);
    let diagnostic = match (case.rule_of(twin), found) {
        (_, Outcome::Undecided(Undecided::FeatureOff(feature))) if !feature.is_on() => return Ok(()),
        (None, Outcome::Valid) => return Ok(()),
        (Some(name), Outcome::Invalid(diagnostic)) if diagnostic.rule.name() == name => diagnostic,
        (Some(name), _) if rule_named(name).is_none() => bail!("no rule has that name; got {}", describe(twin, found)),
        _ => bail!("got {}", describe(twin, found)),
    };
    let is_complete = twin.has_raw_words() || diagnostic.ids().all(|id| id != 0);
    ensure!(is_complete, "the message lacks a value: {}", describe(twin, found));
    if diagnostic.rule.is_stricter() {
        let mut options = twin.header.options;
        options.like_spirv_val = true;
        let lenient = outcome(twin, &options);
        ensure!(lenient == Outcome::Valid, "with --like-spirv-val, got {}", describe(twin, lenient));
    }
    Ok(())
}

fn renders(rule: &'static Rule) -> bool {
    let Outcome::Invalid(mut diagnostic) = Validator::new().validate(&[], &Options::default()).outcome else {
        panic!("an empty module is invalid")
    };
    diagnostic.rule = rule;
    let values = rule.message().matches('{').count() + rule.message().matches("{operand}").count();
    let mut text = String::new();
    values <= diagnostic.args.len() && write!(text, "{diagnostic}").is_ok() && !text.contains(['{', '}'])
}

/// Complains of each rule of the chosen topics that has no case, shares its name or has a broken message.
pub fn check_declarations(cases: &[Case], is_chosen: impl Fn(&str) -> bool) -> Vec<String> {
    let covered: HashSet<&str> = cases.iter().filter_map(|case| case.rule.as_deref()).collect();
    let mut failures = Vec::new();
    for topic in spvgate::topics().iter().filter(|topic| is_chosen(topic.name)) {
        for &rule in topic.rules {
            let faults = [
                (!covered.contains(rule.name()), "has no case"),
                (
                    spvgate::rules().filter(|other| other.code() >> 1 == rule.code() >> 1).count() > 1,
                    "shares its name or its code",
                ),
                (!renders(rule), "has a placeholder that is unknown, or too many"),
            ];
            let found = faults.iter().filter(|(is_found, _)| *is_found);
            failures.extend(found.map(|(_, fault)| format!("{}: the rule {} {fault}", topic.name, rule.name())));
        }
    }
    failures
}
