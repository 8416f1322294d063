//! The five words that start a module (section 2.3).

use crate::decode::{HEADER_WORDS, Header, MAGIC};
use crate::{Diagnostic, Options, Rule};

rules! {
    LengthIsWholeWords: "the module is {n} bytes long, which is not a whole number of 32-bit words";
    HeaderComplete: "the module has {n} words, fewer than the 5 of a header";
    MagicNumber: "the first word is {hex}, not SPIR-V's magic number";
    VersionKnown: "the version word {hex} names no SPIR-V version from 1.0 to 1.6";
    VersionFitsEnvironment: "the module is SPIR-V 1.{n}, but {env} takes at most 1.{n}";
    IdBoundWithinLimit: "the id bound {n} is over the limit of {n}";
    SchemaIsZero stricter("SPIR-V 2.3"): "the header's reserved word is {hex}, not zero";
}

const NEWEST_MINOR: u32 = 6;

#[cold]
fn broken(rule: &'static Rule, args: &[u32]) -> Diagnostic {
    Diagnostic::new(rule, 0, crate::decode::first(args))
}

/// Runs before any scratch is used, so that what is plainly no module is refused at once.
#[inline(always)]
pub(crate) fn check(bytes: &[u8], options: &Options) -> Result<Header, Diagnostic> {
    let (words, []) = bytes.as_chunks() else { return Err(broken(&LengthIsWholeWords, &[bytes.len() as u32])) };
    let Some(header) = words.first_chunk::<HEADER_WORDS>() else {
        return Err(broken(&HeaderComplete, &[words.len() as u32]));
    };
    let [magic, version, _, bound, _] = header.map(u32::from_ne_bytes);
    let [version, bound] = match magic {
        MAGIC => [version, bound],
        _ if seldom!(magic.swap_bytes() == MAGIC) => [version.swap_bytes(), bound.swap_bytes()],
        _ => return Err(broken(&MagicNumber, &[magic.to_le()])),
    };
    let (minor, newest) = (version >> 8 & 0xff, options.env.spirv_minor().into());
    if version & !0xff00 != 0x1_0000 || minor > NEWEST_MINOR {
        return Err(broken(&VersionKnown, &[version]));
    }
    if minor > newest {
        return Err(broken(&VersionFitsEnvironment, &[minor, options.env as u32, newest]));
    }
    if bound > options.limits.id_bound {
        return Err(broken(&IdBoundWithinLimit, &[bound, options.limits.id_bound]));
    }
    Ok(Header { is_swapped: magic != MAGIC, minor: minor as u8, bound, words: words.len() })
}

/// The compilers that break a stricter rule from valid source, and are excused from it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Compiler {
    /// By itself or under shaderc.
    Glslang,
    Slang,
}

impl Compiler {
    /// The one that the header names as the generator.
    pub fn of(cx: &crate::tables::Context) -> Option<Self> {
        let [_, _, generator] = crate::decode::first(cx.words());
        match generator >> 16 {
            8 | 13 => Some(Self::Glslang),
            40 => Some(Self::Slang),
            _ => None,
        }
    }
}
