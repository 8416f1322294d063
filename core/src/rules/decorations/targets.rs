//! What each decoration may be applied to (section 3.2.19).

use super::{GroupDecorationFitsTarget, has_directly};
use crate::Rule;
use crate::rules::annotations::MEMBERS_ONLY;
use crate::rules::entry::stages;
use crate::rules::prelude::*;
use crate::rules::scopes;
use crate::tables::{Decorations, Kinds, kinds};
use {Decoration as Is, StorageClass as In};

rules! {
    DecorationFitsTarget: "{Decoration} does not apply to {id}, an {Op}";
    DecorationSuitsTarget stricter("SPIR-V 3.2.19"): "{Decoration} does not apply to {id}, an {Op}";
    DecorationSuitsStorage stricter("SPIR-V 3.2.19"): "{Decoration} does not apply to {id}, given its storage class";
    AttachmentIndexOnSubpass stricter("SPIR-V 3.2.19, InputAttachmentIndex"): "{Decoration} is for subpass inputs, not {id}";
    DecorationFitsStorage: "{Decoration} does not apply to {id}, given its storage class";
    LocationStorage ["VUID-StandaloneSpirv-Location-06672"]:
        "{Decoration} is for stage inputs and outputs, ray data and tile images, not {id}";
    BindingStorage ["VUID-StandaloneSpirv-DescriptorSet-06491"]:
        "{Decoration} is for StorageBuffer, Uniform, UniformConstant and tile attachment variables, not {id}";
    UntypedBindingStorage ["VUID-StandaloneSpirv-DescriptorSet-06491"] stricter("Vulkan, Standalone SPIR-V Validation"):
        "{Decoration} is for StorageBuffer, Uniform and UniformConstant variables, not {id}";
    AttachmentIndexStorage ["VUID-StandaloneSpirv-InputAttachmentIndex-06678"]: "{Decoration} is for UniformConstant variables, not {id}";
    InterpolationStorage ["VUID-StandaloneSpirv-Flat-04670"]: "{Decoration} is for Input and Output variables, not {id}";
    PerVertexStorage ["VUID-StandaloneSpirv-PerVertexKHR-06777"]: "{Decoration} is for Input variables, not {id}";
    InvariantStorage ["VUID-StandaloneSpirv-Invariant-04677"]:
        "{Decoration} is for Input and Output variables and their members, not {id}";
    AccessLimitTarget: "{Decoration} is for buffers, storage images and tensors, not {id}";
    ComponentType ["VUID-StandaloneSpirv-Component-10583"]: "Component on {id} needs a numeric scalar or vector, or an array of those";
    ComponentInRange ["VUID-StandaloneSpirv-Component-04920"]: "Component on {id} must be at most 3, not {n}";
    ComponentsFitLocation ["VUID-StandaloneSpirv-Component-04921"]: "from Component {n} on, {id} runs past its location";
    WideComponentsFitLocation ["VUID-StandaloneSpirv-Component-04922"]: "from Component {n} on, 64-bit {id} runs past its location";
    WideComponentIsEven ["VUID-StandaloneSpirv-Component-04923"]: "Component on 64-bit {id} must be 0 or 2, not {n}";
    WideComponentCount ["VUID-StandaloneSpirv-Component-07703"]: "Component on {id} cannot place over two 64-bit components";
    RoundingModeInVulkan ["VUID-StandaloneSpirv-FPRoundingMode-04675"]: "{id} must round by RTE or RTZ, not {FPRoundingMode}";
    RoundedValueIsStored: "{id} has a rounding mode, so it can only be stored as 16-bit floats in a buffer or an interface";
    FastMathDefaultStands: "under the FPFastMathDefault execution mode, {id} can have neither NoContraction nor the Fast mode";
}

/// Reports a decoration that does not fit its target. spirv-val overlooks most of those that come from a group.
#[cold]
pub(super) fn misplaced(cx: &Context, inst: &Inst, own: Decorations, kind: Decoration, rule: &'static Rule) -> Check {
    let always_seen = kinds!(
        RelaxedPrecision
            | Block
            | BufferBlock
            | Uniform
            | UniformId
            | NoSignedWrap
            | NoUnsignedWrap
            | FPRoundingMode
            | NonWritable
            | NonReadable
            | Component
    );
    let also_seen = match inst.op {
        Op::Variable => kinds!(Invariant),
        Op::UntypedVariableKHR | Op::TypeStruct => kinds!(Invariant | Location),
        _ => kinds!(Location),
    };
    // The OpenCL conformance suite makes parameters Constant through a group.
    if kind == Is::Constant && inst.op == Op::FunctionParameter && !has_directly(cx, own, kind) {
        return Ok(());
    }
    let is_seen = Kinds::of(kind).has(always_seen | also_seen) || has_directly(cx, own, kind);
    cx.broken(if is_seen { rule } else { &GroupDecorationFitsTarget }, [kind.0, inst.result, inst.op.into()])
}

const ON_OBJECTS: Kinds = kinds!(
    NoPerspective
        | Flat
        | Patch
        | Centroid
        | Sample
        | Restrict
        | Aliased
        | Volatile
        | Coherent
        | NonWritable
        | NonReadable
        | XfbBuffer
        | XfbStride
        | Stream
        | RestrictPointer
        | AliasedPointer
        | PerPrimitiveEXT
);
const ON_VARIABLES: Kinds =
    kinds!(Invariant | Constant | Index | Binding | DescriptorSet | InputAttachmentIndex | BuiltIn);
const ON_STRUCTS: Kinds = kinds!(Block | BufferBlock | GLSLShared | GLSLPacked | CPacked);
const WRAPS: Kinds = kinds!(NoSignedWrap | NoUnsignedWrap);

const ON_POINTERS: Kinds = kinds!(Alignment | AlignmentId | MaxByteOffset | MaxByteOffsetId);
/// spirv-val admits these on any target.
const OVERLOOKED: Kinds = ON_POINTERS.or(kinds!(FuncParamAttr | LinkageAttributes | SaturatedConversion | Offset));

/// Those of them that a result takes.
#[inline(always)]
pub(super) fn overlooked_on(op: Op, ty: &Type) -> Kinds {
    let by_opcode = match op {
        Op::Function => kinds!(FuncParamAttr | LinkageAttributes),
        Op::FunctionParameter => kinds!(FuncParamAttr),
        // Vulkan places a captured output with Offset.
        Op::Variable | Op::UntypedVariableKHR => kinds!(Offset | LinkageAttributes).when(ty.storage != In::Function),
        op => kinds!(SaturatedConversion).when(among!(op, ConvertFToU | ConvertFToS | UConvert | SConvert)),
    };
    by_opcode | ON_POINTERS.when(ty.is(Class::POINTER))
}

/// The decorations that only some opcodes take.
pub(super) const SELECTIVE: Kinds = (ON_OBJECTS.or(ON_VARIABLES).or(ON_STRUCTS).or(WRAPS).or(MEMBERS_ONLY))
    .or(OVERLOOKED)
    .or(kinds!(SpecId | ArrayStride | Location | Component | CooperativeMatrixTransposeEXT));

/// Those of them that the instruction takes.
#[inline(always)]
fn taken_by(cx: &Context, inst: &Inst) -> Kinds {
    match inst.op {
        Op::Variable => ON_OBJECTS | ON_VARIABLES | kinds!(Location | Component),
        Op::UntypedVariableKHR => ON_OBJECTS | ON_VARIABLES,
        Op::FunctionParameter => (ON_OBJECTS | kinds!(Component)).when(inst.ty.is(Class::POINTER)),
        Op::RawAccessChainNV | Op::BufferPointerEXT => ON_OBJECTS,
        Op::TypeStruct => ON_STRUCTS,
        Op::TypeArray | Op::TypeRuntimeArray | Op::TypePointer | Op::TypeUntypedPointerKHR => kinds!(ArrayStride),
        Op::SpecConstantTrue | Op::SpecConstantFalse | Op::SpecConstant | Op::SpecConstantDataKHR => {
            kinds!(SpecId | BuiltIn)
        }
        op if among!(op, IAdd | ISub | IMul | ShiftLeftLogical | SNegate | ExtInst | ExtInstWithForwardRefsKHR) => {
            WRAPS
        }
        op if (Op::ConvertFToU.0..=Op::FConvert.0).contains(&op.0) || op == Op::CooperativeMatrixConvertUseEXT => {
            let [from] = inst.args();
            let converts_matrices = inst.ty.is(Class::COOP_MATRIX_KHR) && cx.type_of(from).is(Class::COOP_MATRIX_KHR);
            kinds!(CooperativeMatrixTransposeEXT).when(converts_matrices)
        }
        op => kinds!(BuiltIn).when(op.has(Traits::CONSTANT)),
    }
}

/// The decorations that have [`conditions`].
pub(super) const CONDITIONAL: Kinds = kinds!(
    Location
        | Component
        | Index
        | Binding
        | DescriptorSet
        | InputAttachmentIndex
        | Flat
        | NoPerspective
        | Centroid
        | Sample
        | Patch
        | Stream
        | XfbBuffer
        | PerVertexKHR
        | Invariant
        | BuiltIn
        | NonWritable
        | NonReadable
        | Uniform
        | UniformId
        | FPRoundingMode
        | FPFastMathMode
        | NoContraction
);

/// Those whose conditions a storage class meets.
#[inline(always)]
fn usual_in(storage: StorageClass) -> Kinds {
    const INTERFACE: Kinds = kinds!(Location | Flat | NoPerspective | Centroid | Sample | Patch | Invariant);
    const RESOURCE: Kinds = kinds!(Binding | DescriptorSet);
    #[allow(clippy::indexing_slicing, reason = "runs at compile time")]
    static USUAL: [Kinds; In::StorageBuffer.0 as usize + 1] = {
        let mut usual = [Kinds::NONE; _];
        usual[In::Input.0 as usize] = INTERFACE;
        usual[In::Output.0 as usize] = INTERFACE.or(kinds!(Stream | XfbBuffer));
        [usual[In::Uniform.0 as usize], usual[In::UniformConstant.0 as usize], usual[In::StorageBuffer.0 as usize]] =
            [RESOURCE; _];
        usual
    };
    USUAL.get(storage.0 as usize).copied().unwrap_or_default()
}

#[inline(always)]
pub(super) fn check<'a>(cx: &Context<'a>, inst: &Inst<'a>, own: Decorations<'a>) -> Check {
    let is_type = inst.op != Op::Variable && cx.is(inst.result, Flags::TYPE);
    let mut strays =
        own.kinds() & (kinds!(RelaxedPrecision | NonUniform).when(is_type) | SELECTIVE.without(taken_by(cx, inst)));
    if seldom!(strays != Kinds::NONE) {
        strays = strays.without(overlooked_on(inst.op, inst.ty));
    }
    if strays != Kinds::NONE {
        each_misplaced(cx, &{ *inst }, own, strays)?;
    }
    let mut unusual = (own.kinds() & CONDITIONAL).without(usual_in(inst.ty.storage) | strays);
    if inst.op == Op::Variable
        && unusual == kinds!(BuiltIn)
        && own.value(cx, Is::BuiltIn) != Some(BuiltIn::WorkgroupSize.0)
    {
        unusual = Kinds::NONE;
    }
    if seldom!(unusual != Kinds::NONE) { each_condition(cx, &{ *inst }, own, unusual) } else { Ok(()) }
}

#[inline(never)]
fn each_condition<'a>(cx: &Context<'a>, inst: &Inst<'a>, own: Decorations<'a>, kinds: Kinds) -> Check {
    for kind in kinds.iter() {
        conditions(cx, inst, own, kind)?;
    }
    Ok(())
}

#[cold]
fn each_misplaced(cx: &Context, inst: &Inst, own: Decorations, strays: Kinds) -> Check {
    let rule = |kind| {
        if Kinds::of(kind).has(OVERLOOKED | kinds!(NonUniform)) {
            &DecorationSuitsTarget
        } else {
            &DecorationFitsTarget
        }
    };
    strays.iter().try_for_each(|kind| misplaced(cx, inst, own, kind, rule(kind)))
}

/// What a decoration asks of its target beyond the opcode.
#[inline(always)]
fn conditions<'a>(cx: &Context<'a>, inst: &Inst<'a>, own: Decorations<'a>, kind: Decoration) -> Check {
    let (storage, anywhere) = (inst.ty.storage, !cx.is_vulkan());
    let is_interface = matches!(storage, In::Input | In::Output);
    let value = || own.value(cx, kind).unwrap_or_default();
    let (fits, rule) = match kind {
        Is::Location | Is::Component if !anywhere && !has_locations(storage) => (false, &LocationStorage),
        Is::Component => {
            component(cx, inst.result, inst.ty.element(), value())?;
            (is_interface || inst.op == Op::FunctionParameter, &DecorationFitsStorage)
        }
        Is::Index => (anywhere || storage == In::Output, &DecorationFitsStorage),
        Is::Binding | Is::DescriptorSet => {
            let rule = if inst.op == Op::Variable { &BindingStorage } else { &UntypedBindingStorage };
            (anywhere || storage == In::TileAttachmentQCOM, rule)
        }
        Is::InputAttachmentIndex if !anywhere && storage != In::UniformConstant => (false, &AttachmentIndexStorage),
        Is::InputAttachmentIndex => {
            cx.needs(Feature::Images)?;
            if cx.any_entry_point(Conditions::FRAGMENT.other_models()) && cx.variable(inst.result).is_some() {
                stages::bind(cx, inst.result);
            }
            let image = cx.innermost(inst.ty.element());
            let [_, dim] = image.args();
            (!image.exists() || image.op == Op::TypeImage && Dim(dim) == Dim::SubpassData, &AttachmentIndexOnSubpass)
        }
        Is::Flat | Is::NoPerspective | Is::Centroid | Is::Sample if !anywhere => (false, &InterpolationStorage),
        Is::Flat | Is::NoPerspective | Is::Centroid | Is::Sample | Is::Patch | Is::Stream | Is::XfbBuffer => {
            (false, &DecorationSuitsStorage)
        }
        Is::PerVertexKHR => (anywhere || storage == In::Input && !cx.is(inst.result, Flags::TYPE), &PerVertexStorage),
        Is::Invariant => (anywhere, &InvariantStorage),
        Is::BuiltIn => {
            let is_constant = cx.is_shader() && BuiltIn(value()) == BuiltIn::WorkgroupSize;
            (is_constant != among!(inst.op, Variable | UntypedVariableKHR), &DecorationFitsTarget)
        }
        Is::NonWritable | Is::NonReadable => (takes_access_limit(cx, inst, kind), &AccessLimitTarget),
        Is::Uniform | Is::UniformId => {
            // An operand that comes later is refused at the module's end.
            if kind == Is::UniformId && !cx.is(value(), Flags::UNDEFINED) {
                scopes::execution(cx, inst, value())?;
            }
            let ty = cx.type_of(inst.result);
            (ty.exists() && ty.op != Op::TypeVoid, &DecorationFitsTarget)
        }
        Is::FPRoundingMode => {
            if cx.is_shader() && inst.op == Op::FConvert {
                let is_known = matches!(FPRoundingMode(value()), FPRoundingMode::RTE | FPRoundingMode::RTZ);
                require!(cx, anywhere || is_known, RoundingModeInVulkan, inst.result, value());
                cx.mark(inst.result, Flags::WATCHED);
            }
            (can_round(cx, inst), &DecorationFitsTarget)
        }
        Is::FPFastMathMode | Is::NoContraction if cx.any_entry_point(Conditions::FAST_MATH_DEFAULT) => {
            // What stands outside all functions counts where it is used.
            if cx.variable(inst.result).is_some() {
                stages::bind(cx, inst.result);
            }
            cx.mark(inst.result, Flags::WATCHED.when(cx.is_in(Place::MODULE)));
            return fast_math(cx, inst.result, own);
        }
        _ => return Ok(()),
    };
    if fits { Ok(()) } else { misplaced(cx, inst, own, kind, rule) }
}

fn has_locations(storage: StorageClass) -> bool {
    matches!(storage, In::Input | In::Output | In::TileImageEXT) || storage.holds_ray_data()
}

/// Whether the object can be NonWritable or NonReadable.
fn takes_access_limit(cx: &Context, inst: &Inst, kind: Decoration) -> bool {
    let [_, data_type] = inst.args();
    let data = if inst.op == Op::UntypedVariableKHR { cx.ty(data_type) } else { inst.ty.element() }.unarrayed();
    let [_, _, _, _, _, sampled] = data.args();
    match (inst.op, inst.ty.storage) {
        (Op::RawAccessChainNV, _) => true,
        (Op::BufferPointerEXT, storage) => storage != In::Uniform || kind == Is::NonReadable,
        (op, In::Function | In::Private) => op != Op::FunctionParameter && kind == Is::NonWritable && cx.minor() >= 4,
        (op, In::TileAttachmentQCOM) => op == Op::Variable,
        (Op::FunctionParameter, In::Uniform | In::StorageBuffer) if !data.exists() => true,
        (_, In::Uniform) => data.is_block(),
        (_, In::StorageBuffer) => data.decorations.has(cx, Is::Block),
        (_, In::UniformConstant) => data.op == Op::TypeTensorARM || data.op == Op::TypeImage && sampled == 2,
        _ => false,
    }
}

fn can_round(cx: &Context, inst: &Inst) -> bool {
    let [import, number] = inst.args();
    let is_opencl = || crate::rules::extended::set_of(cx, import).and_then(ExtSet::instructions) == Some(Kind::OpenCl);
    let in_kernels = match inst.op {
        Op::FDiv => cx.has(Capability::RoundedDivideSqrtINTEL),
        Op::ExtInst if Feature::Kernel.is_on() => {
            cx.has(Capability::RoundedDivideSqrtINTEL) && is_opencl() && OpenCl(number) == OpenCl::sqrt
        }
        op => among!(op, ConvertFToU | ConvertFToS | ConvertSToF | ConvertUToF | FConvert),
    };
    (inst.op == Op::FConvert || !cx.is_shader()) && (in_kernels || !cx.has(Capability::Kernel))
}

pub(crate) fn fast_math(cx: &Context, id: Id, own: Decorations) -> Check {
    let is_fast = own.value(cx, Is::FPFastMathMode).is_some_and(|mode| FPFastMathMode(mode).has(FPFastMathMode::Fast));
    let is_excluded = is_fast || own.has(cx, Is::NoContraction);
    let forbidden = Conditions::FAST_MATH_DEFAULT.when(is_excluded);
    // No type can have these, so its uses need no watching.
    require!(cx, !(cx.any_entry_point(forbidden) && cx.is(id, Flags::TYPE)), FastMathDefaultStands, id);
    cx.forbid(forbidden, &FastMathDefaultStands, [id])
}

/// A use of a decorated and watched result, as the operand at `index`.
#[cold]
pub(crate) fn used(cx: &Context, user: &Inst, traits: Traits, index: usize, id: Id) -> Check {
    let own = cx.decorations(id);
    if own.has(cx, Is::FPRoundingMode) && cx.is_shader() {
        let [pointer] = user.args();
        let pointer = cx.type_of(pointer);
        let is_external = matches!(
            pointer.storage,
            In::StorageBuffer | In::PhysicalStorageBuffer | In::Uniform | In::PushConstant | In::Input | In::Output
        );
        let is_stored = user.op == Op::Store && index == 1 && is_external && cx.type_of(id).is(Class::FLOATS.bits(16));
        require!(
            cx,
            is_stored || user.op == Op::FConvert || traits.has(Traits::NON_SEMANTIC),
            RoundedValueIsStored,
            id
        );
    }
    fast_math(cx, id, own)
}

/// The Component decoration of a variable or a member of this type.
pub(super) fn component(cx: &Context, id: Id, ty: &Type, component: u32) -> Check {
    if !cx.is_vulkan() {
        return Ok(());
    }
    let ty = if ty.holds.has(Holds::RUNTIME_ARRAY) { ty } else { cx.innermost(ty) };
    require!(cx, ty.is(Class::NUMBERS), ComponentType, id);
    require!(cx, component <= 3, ComponentInRange, id, component);
    match ty.width {
        16 | 32 => require!(cx, ty.count <= 4 - component, ComponentsFitLocation, component, id),
        64 => {
            require!(cx, ty.count <= 2, WideComponentCount, id);
            require!(cx, component.is_multiple_of(2), WideComponentIsEven, id, component);
            require!(cx, 2 * ty.count <= 4 - component, WideComponentsFitLocation, component, id);
        }
        _ => {}
    }
    Ok(())
}
