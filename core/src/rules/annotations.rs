//! Annotation instructions, which apply decorations. `decorations` judges each target where it is defined.

use super::entry::points;
use super::prelude::*;
use super::{decorations, definitions, gates, operands, signature};
use crate::tables::{Decorations, GROUP, Kinds, kinds};

rules! {
    DecorationFitsAnnotation: "{Op} cannot apply {Decoration}";
    StringAnnotationFits stricter("SPIR-V 3.3.3, OpDecorateString"): "{Op} cannot apply {Decoration}, which takes no string";
    NoGlslLayouts ["VUID-StandaloneSpirv-GLSLShared-04669"]: "Vulkan does not have the {Decoration} decoration";
    RoundingModeEnabled: "in Vulkan, FPRoundingMode needs a capability for 16-bit storage";
    FastMathTransformImplies: "AllowTransform needs both AllowContract and AllowReassoc";
    GroupIsGroup: "{id} must be an OpDecorationGroup";
    GroupTargetListedOnce: "{id} is listed twice as a target of the group";
    DecorationOperandFirst: "{id} must be defined before {id}, whose decoration names it";
    DecorationOperandIsConstant stricter("SPIR-V 3.3.3, OpDecorateId"): "{id} is not a suitable constant or variable for {Decoration}";
    HeapLayoutHoldsDescriptor: "{id} must be an array or struct that holds a descriptor, to take {Decoration}";
    HeapStrideIsPositive: "stride {id} must not be zero";
    GroupedTextIsBytes stricter("SPV_KHR_constant_data, UTFEncodedKHR"):
        "{id} must be an array of 8-bit integers, to take UTFEncodedKHR from a group";
    SaturatedIsFloat8 stricter("SPV_EXT_float8"): "{id} must be a conversion to an 8-bit float, to saturate like one";
    TextIsBytes: "{id} must be an array of 8-bit integers, to be UTFEncodedKHR";
}

/// These describe members alone. A group may hold them.
pub(crate) const MEMBERS_ONLY: Kinds = kinds!(RowMajor | ColMajor | MatrixStride | OffsetIdEXT);

pub(crate) const NEVER_ON_MEMBERS: Kinds = kinds!(
    SpecId
        | Block
        | BufferBlock
        | ArrayStride
        | ArrayStrideIdEXT
        | GLSLShared
        | GLSLPacked
        | CPacked
        | Aliased
        | Constant
        | Uniform
        | UniformId
        | SaturatedConversion
        | Index
        | Binding
        | DescriptorSet
        | FuncParamAttr
        | FPRoundingMode
        | FPFastMathMode
        | LinkageAttributes
        | NoContraction
        | InputAttachmentIndex
        | Alignment
        | MaxByteOffset
        | AlignmentId
        | MaxByteOffsetId
        | NoSignedWrap
        | NoUnsignedWrap
        | NonUniform
        | RestrictPointer
        | AliasedPointer
);

fn takes(kind: Decoration, wanted: impl Fn(Kind) -> bool) -> bool {
    Kind::Decoration.entry(kind.0).and_then(|entry| entry.operands().first()).is_some_and(|first| wanted(first.kind))
}

fn takes_ids(kind: Decoration) -> bool {
    takes(kind, |operand| operand.category() == Category::Id)
}

/// Links the current annotation to its target, and returns what that had before.
/// `words` are the decoration and its first parameter.
#[cfg_attr(feature = "fast", inline(always))]
fn link<'a>(cx: &Context<'a>, target: Id, member: Option<u32>, words: [u32; 2]) -> Check<Decorations<'a>> {
    let record = definitions::mention(cx, target, Flags::NONE)?;
    if !record.get().flags.has(Flags::UNDEFINED) {
        rare!(cx, cx.check_at_end()?);
    }
    cx.decorate(record, member, words)
}

/// Decodes the decoration at `index` of the operands. Also returns whether it is one word or none.
#[cfg_attr(feature = "fast", inline(always))]
fn decode(cx: &Context, inst: &Inst, index: usize) -> Check<(Decoration, bool)> {
    let Some((&kind, params)) = inst.operands.get(index..).and_then(<[u32]>::split_first) else {
        fail!(cx, operands::OperandsComplete, inst.op)
    };
    let entry = operands::enumerant(cx, Kind::Decoration, kind)?;
    let is_plain = match params {
        _ if (params.len() <= 1) & (entry.plain_parameters() == Some(params.len())) => true,
        &[built_in] if kind == Decoration::BuiltIn.0 => {
            core::hint::cold_path();
            operands::enumerant(cx, Kind::BuiltIn, built_in).map(|_| true)?
        }
        _ => {
            let traits = Traits::TAKES_TYPES | Traits::TAKES_UNTYPED;
            rare!(cx, operands::list(cx, inst, traits, entry.operands(), params)?);
            if takes_ids(Decoration(kind)) {
                cx.check_at_end()?;
            }
            false
        }
    };
    Ok((Decoration(kind), is_plain))
}

#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn decorate(cx: &Context, inst: &Inst) -> Check {
    let ([target], (kind, is_plain)) = (inst.args(), decode(cx, inst, 1)?);
    let added = Kinds::of(kind);
    if is_plain
        && !added.has(kinds!(GLSLShared | GLSLPacked | UTFEncodedKHR | SaturatedToLargestFloat8NormalConversionEXT))
    {
        // Nothing reads the parameter of a decoration that has none.
        return link(cx, target, None, [kind.0, inst.operands.last().copied().unwrap_or_default()]).map(drop);
    }
    rare!(cx, unusual_decoration(cx, inst))
}

#[inline(never)]
fn unusual_decoration(cx: &Context, inst: &Inst) -> Check {
    let [target, kind, mode] = inst.args();
    link(cx, target, None, [kind, mode])?;
    match Decoration(kind) {
        Decoration::GLSLShared | Decoration::GLSLPacked => require!(cx, !cx.is_vulkan(), NoGlslLayouts, kind),
        Decoration::FPRoundingMode => require!(cx, !cx.is_vulkan() || gates::stores_16_bits(cx), RoundingModeEnabled),
        Decoration::UTFEncodedKHR | Decoration::SaturatedToLargestFloat8NormalConversionEXT => cx.check_at_end()?,
        Decoration::FPFastMathMode => {
            let (mode, implied) = (FPFastMathMode(mode), FPFastMathMode::AllowContract | FPFastMathMode::AllowReassoc);
            require!(
                cx,
                !mode.has(FPFastMathMode::AllowTransform) || mode & implied == implied,
                FastMathTransformImplies
            );
        }
        // spirv-link applies it with OpDecorate, though it takes an id.
        Decoration::ConditionalINTEL => {}
        kind => require!(cx, !takes_ids(kind), DecorationFitsAnnotation, inst.op, kind),
    }
    Ok(())
}

#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn member_decorate(cx: &Context, inst: &Inst) -> Check {
    let ([target, member], (kind, _)) = (inst.args(), decode(cx, inst, 2)?);
    let added = Kinds::of(kind);
    require!(
        cx,
        !added.has(NEVER_ON_MEMBERS) && kind != Decoration::CounterBuffer,
        DecorationFitsAnnotation,
        inst.op,
        kind
    );
    link(cx, target, Some(member), [kind.0, inst.arg(3).unwrap_or_default()]).map(drop)
}

/// The target, the member, the decoration and its parameters, unless they come from a group.
fn parts<'a>(inst: &Inst<'a>) -> (Id, Option<u32>, Decoration, &'a [u32]) {
    let [target, member] = inst.args();
    let member = among!(inst.op, MemberDecorate | MemberDecorateIdEXT | MemberDecorateString).then_some(member);
    let rest = inst.skip(1 + usize::from(member.is_some()));
    (target, member, Decoration(rest.arg(0).unwrap_or_default()), rest.from(1))
}

pub(crate) fn decorate_with_ids(cx: &Context, inst: &Inst) -> Check {
    let (target, member, kind, _) = parts(inst);
    let fits = takes_ids(kind) && member.is_some() == (kind == Decoration::OffsetIdEXT);
    require!(cx, fits, DecorationFitsAnnotation, inst.op, kind);
    cx.check_at_end()?;
    link(cx, target, member, inst.skip(1 + usize::from(member.is_some())).args()).map(drop)
}

pub(crate) fn decorate_with_strings(cx: &Context, inst: &Inst) -> Check {
    let (target, member, kind, _) = parts(inst);
    let fits = takes(kind, |operand| operand == Kind::LiteralString) && kind != Decoration::LinkageAttributes;
    require!(cx, fits, StringAnnotationFits, inst.op, kind);
    if fits { link(cx, target, member, inst.skip(1 + usize::from(member.is_some())).args()).map(drop) } else { Ok(()) }
}

/// The ids that an annotation applies to, each with its member if it names one.
fn targets<'a>(inst: &Inst<'a>) -> impl Iterator<Item = (Id, Option<u32>)> + use<'a> {
    let (mut words, has_members) = match inst.op {
        Op::GroupDecorate | Op::GroupMemberDecorate => (inst.from(1), inst.op == Op::GroupMemberDecorate),
        _ => (inst.operands.get(..1).unwrap_or_default(), false),
    };
    core::iter::from_fn(move || {
        let &target = words.split_off_first()?;
        Some((target, if has_members { words.split_off_first().copied() } else { None }))
    })
}

pub(crate) fn apply_group(cx: &Context, inst: &Inst) -> Check {
    let [group] = inst.args();
    require!(cx, cx.op_of(group) == Op::DecorationGroup, GroupIsGroup, group);
    for (target, member) in targets(inst) {
        let is_repeated = link(cx, target, member, [GROUP.0, 0])?.annotations().next() == Some((inst.offset, 0));
        require!(cx, member.is_some() || !is_repeated, GroupTargetListedOnce, target);
    }
    if seldom!(cx.has(Capability::ConstantDataKHR) | cx.has(Capability::Float8EXT)) {
        cx.check_at_end()
    } else {
        Ok(())
    }
}

/// For an annotation that names ids, or whose target came before it, such as a string or a group.
pub(crate) fn at_end<'a>(cx: &Context<'a>, inst: &Inst<'a>) -> Check {
    if among!(inst.op, Decorate | MemberDecorate | DecorateId | MemberDecorateIdEXT) {
        id_operands(cx, inst)?;
    }
    for (target, _) in targets(inst) {
        if cx.op_of(target) != Op::DecorationGroup {
            late_target(cx, inst, target)?;
        }
        // A target is judged once, at the last annotation of each of its chains.
        let is_last = |chain: Decorations| chain.annotations().next().is_some_and(|(last, _)| last == inst.offset);
        if cx.def(target).offset < inst.offset
            && (is_last(cx.decorations(target)) || is_last(cx.member_decorations(target)))
        {
            decorations::check(cx, &cx.definition(target), [cx.decorations(target), cx.member_decorations(target)])?;
        }
    }
    Ok(())
}

/// The decorations that limit their targets, and are too rare to be looked for at each definition.
fn late_target(cx: &Context, inst: &Inst, target: Id) -> Check {
    let ([group, own], is_group) = (inst.args(), inst.op == Op::GroupDecorate);
    let applies = |kind: Decoration| {
        if is_group { cx.is_decorated(group, kind) } else { inst.op == Op::Decorate && own == kind.0 }
    };
    if applies(Decoration::UTFEncodedKHR) {
        let is_bytes = cx.ty(target).is_array() && cx.ty(target).element().is(Class::INT.bits(8));
        require!(cx, is_bytes, *if is_group { &GroupedTextIsBytes } else { &TextIsBytes }, target);
    }
    if applies(Decoration::SaturatedToLargestFloat8NormalConversionEXT) {
        let converts = among!(cx.op_of(target), FConvert | ConvertSToF | ConvertUToF | SpecConstantOp);
        require!(cx, converts && cx.type_of(target).holds.has(Holds::FP8), SaturatedIsFloat8, target);
    }
    Ok(())
}

fn id_operands(cx: &Context, inst: &Inst) -> Check {
    let (target, _, kind, params) = parts(inst);
    if !takes_ids(kind) {
        return Ok(());
    }
    let is_id_form = among!(inst.op, DecorateId | MemberDecorateIdEXT);
    for &id in params {
        require!(cx, !is_id_form || cx.def(id).offset < cx.def(target).offset, DecorationOperandFirst, id, target);
        let is_suitable = match kind {
            Decoration::AliasScopeINTEL | Decoration::NoAliasINTEL => cx.op_of(id) == Op::AliasScopeListDeclINTEL,
            Decoration::NodeSharesPayloadLimitsWithAMDX => cx.op_of(id) == Op::TypeNodePayloadArrayAMDX,
            Decoration::PayloadNodeNameAMDX => among!(cx.op_of(id), ConstantStringAMDX | SpecConstantStringAMDX),
            Decoration::ConditionalINTEL => points::is_condition(cx, id),
            Decoration::CounterBuffer => cx.variable(id).is_some() && cx.variable(target).is_some(),
            Decoration::UniformId if cx.integer32(id) == Some(Scope::Invocation.0) => false,
            _ => cx.is_constant(id) && cx.type_of(id).is(Class::INT),
        };
        require!(cx, is_suitable, DecorationOperandIsConstant, id, kind);
        if is_id_form && matches!(kind, Decoration::ArrayStrideIdEXT | Decoration::OffsetIdEXT) {
            cx.needs(Feature::Vendor)?;
            let (ty, is_stride) = (cx.ty(target), kind == Decoration::ArrayStrideIdEXT);
            signature::typed(cx, id, Class::INT32)?;
            require!(
                cx,
                ty.is_array() == is_stride && ty.reaches.has(Holds::DESCRIPTOR),
                HeapLayoutHoldsDescriptor,
                target,
                kind
            );
            require!(cx, !is_stride || cx.integer(id) != Some(0), HeapStrideIsPositive, id);
        }
    }
    Ok(())
}
