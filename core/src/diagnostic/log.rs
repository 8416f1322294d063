//! Logging through defmt. The wording stays on the host, where a message shows with its placeholders, and then its values.

use crate::{Diagnostic, Feature, Outcome, Refusal, Undecided};
use defmt::{Format, Formatter, write};

impl Format for Diagnostic {
    fn format(&self, out: Formatter) {
        let Self { rule, offset, args, .. } = *self;
        match rule.name() {
            "" => write!(out, "rule {=u32:#010x}", rule.code()),
            name => name.format(out),
        }
        write!(out, " at word {=u32}: {=istr} {=[?; 4]}", offset, (rule.interned)(), args);
        if let Some(vuid) = self.vuid() {
            write!(out, " [{}]", defmt::Display2Format(&vuid));
        }
    }
}

impl Format for Feature {
    fn format(&self, out: Formatter) {
        self.name().format(out);
    }
}

impl Format for Undecided {
    fn format(&self, out: Formatter) {
        write!(out, "{}", defmt::Display2Format(self));
    }
}

impl Format for Refusal {
    fn format(&self, out: Formatter) {
        match self {
            Self::Invalid(diagnostic) => diagnostic.format(out),
            Self::Undecided(reason) => reason.format(out),
        }
    }
}

impl Format for Outcome {
    fn format(&self, out: Formatter) {
        match self {
            Self::Valid => write!(out, "valid"),
            Self::Invalid(diagnostic) => write!(out, "invalid: {}", diagnostic),
            Self::Undecided(reason) => write!(out, "undecided: {}", reason),
        }
    }
}
