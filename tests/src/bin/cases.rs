//! `cargo cases`: runs the rule cases, shows them, or holds them against the reference.

use anyhow::{Result, ensure};
use lexopt::prelude::*;
use spvgate_tests::case::Case;
use spvgate_tests::{fuzzed, reference, runner};
use std::path::{Path, PathBuf};

const USAGE: &str = "usage: cargo cases [TOPIC | RULE | TOPIC:LINE]... [--show] [--export FOLDER] [--reference PREFIX]";

/// A filter takes in the topics below it.
fn covers(filter: &str, topic: &str) -> bool {
    Path::new(topic).starts_with(filter)
}

fn is_chosen(filter: &str, case: &Case) -> bool {
    covers(filter, &case.topic)
        || case.rule.as_deref() == Some(filter)
        || format!("{}:{}", case.topic, case.line) == filter
}

fn show(case: &Case) -> Result<()> {
    for twin in case.twins()? {
        let verdict = runner::describe(&twin, runner::outcome(&twin, &twin.header.options)).replace('\n', "\n;");
        println!("; {case}, {}\n; {verdict}\n{}", case.twin_name(twin.index), twin.assembly());
    }
    Ok(())
}

/// Writes each twin as a seed for the fuzzer.
fn export(cases: &[Case], folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder)?;
    for case in cases {
        for twin in case.twins()? {
            let name = format!("{}-{}-{}.spv", case.topic.replace('/', "-"), case.line, twin.index);
            std::fs::write(folder.join(name), fuzzed::input(&twin.module.words, twin.header.options))?;
        }
    }
    Ok(())
}

fn main() -> Result<()> {
    let (mut filters, mut shows, mut prefix, mut seeds) = (Vec::new(), false, None, None);
    let mut arguments = lexopt::Parser::from_env();
    while let Some(argument) = arguments.next()? {
        match argument {
            Value(filter) => filters.push(filter.string()?.replace(".spvasm", "").replace("tests/cases/", "")),
            Long("show") => shows = true,
            Long("export") => seeds = Some(PathBuf::from(arguments.value()?)),
            Long("reference") => prefix = Some(PathBuf::from(arguments.value()?)),
            _ => anyhow::bail!(USAGE),
        }
    }

    let (mut cases, mut failures) = runner::load();
    failures.extend(runner::check_declarations(&cases, |topic| {
        filters.is_empty() || filters.iter().any(|filter| covers(filter, topic))
    }));
    let unmatched = filters.iter().filter(|filter| !cases.iter().any(|case| is_chosen(filter, case)));
    failures.extend(unmatched.map(|filter| format!("no case matches `{filter}`")));
    cases.retain(|case| filters.is_empty() || filters.iter().any(|filter| is_chosen(filter, case)));
    if let Some(folder) = seeds {
        return export(&cases, &folder);
    }
    if shows {
        cases.iter().try_for_each(show)?;
    }
    failures.extend(runner::check_twins(&cases, runner::check_verdict));
    if let Some(prefix) = prefix {
        failures.extend(runner::check_twins(&cases, |case, twin| reference::check(&prefix, case, twin)));
        failures.dedup();
    }
    failures.iter().for_each(|failure| println!("{failure}"));
    ensure!(failures.is_empty(), "{} failures in {} cases", failures.len(), cases.len());
    println!("; {} cases pass", cases.len());
    Ok(())
}
