//! Rules, and the small value that says which one a module breaks.

#[cfg(feature = "defmt")]
mod log;
mod text;

use core::fmt;
pub use text::{Message, Vuid};
pub(crate) use text::{list, number};

/// One thing that every valid module must do.
pub struct Rule {
    /// The name, VUID, message and clause, with a NUL between them.
    #[cfg(feature = "names")]
    pub(crate) text: &'static str,
    /// A hash of the name, whose low bit says whether the rule is a stricter one.
    pub(crate) code: u32,
    /// The wording, which stays on the host.
    #[cfg(feature = "defmt")]
    pub(crate) interned: fn() -> defmt::Str,
}

impl Rule {
    pub(crate) const fn code_for(name: &str, is_stricter: bool) -> u32 {
        let (mut hash, mut bytes) = (0x811c_9dc5_u32, name.as_bytes());
        while let [byte, rest @ ..] = bytes {
            (hash, bytes) = ((hash ^ *byte as u32).wrapping_mul(0x0100_0193), rest);
        }
        hash & !1 | is_stricter as u32
    }

    #[cfg(not(feature = "names"))]
    fn part(&self, _: usize) -> &'static str {
        const { "\0".split_at(0).0 }
    }

    #[cfg(feature = "names")]
    fn part(&self, index: usize) -> &'static str {
        let mut rest = self.text;
        for _ in 0..index {
            rest = text::split(rest, 0).1;
        }
        text::split(rest, 0).0
    }

    /// A number that stands for the name, even in a build without names. `spvgate --explain` takes it.
    pub fn code(&self) -> u32 {
        self.code
    }

    /// The stable name, which is empty without the `names` feature. A NUL follows it in memory.
    pub fn name(&self) -> &'static str {
        self.part(0)
    }

    /// The Vulkan valid-usage id, if there is one and the build has `names`. A rule that stands for one VUID of each
    /// built-in has placeholders in it, which [`Diagnostic::vuid`] fills.
    pub fn vuid(&self) -> Option<&'static str> {
        Some(self.part(1)).filter(|vuid| !vuid.is_empty())
    }

    /// The wording, which is empty without the `messages` feature. Each placeholder takes the next value:
    ///
    /// | Placeholder | Shows |
    /// |---|---|
    /// | `{id}` | `%12` |
    /// | `{n}`, `{hex}` | a number |
    /// | `{class}` | a class of types: `a 32-bit float scalar or vector` |
    /// | `{models}` | a set of execution models |
    /// | `{env}`, `{Extension}` | an environment or an extension |
    /// | `{Op}`, `{StorageClass}` or any other [`Kind`](crate::grammar::Kind) | the name of that value |
    /// | `{operand}` | the name of the value in the next place, of the kind in this one |
    /// | `{signed}`, `{feature}`, `{limit}`, `{descriptor}` | a signed number, or a name from Vulkan |
    /// | `{SPIR-V extension}`, `{capability needs}`, `{extension needs}` | a declaration, or what enables it on a device |
    pub fn message(&self) -> &'static str {
        self.part(2)
    }

    /// Whether spirv-val lacks the rule, so that [`Options::like_spirv_val`](crate::Options::like_spirv_val)
    /// turns it off.
    #[inline(always)]
    pub fn is_stricter(&self) -> bool {
        self.code & 1 != 0
    }

    /// The name or, for want of it, the code.
    fn write_name(&self, out: &mut impl fmt::Write) -> fmt::Result {
        if cfg!(feature = "names") {
            return out.write_str(self.name());
        }
        out.write_str("rule 0x")?;
        number::<16>(out, self.code, 8)
    }

    /// For a stricter rule, the clause of the specification that states it.
    pub fn clause(&self) -> Option<&'static str> {
        Some(self.part(3)).filter(|clause| !clause.is_empty())
    }
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        core::ptr::eq(self, other)
    }
}

impl Eq for Rule {}

impl fmt::Debug for Rule {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.write_name(out)
    }
}

/// A broken rule, and where. `Display` gives the VUID and the message on one line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// The rule.
    pub rule: &'static Rule,
    /// The offending instruction, in words from the start of the module. Zero for the header or the whole module.
    pub offset: u32,
    /// One value for each placeholder of the rule's message.
    pub args: [u32; 4],
    #[cfg(feature = "admission")]
    pub(crate) is_specialized: bool,
}

impl Diagnostic {
    #[inline(always)]
    pub(crate) const fn new(rule: &'static Rule, offset: u32, args: [u32; 4]) -> Self {
        Self {
            rule,
            offset,
            args,
            #[cfg(feature = "admission")]
            is_specialized: false,
        }
    }

    /// Whether the module is valid as it stands, and breaks the rule only with the values of its specialization constants.
    pub const fn is_specialized(&self) -> bool {
        #[cfg(feature = "admission")]
        return self.is_specialized;
        #[cfg(not(feature = "admission"))]
        false
    }

    fn vuid_template(&self) -> Option<&'static str> {
        self.rule
            .vuid()
            .or(self.is_specialized().then_some("VUID-VkPipelineShaderStageCreateInfo-pSpecializationInfo-06849"))
    }

    /// The Vulkan valid-usage id, if the rule has one.
    pub fn vuid(&self) -> Option<Vuid> {
        self.vuid_template().map(|_| Vuid(*self))
    }

    /// The message alone, with its values filled in.
    pub fn message(&self) -> Message {
        Message(*self)
    }

    /// The ids that the message names. The first is the one at fault.
    pub fn ids(&self) -> impl Iterator<Item = u32> + use<> {
        let names = text::pieces(self.rule.message()).map(|(_, placeholder)| placeholder);
        let slots = names.flat_map(|name| core::iter::repeat_n(name, if name == "operand" { 2 } else { 1 }));
        slots.zip(self.args).filter(|&(name, _)| name == "id").map(|(_, id)| id)
    }

    /// Writes what `Display` does, without `core::fmt`'s machinery.
    pub fn write_to(&self, out: &mut impl fmt::Write) -> fmt::Result {
        if let Some(vuid) = self.vuid() {
            out.write_str("[")?;
            vuid.write_to(out)?;
            out.write_str("] ")?;
        }
        self.message().write_to(out)
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.write_to(out)
    }
}

impl core::error::Error for Diagnostic {}
