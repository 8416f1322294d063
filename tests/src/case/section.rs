//! Finds the section of a module that each written instruction belongs in.

use crate::assembler::{Instruction, text};

/// In the order of a module's layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    Capabilities,
    Extensions,
    Imports,
    MemoryModel,
    SamplerAddressing,
    EntryPoints,
    Modes,
    Sources,
    Names,
    Processes,
    Annotations,
    Globals,
    /// The functions that the case writes out.
    Functions,
    MainStart,
    MainVariables,
    MainBody,
    MainEnd,
    Last,
}

pub type Placed = (Section, Instruction);

const LOCAL_DEBUG_INFO: [&str; 7] =
    ["DebugScope", "DebugNoScope", "DebugDeclare", "DebugValue", "DebugLine", "DebugNoLine", "DebugFunctionDefinition"];

pub fn is_variable(instruction: &Instruction) -> bool {
    matches!(instruction.opcode.as_str(), "OpVariable" | "OpUntypedVariableKHR")
}

/// The section of an instruction that stands outside functions.
pub fn module_section(instruction: &Instruction) -> Option<Section> {
    let name = instruction.opcode.strip_prefix("Op")?;
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    let extended = if starts(&["ExtInst"]) { instruction.operand(2) } else { "" };
    Some(match name {
        "Capability" | "ConditionalCapabilityINTEL" => Section::Capabilities,
        "Extension" | "ConditionalExtensionINTEL" => Section::Extensions,
        "ExtInstImport" => Section::Imports,
        "MemoryModel" => Section::MemoryModel,
        "SamplerImageAddressingModeNV" => Section::SamplerAddressing,
        "EntryPoint" | "ConditionalEntryPointINTEL" => Section::EntryPoints,
        "ExecutionMode" | "ExecutionModeId" => Section::Modes,
        "String" | "Source" | "SourceContinued" | "SourceExtension" => Section::Sources,
        "Name" | "MemberName" => Section::Names,
        "ModuleProcessed" => Section::Processes,
        "GraphConstantARM" | "AsmTargetINTEL" | "AsmINTEL" => Section::Globals,
        "GraphEntryPointARM" => Section::Last,
        _ if name.contains("Decorat") => Section::Annotations,
        _ if starts(&["Type", "Constant", "SpecConstant", "Alias"]) => Section::Globals,
        _ if extended.starts_with("Debug") && !LOCAL_DEBUG_INFO.contains(&extended) => Section::Globals,
        _ if is_variable(instruction) && instruction.operand(1) != "Function" => Section::Globals,
        _ => return None,
    })
}

/// The instructions of the lines, in the order written, each with its section.
pub fn place(lines: impl Iterator<Item = String>) -> Vec<Placed> {
    let mut placed = Vec::new();
    // The section of the function or graph that is being written out.
    let mut open = None;
    for line in lines {
        let (pin, line) =
            line.split_once(": ").filter(|(pin, _)| ["global", "body", "last"].contains(pin)).unwrap_or(("", &line));
        for instruction in text::instructions(line) {
            let opcode = instruction.opcode.as_str();
            match opcode {
                "OpFunction" => open = Some(if pin == "last" { Section::Last } else { Section::Functions }),
                "OpGraphARM" => open = Some(Section::Last),
                _ => {}
            }
            let section = match pin {
                "global" => Section::Globals,
                "last" => Section::Last,
                "body" => open.unwrap_or(Section::MainBody),
                _ => module_section(&instruction).or(open).unwrap_or(match opcode {
                    "OpUndef" => Section::Globals,
                    _ if is_variable(&instruction) => Section::MainVariables,
                    _ => Section::MainBody,
                }),
            };
            if matches!(opcode, "OpFunctionEnd" | "OpGraphEndARM") {
                open = None;
            }
            placed.push((section, instruction));
        }
    }
    placed
}
