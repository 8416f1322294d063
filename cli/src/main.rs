//! The `spvgate` command.

#![forbid(unsafe_code)]

mod arguments;
mod check;
mod explain;
mod flags;
mod input;
mod module;
mod paths;
mod progress;
mod report;
mod request;

use arguments::Arguments;
use check::Status;
use progress::Progress;
use rayon::prelude::*;
use report::Printout;
use spvgate_alloc::Validator;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

/// So few files are done before threads would have started.
const FEW_FILES: usize = 4;

fn main() -> ExitCode {
    let result = Arguments::read().map_err(io::Error::other).and_then(|arguments| match &arguments.explain {
        Some(query) => explain::explain(query),
        None if arguments.list_rules => explain::list(arguments.format),
        None => validate(&arguments),
    });
    let status = result.unwrap_or_else(|error| {
        // There is nowhere left to report a failure of this write.
        let _ = writeln!(anstream::stderr(), "{}", report::error(&error.to_string()));
        Status::Trouble
    });
    ExitCode::from(status as u8)
}

/// A reader that has seen enough, such as `head`, changes no status.
fn print(mut stream: impl Write, text: &str) -> io::Result<()> {
    match stream.write_all(text.as_bytes()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

fn validate(arguments: &Arguments) -> io::Result<Status> {
    let (files, problems) = paths::expand(&arguments.paths);
    let printouts = match arguments.pipeline {
        true => {
            let stages = check::pipeline(&files, arguments).map_err(io::Error::other)?;
            stages.iter().map(|checked| report::printout(checked, arguments)).collect()
        }
        false => check_all(&files, arguments),
    };
    let mut errors: String = printouts.iter().map(|printout| &*printout.stderr).collect();
    errors.extend(problems.iter().map(|problem| report::error(problem) + "\n"));
    let refused = printouts.iter().filter(|printout| printout.status != Status::Admitted).count();
    if refused > 0 && files.len() > 1 && !errors.is_empty() {
        errors += &(report::error(&format!("{refused} of {} files did not pass", files.len())) + "\n");
    }
    print(io::stdout(), &printouts.iter().map(|printout| &*printout.stdout).collect::<String>())?;
    print(anstream::stderr(), &errors)?;
    let statuses = printouts.iter().map(|printout| printout.status).chain(problems.iter().map(|_| Status::Trouble));
    Ok(statuses.max().unwrap_or(Status::Admitted))
}

/// Checks the files on all cores, and gives their printouts in order.
fn check_all(files: &[PathBuf], arguments: &Arguments) -> Vec<Printout> {
    let check =
        |validator: &mut Validator, path| report::printout(&check::check(validator, path, arguments), arguments);
    if files.len() <= FEW_FILES {
        let mut validator = Validator::new();
        return files.iter().map(|path| check(&mut validator, path)).collect();
    }
    let progress = Progress::new(files.len());
    let checks = files.par_iter().map(PathBuf::as_path).map_init(Validator::new, check);
    let printouts = checks.inspect(|_| progress.count_file()).collect();
    progress.erase();
    printouts
}
