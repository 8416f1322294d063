//! Words what was found in a file, for people or for programs.

mod causes;
mod diagnostic;
mod listing;
mod reflection;

use crate::arguments::{Arguments, Format};
use crate::check::{Checked, Finding, Status};
use annotate_snippets::{Group, Level, Origin, Renderer};
use serde::Serialize;
use spvgate::Outcome;

/// What to print for one file. Its colours are dropped on the way to anything but a terminal.
pub struct Printout {
    pub status: Status,
    pub stdout: String,
    pub stderr: String,
}

/// A line of `--format json`.
#[derive(Default, Serialize)]
struct Record<'r> {
    file: String,
    outcome: &'static str,
    rule: Option<&'static str>,
    vuid: Option<String>,
    word_offset: Option<u32>,
    message: Option<String>,
    scratch_bytes: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    reflection: Option<reflection::Module<'r>>,
}

/// What `--reflect` alone prints for a file.
#[derive(Serialize)]
struct Reflected<'r> {
    file: String,
    #[serde(flatten)]
    module: reflection::Module<'r>,
}

fn reflected(Checked { path, finding }: &Checked) -> Option<String> {
    let Finding::Validated { reflection: Some(found), .. } = finding else { return None };
    let reflected = Reflected { file: path.to_string_lossy().into(), module: reflection::module(found) };
    Some(serde_json::to_string_pretty(&reflected).expect("a reflection is plain data") + "\n")
}

/// Text that a terminal shows and does not obey.
fn escaped(text: &str) -> String {
    let mut safe = String::new();
    for letter in text.chars() {
        match letter {
            ' '..='~' => safe.push(letter),
            _ => safe.extend(letter.escape_debug()),
        }
    }
    safe
}

fn render(groups: &[Group]) -> String {
    Renderer::styled().render(groups)
}

/// An error that belongs to no module, without a line end.
pub fn error(message: &str) -> String {
    render(&[Group::with_title(Level::ERROR.primary_title(escaped(message)))])
}

pub fn printout(checked: &Checked, arguments: &Arguments) -> Printout {
    let (stdout, stderr) = match arguments.format {
        Format::Text => {
            (reflected(checked).unwrap_or_default(), text(checked, arguments).map_or_default(|text| text + "\n\n"))
        }
        Format::Json => {
            (serde_json::to_string(&record(checked, arguments)).expect("a record is plain data") + "\n", String::new())
        }
    };
    let stdout = if arguments.reflect { reflection::ascii(&stdout) } else { stdout };
    Printout { status: checked.finding.status(), stdout, stderr }
}

fn text(Checked { path, finding }: &Checked, arguments: &Arguments) -> Option<String> {
    let file = || if crate::paths::is_stdin(path) { "<stdin>".into() } else { escaped(&path.to_string_lossy()) };
    let about_file = |title: String, help: Option<&str>| {
        let group = Level::ERROR.primary_title(title).element(Origin::path(file()));
        render(&[group.elements(help.map(|help| Level::HELP.message(help)))])
    };
    Some(match finding {
        Finding::Unreadable(error) => about_file(format!("cannot read the file: {error}"), None),
        Finding::NotAModule(found) => about_file(found.cause.clone(), Some(found.help)),
        Finding::WrongCall(message) => about_file(escaped(message), None),
        Finding::Validated { bytes, report, .. } => match report.outcome {
            Outcome::Valid => return None,
            Outcome::Undecided(reason) => about_file(format!("undecided: {reason}"), None),
            Outcome::Invalid(found) => diagnostic::text(&file(), bytes, &found, arguments.options.env),
        },
    })
}

fn record<'r>(Checked { path, finding }: &'r Checked, arguments: &Arguments) -> Record<'r> {
    let mut record = Record { file: path.to_string_lossy().into(), ..Record::default() };
    (record.outcome, record.message) = match finding {
        Finding::Unreadable(error) => ("undecided", Some(format!("cannot read the file: {error}"))),
        Finding::NotAModule(found) => ("invalid", Some(format!("{}; {}", found.cause, found.help))),
        Finding::WrongCall(message) => ("undecided", Some(message.clone())),
        Finding::Validated { bytes, report, reflection } => {
            record.reflection = reflection.as_deref().map(reflection::module);
            record.scratch_bytes = report.scratch_used;
            match report.outcome {
                Outcome::Valid => ("valid", None),
                Outcome::Undecided(reason) => ("undecided", Some(reason.to_string())),
                Outcome::Invalid(found) => {
                    record.rule = Some(found.rule.name());
                    record.vuid = found.vuid().map(|vuid| vuid.to_string());
                    record.word_offset = Some(found.offset);
                    let cause = causes::likely(bytes, &crate::module::words(bytes), arguments.options.env);
                    (
                        "invalid",
                        Some(format!("{}{}", found.message(), cause.map_or_default(|cause| format!("; {cause}")))),
                    )
                }
            }
        }
    };
    record
}
