//! Makes a whole module of the few instructions that a case writes.

use super::Header;
use super::names::Names;
use super::section::{self, Placed, Section};
use crate::assembler::{Instruction, text};
use anyhow::{Result, ensure};
use spvgate::grammar::{Capability, Kind};
use std::collections::HashSet;

/// A mode that a stage needs, and the other modes that would take its place.
type Mode = (&'static str, &'static [&'static str]);

const LOCAL_SIZE: Mode = ("LocalSize 1 1 1", &["LocalSizeId", "TileShadingRateQCOM"]);
const VERTICES: Mode = ("OutputVertices 3", &[]);

#[rustfmt::skip]
const TERMINATORS: &[&str] = &[
    "OpBranch", "OpBranchConditional", "OpSwitch", "OpReturn", "OpReturnValue", "OpKill", "OpUnreachable",
    "OpTerminateInvocation", "OpIgnoreIntersectionKHR", "OpTerminateRayKHR", "OpEmitMeshTasksEXT", "OpAbortKHR",
];

/// The capabilities and modes that a stage needs.
fn stage_needs(stage: &str) -> (&'static [&'static str], &'static [Mode]) {
    const MESH: &[Mode] = &[
        LOCAL_SIZE,
        VERTICES,
        ("OutputPrimitivesEXT 1", &[]),
        ("OutputTrianglesEXT", &["OutputPoints", "OutputLinesEXT"]),
    ];
    const GEOMETRY: &[Mode] = &[
        ("InputPoints", &["InputLines", "InputLinesAdjacency", "Triangles", "InputTrianglesAdjacency"]),
        ("OutputPoints", &["OutputLineStrip", "OutputTriangleStrip"]),
        ("Invocations 1", &[]),
        VERTICES,
    ];
    match stage {
        "Vertex" => (&["Shader"], &[]),
        "Fragment" => (&["Shader"], &[("OriginUpperLeft", &["OriginLowerLeft"])]),
        "GLCompute" => (&["Shader"], &[LOCAL_SIZE]),
        "Kernel" => (&["Kernel", "Addresses"], &[]),
        "Geometry" => (&["Shader", "Geometry"], GEOMETRY),
        "TessellationControl" => (&["Shader", "Tessellation"], &[VERTICES]),
        "TessellationEvaluation" => (&["Shader", "Tessellation"], &[("Triangles", &["Quads", "Isolines"])]),
        "TaskNV" => (&["Shader", "MeshShadingNV"], &[LOCAL_SIZE]),
        "MeshNV" => (&["Shader", "MeshShadingNV"], MESH),
        "TaskEXT" => (&["Shader", "MeshShadingEXT"], &[LOCAL_SIZE]),
        "MeshEXT" => (&["Shader", "MeshShadingEXT"], MESH),
        _ if stage.ends_with("NV") => (&["Shader", "RayTracingNV"], &[]),
        _ => (&["Shader", "RayTracingKHR"], &[]),
    }
}

struct Builder<'a> {
    header: &'a Header,
    /// What this twin and the passing one write. None of that is supplied, so a `+` line leaves a gap.
    written: Vec<&'a Instruction>,
    names: Names<'a>,
    declared: HashSet<String>,
    module: Vec<Placed>,
}

/// The module for one twin's instructions.
pub fn complete(header: &Header, own: Vec<Placed>, passing: &[Placed]) -> Result<Vec<Instruction>> {
    let definitions = own.iter().filter_map(|(_, each)| Some((each.result.as_ref()?.strip_prefix('%')?, each)));
    let mut builder = Builder {
        header,
        written: own.iter().chain(passing).map(|(_, instruction)| instruction).collect(),
        names: Names(definitions.collect()),
        declared: HashSet::new(),
        module: Vec::new(),
    };
    // A conventional name may be built on the case's own globals, so those go first.
    let (globals, others): (Vec<_>, Vec<_>) =
        own.iter().cloned().partition(|(section, _)| *section == Section::Globals);
    for (section, instruction) in globals.into_iter().chain(others) {
        builder.add(section, instruction);
    }
    builder.main()?;
    builder.entry_points();
    builder.preamble();
    builder.module.sort_by_key(|(section, _)| *section);
    Ok(builder.module.into_iter().map(|(_, instruction)| instruction).collect())
}

impl Builder<'_> {
    /// Adds an instruction, after the conventional names that it is the first to mention.
    fn add(&mut self, section: Section, instruction: Instruction) {
        for name in instruction.operands.iter().filter_map(|operand| operand.strip_prefix('%')) {
            if !self.names.0.contains_key(name)
                && self.declared.insert(name.into())
                && let Some((meaning, needs)) = self.names.meaning(name)
            {
                self.enable(needs);
                self.supply(&format!("%{name} = {meaning}"));
            }
        }
        self.module.push((section, instruction));
    }

    fn supply(&mut self, line: &str) {
        for (section, instruction) in section::place(std::iter::once(line.into())) {
            self.add(section, instruction);
        }
    }

    fn supply_in(&mut self, section: Section, line: &str) {
        text::instructions(line).into_iter().for_each(|instruction| self.add(section, instruction));
    }

    fn section(&self, wanted: Section) -> impl Iterator<Item = &Instruction> {
        self.module.iter().filter(move |(section, _)| *section == wanted).map(|(_, instruction)| instruction)
    }

    fn is_barred(&self, name: &str) -> bool {
        self.header.without.iter().any(|barred| barred == name)
    }

    /// Declares an extension, or a capability with the extension that it needs in this version.
    fn enable(&mut self, name: &str) {
        let (opcode, operand) = if name.starts_with("SPV_") {
            ("OpExtension", format!("\"{name}\""))
        } else {
            ("OpCapability", name.into())
        };
        let mut present = self.written.iter().copied().chain(self.module.iter().map(|(_, instruction)| instruction));
        if name.is_empty()
            || self.is_barred(name)
            || present.any(|each| each.opcode == opcode && each.operand(0) == operand)
        {
            return;
        }
        self.supply(&format!("{opcode} {operand}"));
        let gate = Kind::Capability.value_of(name).and_then(|value| Capability::from_value(value)?.entry().gate());
        let extensions =
            gate.filter(|gate| gate.first > self.header.minor()).into_iter().flat_map(|gate| gate.extensions());
        let preference =
            |name: &&str| (!self.header.extensions.iter().any(|asked| asked == name), !name.starts_with("SPV_KHR"));
        if let Some(extension) = extensions.map(|extension| extension.name()).min_by_key(preference) {
            self.enable(extension);
        }
    }

    fn main(&mut self) -> Result<()> {
        let last = self.section(Section::MainBody).last().map(|instruction| instruction.opcode.clone());
        let has_body = last.is_some() || self.section(Section::MainVariables).next().is_some();
        if self.names.0.contains_key("main") {
            ensure!(!has_body, "the case defines %main, so its other instructions need a function of their own");
        } else if has_body || !self.header.library || self.declared.contains("main") {
            self.supply_in(Section::MainStart, "%main = OpFunction %void None %fn_void  %entry = OpLabel");
            let is_ended = last.is_some_and(|opcode| TERMINATORS.contains(&opcode.as_str()));
            self.supply_in(Section::MainEnd, if is_ended { "OpFunctionEnd" } else { "OpReturn OpFunctionEnd" });
        }
        Ok(())
    }

    fn entry_points(&mut self) {
        let is_written = self.written.iter().any(|each| each.opcode == "OpEntryPoint" && each.operand(1) == "%main");
        if !is_written && !self.header.library {
            self.supply(&format!("OpEntryPoint {} %main \"main\" ...", self.header.stage()));
        }
        let is_listed =
            |class: &str| class != "Function" && (self.header.minor() >= 4 || ["Input", "Output"].contains(&class));
        let variables =
            self.section(Section::Globals).filter(|each| section::is_variable(each) && is_listed(each.operand(1)));
        let interface: Vec<String> = variables.filter_map(|variable| variable.result.clone()).collect();
        let mut entries = Vec::new();
        for (_, entry) in self.module.iter_mut().filter(|(_, each)| each.opcode == "OpEntryPoint") {
            if entry.operands.pop_if(|last| last == "...").is_some() {
                entry.operands.extend(interface.iter().cloned());
            }
            entries.push(entry.clone());
        }
        for entry in entries {
            let (capabilities, modes) = stage_needs(entry.operand(0));
            capabilities.iter().for_each(|capability| self.enable(capability));
            modes.iter().for_each(|mode| self.mode(entry.operand(1), mode));
        }
    }

    fn mode(&mut self, function: &str, (mode, rivals): &Mode) {
        let name = mode.split(' ').next().unwrap_or(mode);
        let values: Vec<_> = rivals.iter().chain([&name]).map(|name| Kind::ExecutionMode.value_of(name)).collect();
        let replaces = |each: &Instruction| {
            each.opcode.starts_with("OpExecutionMode")
                && each.operand(0) == function
                && values.contains(&Kind::ExecutionMode.value_of(each.operand(1)))
        };
        if !self.is_barred(name) && !self.written.iter().copied().chain(self.section(Section::Modes)).any(replaces) {
            self.supply(&format!("OpExecutionMode {function} {mode}"));
        }
    }

    fn preamble(&mut self) {
        let header = self.header;
        if self.section(Section::EntryPoints).next().is_none() {
            stage_needs(header.stage()).0.iter().for_each(|capability| self.enable(capability));
        }
        self.enable(if header.library { "Linkage" } else { "" });
        header.capabilities.iter().chain(&header.extensions).for_each(|name| self.enable(name));
        if self.written.iter().any(|each| each.opcode == "OpMemoryModel") {
            return;
        }
        let has = |name| {
            self.section(Section::Capabilities)
                .any(|each| Kind::Capability.value_of(each.operand(0)) == Kind::Capability.value_of(name))
        };
        let is_kernel = header.stage() == "Kernel" || !has("Shader") && has("Kernel");
        let addressing = match is_kernel && has("Addresses") {
            true => "Physical64",
            false if has("PhysicalStorageBufferAddresses") => "PhysicalStorageBuffer64",
            false => "Logical",
        };
        let memory = match has("VulkanMemoryModel") {
            true => "Vulkan",
            false if is_kernel => "OpenCL",
            false => "GLSL450",
        };
        self.supply(&format!("OpMemoryModel {addressing} {memory}"));
    }
}
