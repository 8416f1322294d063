//! Checks one file, or the files of a pipeline.

use crate::arguments::Arguments;
use crate::input::{self, NotAModule};
use crate::request::{self, Values};
use spvgate::Report;
use spvgate_alloc::{Reflection, Validator};
use std::path::{Path, PathBuf};

/// The exit status. The worst of all files wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Admitted = 0,
    Refused = 1,
    Trouble = 2,
}

pub struct Checked<'a> {
    pub path: &'a Path,
    pub finding: Finding,
}

pub enum Finding {
    Unreadable(std::io::Error),
    NotAModule(NotAModule),
    /// The arguments do not fit the module.
    WrongCall(String),
    Validated {
        bytes: Vec<u8>,
        report: Report,
        reflection: Option<Box<Reflection>>,
    },
}

pub fn check<'a>(validator: &mut Validator, path: &'a Path, arguments: &Arguments) -> Checked<'a> {
    let (finding, values) = find(validator, path, arguments);
    Checked {
        path,
        finding: request::all_are_known([&values], arguments).map_or_else(Finding::WrongCall, |()| finding),
    }
}

fn find(validator: &mut Validator, path: &Path, arguments: &Arguments) -> (Finding, Values) {
    let finding = match input::read(path).map(input::module) {
        Err(error) => Finding::Unreadable(error),
        Ok(Err(cause)) => Finding::NotAModule(cause),
        Ok(Ok(bytes)) if !arguments.asks_for_admission() => {
            Finding::Validated { report: validator.validate_bytes(&bytes, &arguments.options), bytes, reflection: None }
        }
        Ok(Ok(bytes)) => match Values::for_module(validator, &bytes, arguments) {
            Err(message) => Finding::WrongCall(message),
            Ok(values) => {
                let own = |view: &spvgate::admission::Reflection| {
                    arguments.reflect.then(|| Box::new(Reflection::new(view, &bytes)))
                };
                let (report, reflection) = validator.admit_with(&bytes, &values.request(arguments), own);
                return (Finding::Validated { bytes, report, reflection: reflection.flatten() }, values);
            }
        },
    };
    (finding, Values::default())
}

/// Checks each file and, if all pass, that their entry points are the stages of a pipeline.
pub fn pipeline<'a>(paths: &'a [PathBuf], arguments: &Arguments) -> Result<Vec<Checked<'a>>, String> {
    let mut validator = Validator::new();
    let (mut findings, values): (Vec<_>, Vec<_>) =
        paths.iter().map(|path| find(&mut validator, path, arguments)).unzip();
    request::all_are_known(&values, arguments)?;
    let stages = findings.iter().zip(&values).map(|(finding, values)| match finding {
        Finding::Validated { bytes, report, .. } if report.is_valid() => Some((&bytes[..], values.request(arguments))),
        _ => None,
    });
    if let Some(Err(fault)) = stages.collect::<Option<Vec<_>>>().map(|stages| validator.link(&stages))
        && let Finding::Validated { report, reflection, .. } = &mut findings[fault.module]
    {
        (report.outcome, *reflection) = (fault.refusal.into(), None);
    }
    Ok(paths.iter().zip(findings).map(|(path, finding)| Checked { path, finding }).collect())
}

impl Finding {
    pub fn status(&self) -> Status {
        match self {
            Self::Validated { report, .. } if report.is_valid() => Status::Admitted,
            Self::Validated { .. } | Self::NotAModule(_) => Status::Refused,
            Self::Unreadable(_) | Self::WrongCall(_) => Status::Trouble,
        }
    }
}
