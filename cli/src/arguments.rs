//! The command line.
//!
//! A flag that sets a field of [`Options`] is a row of [`FLAGS`]. Any other is a field of [`Arguments`].

use crate::flags::{FLAGS, Field};
use crate::request::{self, Setting};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, CommandFactory, FromArgMatches, Parser, ValueEnum};
use spvgate::admission::Device;
use spvgate::{Api, Env, Options};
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

    /// Admit for the device in this Vulkan profile, or output of `vulkaninfo --json`
    #[arg(long = "device", value_name = "FILE", help_heading = "Devices and pipelines")]
    device_file: Option<PathBuf>,

    /// The profile to use, if the file has several
    #[arg(long, value_name = "NAME", requires = "device_file", help_heading = "Devices and pipelines")]
    profile: Option<String>,

    /// Set a specialization constant; the others then take their defaults
    #[arg(long, value_name = "ID=VALUE", value_parser = request::setting, help_heading = "Devices and pipelines")]
    pub spec: Vec<Setting>,

    /// Admit and report only the entry points with this name
    #[arg(long, value_name = "NAME", help_heading = "Devices and pipelines")]
    pub entry: Option<String>,

    /// Print what each admitted module needs, as JSON
    #[arg(long, help_heading = "Devices and pipelines")]
    pub reflect: bool,

    /// Match the modules as the stages of one graphics pipeline
    #[arg(long, help_heading = "Devices and pipelines")]
    pub pipeline: bool,

    #[arg(skip)]
    pub device: Option<Device>,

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
    /// Reads the process's arguments, and exits if they cannot be parsed or ask for help.
    pub fn read() -> Result<Self, String> {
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
        if arguments.asks_for_admission() {
            arguments.prepare_admission(matches.value_source("target_env") == Some(ValueSource::CommandLine))?;
        }
        Ok(arguments)
    }

    pub fn asks_for_admission(&self) -> bool {
        self.device_file.is_some() || !self.spec.is_empty() || self.entry.is_some() || self.reflect || self.pipeline
    }

    fn prepare_admission(&mut self, names_env: bool) -> Result<(), String> {
        let mut seen = std::collections::HashSet::new();
        if let Some(repeated) = self.spec.iter().find(|setting| !seen.insert(setting.id)) {
            return Err(format!("--spec gives constant {} two values", repeated.id));
        }
        if self.pipeline && !names_env {
            self.options.env = Env::Vulkan1_4;
        }
        let Some(path) = &self.device_file else { return Ok(()) };
        let mut device = request::read_device(path, self.profile.as_deref())?;
        if names_env {
            let (asked, offered) = (self.target_env, device.env());
            if asked.api() != Api::Vulkan || asked.api_version() > offered.api_version() {
                return Err(format!("the device has only {}, not {}", offered.name(), asked.name()));
            }
            device = device.capped_at(asked.api_version().1.into());
        }
        (self.options, self.device) = (device.applied_to(self.options), Some(device));
        Ok(())
    }
}
