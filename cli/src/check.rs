//! Checks one file.

use crate::arguments::Arguments;
use crate::input::{self, NotAModule};
use spvgate::Report;
use spvgate_alloc::Validator;
use std::path::Path;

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
    Validated { bytes: Vec<u8>, report: Report },
}

pub fn check<'a>(validator: &mut Validator, path: &'a Path, arguments: &Arguments) -> Checked<'a> {
    let finding = match input::read(path).map(input::module) {
        Err(error) => Finding::Unreadable(error),
        Ok(Err(cause)) => Finding::NotAModule(cause),
        Ok(Ok(bytes)) => Finding::Validated { report: validator.validate_bytes(&bytes, &arguments.options), bytes },
    };
    Checked { path, finding }
}

impl Finding {
    pub fn status(&self) -> Status {
        match self {
            Self::Validated { report, .. } if report.is_valid() => Status::Admitted,
            Self::Validated { .. } | Self::NotAModule(_) => Status::Refused,
            Self::Unreadable(_) => Status::Trouble,
        }
    }
}
