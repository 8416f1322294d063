//! Which decorations an id or a member may have together, judged where the id is defined.

pub(crate) mod targets;

use super::annotations::NEVER_ON_MEMBERS;
use super::prelude::*;
use crate::tables::{Applied, Decorations, Def, Kinds, kinds};

rules! {
    DecoratedOnce: "{id} or one of its members has {Decoration} twice";
    DecoratedOnceWithGroups stricter("SPIR-V 3.2.19"): "{id} or one of its members has {Decoration} twice, once from a group";
    ParameterExtendsOneWay stricter("SPIR-V 3.2.18"): "{id} cannot have both Zext and Sext";
    DecorationsExclude: "{id} or one of its members has both {Decoration} and {Decoration}";
    DecorationsExcludeWithGroups stricter("SPIR-V 2.16.2, 2.18.2"):
        "{id} or one of its members has both {Decoration} and {Decoration}, one of them from a group";
    DecoratedMemberExists: "{id} is not a struct with a member {n}";
    StringDecoratedMemberExists stricter("SPIR-V 3.3.3, OpMemberDecorateString"): "{id} is not a struct with a member {n}";
    GroupTakesPlainDecorations: "{id} is a decoration group, which {Op} cannot target";
    GroupIsDecoratedFirst stricter("SPIR-V 3.3.3, OpDecorationGroup"): "the decorations of group {id} must come before it";
    GroupDecorationFitsTarget stricter("SPIR-V 3.2.19"): "{Decoration} comes from a group, and does not apply to {id}";
    VulkanModelReplacesDecoration: "the Vulkan memory model has no {Decoration} decoration, which {id} or one of its members has";
}

type Pairs = [(Decoration, Decoration)];

const EXCLUSIVE: &Pairs = &[
    (Decoration::Block, Decoration::BufferBlock),
    (Decoration::Restrict, Decoration::Aliased),
    (Decoration::RestrictPointer, Decoration::AliasedPointer),
    (Decoration::NoContraction, Decoration::FPFastMathMode),
];
const EXCLUSIVE_ON_MEMBERS: &Pairs =
    &[(Decoration::RowMajor, Decoration::ColMajor), (Decoration::Offset, Decoration::OffsetIdEXT)];

/// These may not suit the others on their target.
const CHOOSY: Kinds =
    kinds!(BufferBlock | Aliased | AliasedPointer | FPFastMathMode | Coherent | Volatile).or(Kinds::IRREGULAR);
const CHOOSY_ON_MEMBERS: Kinds =
    kinds!(RowMajor | OffsetIdEXT | Coherent | Volatile | Component).or(NEVER_ON_MEMBERS).or(Kinds::IRREGULAR);

/// Judges the decorations of an instruction's result, and those of its members.
#[inline(always)]
pub(crate) fn check<'a>(cx: &Context<'a>, inst: &Inst<'a>, [own, members]: [Decorations<'a>; 2]) -> Check {
    if seldom!(own.kinds().has(CHOOSY)) {
        together(cx, inst.result, own, EXCLUSIVE)?;
    }
    if seldom!(!members.is_empty() && (inst.op != Op::TypeStruct || members.kinds().has(CHOOSY_ON_MEMBERS))) {
        each_member(cx, &{ *inst }, members)?;
    }
    if inst.op == Op::DecorationGroup { group(cx, inst.result, own) } else { targets::check(cx, inst, own) }
}

/// Whether [`check`] would find nothing to judge in a result that is no type.
#[inline(always)]
pub(crate) fn suit_any_value<'a>(cx: &Context<'a>, def: Def<'a>) -> bool {
    let judged = (CHOOSY | targets::SELECTIVE | targets::CONDITIONAL)
        .without(kinds!(NoContraction).when(!cx.any_entry_point(Conditions::FAST_MATH_DEFAULT)));
    let suit =
        |own: Kinds| !own.has(judged) || !own.has(judged.without(targets::overlooked_on(def.op, cx.arena.get(def.ty))));
    def.op != Op::DecorationGroup
        && cx.all_decorations(def).is_some_and(|[own, members]| members.is_empty() && suit(own.kinds()))
}

fn op_at(cx: &Context, offset: u32) -> Op {
    Op(cx.words_at(offset).first().map_or(0, |&head| head as u16))
}

/// The opcode of each annotation that names the target itself.
pub(crate) fn annotators<'r>(cx: &'r Context, own: &'r Decorations) -> impl Iterator<Item = Op> {
    own.annotations().map(|(offset, _)| op_at(cx, offset))
}

#[cold]
fn group(cx: &Context, id: Id, own: Decorations) -> Check {
    let members = cx.member_decorations(id);
    for op in annotators(cx, &own).chain(annotators(cx, &members)) {
        require!(cx, op == Op::Decorate, GroupTakesPlainDecorations, id, op);
    }
    require!(cx, cx.at.get() == cx.def(id).offset, GroupIsDecoratedFirst, id);
    Ok(())
}

/// Whether spirv-val's rules on repeats, exclusions and targets see this decoration.
fn is_direct(applied: &Applied) -> bool {
    !applied.is_from_group && among!(applied.op, Decorate | MemberDecorate | MemberDecorateIdEXT)
}

#[cold]
fn has_directly(cx: &Context, decorations: Decorations, kind: Decoration) -> bool {
    decorations.iter(cx).any(|applied| applied.kind == kind && is_direct(&applied))
}

#[inline(never)]
fn together(cx: &Context, id: Id, decorations: Decorations, exclusive: &Pairs) -> Check {
    let kinds = decorations.kinds();
    for &(one, other) in exclusive {
        if kinds.has(Kinds::of(one)) && kinds.has(Kinds::of(other)) {
            let is_seen = match other {
                // Of this pair, spirv-val overlooks only a later one that comes from a group.
                Decoration::FPFastMathMode => (decorations.iter(cx))
                    .find(|applied| applied.kind == one || applied.kind == other)
                    .is_some_and(|latest| is_direct(&latest)),
                _ => has_directly(cx, decorations, one) && has_directly(cx, decorations, other),
            };
            cx.broken(if is_seen { &DecorationsExclude } else { &DecorationsExcludeWithGroups }, [id, one.0, other.0])?;
        }
    }
    if let Some(kind) = (kinds & kinds!(Coherent | Volatile)).iter().next() {
        require!(cx, !cx.memory_model_is(MemoryModel::Vulkan), VulkanModelReplacesDecoration, id, kind);
    }
    if kinds.has(Kinds::IRREGULAR) { repeats(cx, id, decorations) } else { Ok(()) }
}

#[cold]
fn repeats(cx: &Context, id: Id, decorations: Decorations) -> Check {
    // For each decoration, whether it has been seen, and whether directly.
    let mut seen = [(false, false); Kind::Decoration.slots().len()];
    let mut extension = None;
    for applied in decorations.iter(cx) {
        if applied.kind == Decoration::FuncParamAttr && applied.value() <= FunctionParameterAttribute::Sext.0 {
            cx.needs(Feature::Kernel)?;
            require!(cx, *extension.get_or_insert(applied.value()) == applied.value(), ParameterExtendsOneWay, id);
        }
        let may_repeat = matches!(applied.kind, Decoration::UserSemantic | Decoration::FuncParamAttr)
            || among!(applied.op, DecorateId | DecorateString | MemberDecorateString);
        let slot = Kind::Decoration.slot(applied.kind.0).filter(|_| !may_repeat);
        let Some((at_all, directly)) = slot.and_then(|slot| seen.get_mut(slot)) else { continue };
        require!(cx, !(*directly && is_direct(&applied)), DecoratedOnce, id, applied.kind);
        require!(cx, !*at_all, DecoratedOnceWithGroups, id, applied.kind);
        (*at_all, *directly) = (true, *directly || is_direct(&applied));
    }
    Ok(())
}

#[inline(never)]
fn each_member<'a>(cx: &Context<'a>, inst: &Inst<'a>, all: Decorations) -> Check {
    let (ty, count) = (inst.ty, if inst.op == Op::TypeStruct { inst.ty.count } else { 0 });
    for (offset, member) in all.annotations().filter(|&(_, member)| member >= count) {
        let is_string = op_at(cx, offset) == Op::MemberDecorateString;
        cx.broken(
            if is_string { &StringDecoratedMemberExists } else { &DecoratedMemberExists },
            [inst.result, member],
        )?;
    }
    for index in 0..count {
        let decorations = ty.member_decorations(index);
        together(cx, ty.id, decorations, EXCLUSIVE_ON_MEMBERS)?;
        if let Some(component) = decorations.value(cx, Decoration::Component) {
            targets::component(cx, ty.id, cx.member(ty, index), component)?;
        }
        for kind in (decorations.kinds() & NEVER_ON_MEMBERS).iter() {
            targets::misplaced(cx, inst, decorations, kind, &targets::DecorationFitsTarget)?;
        }
    }
    Ok(())
}
