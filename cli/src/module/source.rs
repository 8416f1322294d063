//! Finds the line of shader source that an instruction came from.

use super::{Instruction, Module};
use spvgate::grammar::{Kind, Op};

/// The file's name and the text come from the module, and are not escaped.
pub struct SourceLine {
    pub file: String,
    pub line: u32,
    pub text: Option<String>,
}

/// A line of embedded source. A `#line` directive renumbers what follows, so only glslang's opening one is followed.
fn line_of(source: &[u8], line: u32) -> Option<String> {
    let source = String::from_utf8_lossy(source);
    let source = source
        .split_once("\n#line 1\n")
        .filter(|(before, _)| before.starts_with("//"))
        .map_or(&*source, |(_, rest)| rest);
    let is_renumbered = source.lines().any(|line| line.trim_start().starts_with("#line"));
    source.lines().nth(line.checked_sub(1)? as usize).filter(|_| !is_renumbered).map(String::from)
}

impl<'a> Module<'a> {
    pub fn source_line(&self, index: usize) -> Option<SourceLine> {
        let earlier = self.instructions[..index].iter().rev();
        // A line's reach ends with its block. Outside functions, compilers mean it for the next instruction only.
        let reach = if self.function_at(index).is_some() { usize::MAX } else { 1 };
        for instruction in earlier.take(reach) {
            match (instruction.op, self.debug_name(instruction)) {
                (Op::Line, _) => return self.core_line(instruction.word(0), instruction.word(1)),
                (_, "DebugLine") => return self.debug_line(instruction, instruction.word(4), instruction.word(5)),
                (Op::NoLine | Op::Label | Op::FunctionEnd, _) | (_, "DebugNoLine") => break,
                _ => {}
            }
        }
        self.declaration_line(self.instructions[index].result()?)
    }

    /// Where debug information says that a global variable is declared.
    pub fn declaration_line(&self, variable: u32) -> Option<SourceLine> {
        let describes =
            |each: &&Instruction| each.word(11) == variable && self.debug_name(each) == "DebugGlobalVariable";
        let found = self.all(Op::ExtInst).find(describes)?;
        self.debug_line(found, found.word(6), found.word(7))
    }

    /// The name of an instruction of the two sets that describe source in the same way, or an empty one.
    fn debug_name(&self, instruction: &Instruction) -> &'static str {
        let set = (instruction.op == Op::ExtInst).then(|| self.extended_set(instruction.word(2))).flatten();
        set.filter(|set| [Kind::ShaderDebug, Kind::OpenClDebug].contains(set))
            .and_then(|set| set.name_of(instruction.word(3)))
            .unwrap_or_default()
    }

    fn string(&self, id: u32) -> Option<&Instruction<'a>> {
        self.definition(id).filter(|string| string.op == Op::String)
    }

    fn core_line(&self, file: u32, line: u32) -> Option<SourceLine> {
        let mut rest = self.instructions.iter().skip_while(|each| each.op != Op::Source || each.word(2) != file);
        let mut source: Vec<u8> = rest.next().iter().flat_map(|first| first.bytes(3)).collect();
        source.extend(rest.take_while(|each| each.op == Op::SourceContinued).flat_map(|each| each.bytes(0)));
        Some(SourceLine { file: self.string(file)?.label(1), line, text: line_of(&source, line) })
    }

    fn debug_line(&self, user: &Instruction, source: u32, line: u32) -> Option<SourceLine> {
        let line = match self.extended_set(user.word(2))? {
            Kind::ShaderDebug => self.definition(line).filter(|constant| constant.op == Op::Constant)?.word(2),
            _ => line,
        };
        let (first, rest) = self.instructions[self.index_of(source)?..].split_first()?;
        let continued = rest.iter().take_while(|each| self.debug_name(each) == "DebugSourceContinued");
        let strings = std::iter::once(first.word(5)).chain(continued.map(|each| each.word(4)));
        // One string may be named again and again, so the text is held to what a module could store.
        let bytes = strings.filter_map(|id| self.string(id)).flat_map(|string| string.bytes(1));
        let text: Vec<u8> = bytes.take(spvgate::MAX_MODULE_BYTES).collect();
        Some(SourceLine { file: self.string(first.word(4))?.label(1), line, text: line_of(&text, line) })
    }
}
