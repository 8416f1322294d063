//! Importing extended instruction sets, and decoding and placing their instructions.

pub(crate) mod amd;
pub(crate) mod debug_info;
pub(crate) mod descriptions;
pub(crate) mod glsl;
pub(crate) mod opencl;
pub(crate) mod reflection;
pub(crate) mod source;

use super::prelude::*;
use super::signature::{self, Signature};
use super::{debug, layout, operands};
use descriptions::Description;

rules! {
    ImportKnown: "{id} imports an instruction set that is not known, and not named NonSemantic.*";
    NonSemanticImportEnabled: "before SPIR-V 1.6, a non-semantic set needs the SPV_KHR_non_semantic_info extension";
    SetVersionKnown: "the name that {id} imports must end in a version number that its set has";
    GraphDebugImportEnabled: "NonSemantic.Graph.DebugInfo needs the SPV_ARM_graph extension";
    SetIsImport: "{id} must be an OpExtInstImport";
    DebugInfoPlace: "this debug instruction belongs inside a function if it describes code, and among the globals otherwise";
    ForwardRefsAreNonSemantic: "OpExtInstWithForwardRefsKHR is only for non-semantic sets";
    ForwardRefsPresent: "OpExtInstWithForwardRefsKHR must have a forward reference";
}

pub(crate) fn import(cx: &Context, inst: &Inst) -> Check {
    let Some(set) = ExtSet::named(Text(inst.operands).prefix(&mut [0; 48])) else {
        fail!(cx, ImportKnown, inst.result)
    };
    let is_enabled = !set.is_non_semantic() || cx.minor() >= 6 || cx.has_extension(Extension::KHR_non_semantic_info);
    require!(cx, is_enabled, NonSemanticImportEnabled);
    let version = if matches!(set, ExtSet::GLSL | ExtSet::OPENCL) { 0 } else { version(cx, inst, set)? };
    cx.set_slot(inst.result, u32::from(set.0) | version << VERSION_SHIFT);
    Ok(())
}

/// An import's slot has its set in the low byte, and its version above that.
const VERSION_SHIFT: u32 = 8;

/// The number that ends an import's name, if some rule asks for it, or zero.
#[inline(never)]
fn version(cx: &Context, inst: &Inst, set: ExtSet) -> Check<u32> {
    match set.instructions() {
        Some(Kind::ArmMl) => cx.needs(Feature::Tensors)?,
        _ if describes(set).is_some() => cx.needs(Feature::DebugInfo)?,
        _ => return Ok(0),
    }
    let append =
        |number: u32, byte: u8| Some((number * 10 + char::from(byte).to_digit(10)?).min(u32::MAX >> VERSION_SHIFT));
    let version = Text(inst.operands).bytes().skip(set.stem_len()).try_fold(0, append).unwrap_or(0);
    let is_known = match set.instructions() {
        Some(Kind::ShaderDebug) => version >= 100,
        Some(Kind::GraphDebug | Kind::ArmMl) => version == 1,
        _ => true,
    };
    require!(cx, is_known, SetVersionKnown, inst.result);
    require!(cx, set != ExtSet::GRAPH_DEBUG || cx.has_extension(Extension::ARM_graph), GraphDebugImportEnabled);
    Ok(version)
}

/// The set's instructions, if they describe the module and have rules of their own.
#[inline(always)]
fn describes(set: ExtSet) -> Option<Kind> {
    set.instructions()
        .filter(|&kind| matches!(kind, Kind::ShaderDebug | Kind::OpenClDebug | Kind::GraphDebug | Kind::Clspv))
}

/// A debug or reflection instruction, as soon as all that it names is defined.
#[inline(never)]
pub(crate) fn once_defined<'a>(cx: &Context<'a>, inst: &Inst<'a>) -> Check {
    let [import, number] = inst.args();
    set_of(cx, import).and_then(describes).map_or(Ok(()), |set| operands_described(cx, inst, set, number))
}

/// An OpExtInstWithForwardRefsKHR, at the module's end. What was defined after it has the same limits on its use.
#[cold]
pub(crate) fn forward_operands<'a>(cx: &Context<'a>, inst: &Inst<'a>) -> Check {
    cx.needs(Feature::DebugInfo)?;
    let traits = Traits::NON_SEMANTIC | Traits::TAKES_TYPES | Traits::TAKES_UNTYPED;
    for (index, &id) in (2..).zip(inst.from(2)).filter(|&(_, &id)| cx.def(id).offset >= inst.offset) {
        operands::unusual_id(cx, inst, traits, index, id)?;
    }
    once_defined(cx, inst)
}

#[inline(always)]
fn operands_described<'a>(cx: &Context<'a>, inst: &Inst<'a>, set: Kind, number: u32) -> Check {
    cx.needs(Feature::DebugInfo)?;
    let [import] = inst.args();
    let slot = cx.slot(cx.def(import));
    require!(cx, inst.ty.op == Op::TypeVoid, descriptions::DescriptionIsVoid, inst.ty);
    let description = &Description { cx, inst: inst.skip(2), import, set, version: slot >> VERSION_SHIFT };
    match set {
        Kind::Clspv => reflection::clspv(description, Clspv(number)),
        Kind::GraphDebug => reflection::graph(description, GraphDebug(number)),
        _ => debug_info::instruction(description, ShaderDebug(number)),
    }
}

#[inline(always)]
fn description<'a>(cx: &Context<'a>, inst: &Inst<'a>, set: Kind, number: u32) -> Check {
    cx.needs(Feature::DebugInfo)?;
    let [.., function]: [Id; 4] = inst.args();
    let may_wait = match (set, ShaderDebug(number)) {
        (Kind::ShaderDebug, ShaderDebug::DebugFunctionDefinition) => {
            debug_info::definition(cx, function).map(|()| false)?
        }
        (Kind::OpenClDebug, ShaderDebug::DebugFunction | ShaderDebug::DebugTypeComposite) => true,
        // A graph's extent is not known before its end.
        (Kind::GraphDebug, _) => true,
        _ => false,
    };
    match may_wait || inst.op == Op::ExtInstWithForwardRefsKHR {
        true => cx.check_at_end(),
        false if cfg!(feature = "fast") && set == Kind::ShaderDebug => operands_described(cx, inst, set, number),
        false => once_defined(cx, inst),
    }
}

/// The set that an id imports.
#[inline(always)]
pub(crate) fn set_of(cx: &Context, import: Id) -> Option<ExtSet> {
    let def = cx.def(import);
    (def.op == Op::ExtInstImport).then(|| ExtSet(cx.slot(def) as u8))
}

/// Whether a debug instruction's operand, counted from the set, may be defined later.
pub(crate) fn may_refer_forward(cx: &Context, inst: &Inst, index: usize) -> bool {
    let [import, number] = inst.args();
    let first_member = match set_of(cx, import).filter(|_| inst.op == Op::ExtInst).and_then(ExtSet::instructions) {
        Some(Kind::OpenClDebug) => 11,
        Some(Kind::DebugInfo) => 10,
        _ => return false,
    };
    match DebugInfo(number) {
        DebugInfo::DebugFunction => index == 11,
        DebugInfo::DebugTypeComposite => index >= first_member,
        _ => false,
    }
}

#[inline(always)]
pub(crate) fn instruction<'a>(cx: &Context<'a>, inst: &Inst<'a>) -> Check {
    let &[import, number, ..] = inst.operands else { fail!(cx, operands::OperandsComplete, inst.op) };
    let Some(set) = set_of(cx, import) else { fail!(cx, SetIsImport, import) };
    match set {
        ExtSet::GLSL if inst.op == Op::ExtInst => {
            place(cx, inst, ExtSet::GLSL, number)?;
            glsl::instruction(cx, inst, number)
        }
        _ if !cfg!(feature = "fast") => of_another_set(cx, inst, set, number),
        ExtSet::SHADER_DEBUG if number == ShaderDebug::DebugLine.0 => debug_line(cx, inst),
        ExtSet::SHADER_DEBUG => of_shader_debug(cx, inst, number),
        ExtSet::OPENCL => of_opencl(cx, inst, number),
        _ => of_another_set(cx, inst, set, number),
    }
}

// Half of a debug build is of one set, and a third of that is one instruction, so each has its own copy.
// So has the set that kernels use.

#[inline(never)]
fn debug_line<'a>(cx: &Context<'a>, inst: &Inst<'a>) -> Check {
    of_set(cx, inst, ExtSet::SHADER_DEBUG, ShaderDebug::DebugLine.0)
}

#[inline(never)]
fn of_shader_debug<'a>(cx: &Context<'a>, inst: &Inst<'a>, number: u32) -> Check {
    of_set(cx, inst, ExtSet::SHADER_DEBUG, number)
}

#[inline(never)]
fn of_opencl<'a>(cx: &Context<'a>, inst: &Inst<'a>, number: u32) -> Check {
    of_set(cx, inst, ExtSet::OPENCL, number)
}

#[inline(never)]
fn of_another_set<'a>(cx: &Context<'a>, inst: &Inst<'a>, set: ExtSet, number: u32) -> Check {
    of_set(cx, inst, set, number)
}

#[inline(always)]
fn of_set<'a>(cx: &Context<'a>, inst: &Inst<'a>, set: ExtSet, number: u32) -> Check {
    let words = inst.from(2);
    let traits = Traits::DECODES_ITSELF
        | Traits::TAKES_UNTYPED
        | (Traits::NON_SEMANTIC | Traits::TAKES_TYPES).when(set.is_non_semantic())
        | (Traits::DESCRIBES | Traits::TAKES_TYPES).when(set.is_debug_info());
    place(cx, inst, set, number)?;
    if inst.op == Op::ExtInstWithForwardRefsKHR {
        cx.needs(Feature::DebugInfo)?;
        cx.check_at_end()?;
        require!(cx, set.is_non_semantic(), ForwardRefsAreNonSemantic);
        require!(cx, words.iter().any(|&id| id == inst.result || cx.is(id, Flags::UNDEFINED)), ForwardRefsPresent);
    }

    let entry = set.instructions().and_then(|kind| kind.entry(number));
    if set.is_non_semantic() {
        // Every operand is an id, and a newer version of the set may add more of them.
        let next = entry.and_then(|entry| entry.operands().get(words.len()));
        require!(cx, next.is_none_or(|next| next.quantity != Quantity::One), operands::OperandsComplete, inst.op);
        cx.mark(inst.result, Flags::NON_SEMANTIC);
        operands::ids(cx, inst, traits, 2)?;
        if set == ExtSet::PRINTF {
            return printf(cx, inst, number);
        }
        let Some(set) = describes(set) else { return Ok(()) };
        return description(cx, inst, set, number);
    }
    let Some(entry) = entry else {
        fail!(cx, operands::EnumerantKnown, set.instructions().unwrap_or(Kind::Op).0, number)
    };
    operands::inline_list(cx, inst, traits, entry.operands(), words)?;
    match set.instructions() {
        Some(Kind::OpenCl) => opencl::instruction(cx, &inst.skip(2), OpenCl(number)),
        Some(Kind::OpenClDebug) => description(cx, inst, Kind::OpenClDebug, number),
        Some(kind) => amd::instruction(cx, &inst.skip(2), kind, number),
        None => Ok(()),
    }
}

/// Checks a row of GLSL.std.450 or OpenCL.std, in which spirv-val takes microscaling floats for IEEE ones.
#[inline(always)]
fn mathematics(cx: &Context, inst: &Inst, row: &Signature) -> Check {
    if !inst.ty.holds.has(Holds::MICROSCALING) {
        return signature::inline_check(cx, inst, row);
    }
    core::hint::cold_path();
    require!(cx, inst.ty.is(row.result), signature::StrictResultTypeFits, inst.ty, row.result);
    signature::check(cx, inst, &Signature { result: row.result.or_minifloats(), ..*row })
}

/// The only instruction of NonSemantic.DebugPrintf.
const DEBUG_PRINTF: u32 = 1;

#[cold]
fn printf(cx: &Context, inst: &Inst, number: u32) -> Check {
    require!(cx, inst.ty.op == Op::TypeVoid, descriptions::DescriptionIsVoid, inst.ty);
    if number != DEBUG_PRINTF {
        return Ok(());
    }
    let Some(format) = inst.arg(2) else { fail!(cx, operands::OperandsComplete, inst.op) };
    descriptions::defined_by(cx, format, Op::String)
}

#[inline(always)]
fn place(cx: &Context, inst: &Inst, set: ExtSet, number: u32) -> Check {
    debug::no_line(cx, inst)?;
    let places = if set.is_debug_info() {
        use ShaderDebug as Debug;
        let describes_code = match Debug(number) {
            Debug::DebugScope | Debug::DebugNoScope | Debug::DebugDeclare | Debug::DebugValue => true,
            Debug::DebugLine | Debug::DebugNoLine | Debug::DebugFunctionDefinition => set.is_non_semantic(),
            _ => false,
        };
        let places = if describes_code { Place::FUNCTION } else { Place::GLOBALS };
        require!(cx, cx.is_in(places | Place::GRAPH | Place::BETWEEN_GRAPHS), DebugInfoPlace);
        places
    } else {
        Place::BLOCK | Place::MODULE.when(set.is_non_semantic())
    };
    // The form with forward references counts as one of a graph's operations.
    let is_aside = set.is_non_semantic() && inst.op == Op::ExtInst;
    let in_graphs =
        Place::GRAPH_INPUTS | Place::GRAPH_BODY | (Place::GRAPH_OUTPUTS | Place::BETWEEN_GRAPHS).when(is_aside);
    if !cx.is_in(places | in_graphs) {
        return layout::misplaced(cx, inst.op, Place::BLOCK);
    }
    // The older debug sets may stand among variables and phis, and non-semantic sets among a graph's inputs.
    let keeps_head = if set.is_non_semantic() { is_aside && cx.is_in(Place::GRAPH) } else { set.is_debug_info() };
    if !keeps_head {
        layout::leave_head(cx);
        // One that stands just before the first block comes before its variables too.
        if seldom!(cx.is_in(Place::PARAMETERS)) && cx.body.parameters.get().is_empty() {
            cx.place.set(Place::BETWEEN_BLOCKS);
        }
    }
    Ok(())
}
