//! The command line.
//!
//! A flag that sets a field of [`Options`] is a row of [`FLAGS`]. Any other is a field of [`Arguments`].

use crate::flags::{FLAGS, Field};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgAction, CommandFactory, FromArgMatches, Parser, ValueEnum};
use spvgate::{Env, Options};
use std::io::IsTerminal;
use std::path::PathBuf;

const STATUSES: &str = "\
Exit status:
  0  every module is valid
  1  a module is invalid or undecided
  2  the call is wrong, a path is unreadable, or a folder has no modules";

/// Validates SPIR-V modules, and prints nothing if they are valid.
#[derive(Parser)]
#[command(name = "spvgate", version, args_override_self = true, after_help = STATUSES, max_term_width = 120)]
pub struct Arguments {
    /// Modules or hex dumps, folders to search for .spv files, or - for standard input
    #[arg(value_name = "PATH", default_value = "-")]
    pub paths: Vec<PathBuf>,

    /// Where the modules are to run
    #[arg(long, value_name = "ENV", default_value = Options::default().env.name(), value_parser = environments())]
    target_env: Env,

    /// Diagnostics on standard error, or a line of JSON for each file on standard output
    #[arg(long, value_enum, default_value_t = Format::Text)]
    pub format: Format,

    /// Describe the rule with this name or VUID
    #[arg(long, value_name = "RULE", conflicts_with_all = ["paths", "list_rules", "format"])]
    pub explain: Option<String>,

    /// List every rule
    #[arg(long, conflicts_with = "paths")]
    pub list_rules: bool,

    #[arg(skip)]
    pub options: Options,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

fn environments() -> impl TypedValueParser<Value = Env> {
    let mut names: Vec<&str> = Env::ALL.iter().map(|env| env.name()).collect();
    names.sort_unstable();
    PossibleValuesParser::new(names).try_map(|name| Env::named(&name).ok_or("unknown environment"))
}

fn option(&(name, field, help): &(&'static str, Field, &'static str)) -> Arg {
    let checked = move |value: &str| field.set(&mut Options::default(), value).map(|()| value.to_owned());
    let flag = Arg::new(name).long(name).help(help).value_parser(checked);
    match field {
        Field::Switch(_) => {
            flag.action(ArgAction::Set).num_args(0).default_missing_value("").help_heading("Relaxations")
        }
        Field::Limit(_) => flag.value_name("N").help_heading("Limits"),
        Field::Layout(_) => flag.value_name("SIZE:ALIGN").help_heading("Descriptor heaps"),
    }
}

impl Arguments {
    /// Reads the process's arguments, and exits if they are wrong or ask for help.
    pub fn read() -> Self {
        let mut command = Self::command().args(FLAGS.iter().map(option));
        if std::env::args_os().len() == 1 && std::io::stdin().is_terminal() {
            command = command.arg_required_else_help(true);
        }
        let matches = command.get_matches();
        let mut arguments = Self::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
        arguments.options.env = arguments.target_env;
        for (name, field, _) in FLAGS {
            if let Some(value) = matches.get_one::<String>(name) {
                field.set(&mut arguments.options, value).expect("the parser has checked the value");
            }
        }
        arguments
    }
}
