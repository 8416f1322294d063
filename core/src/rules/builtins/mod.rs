//! Built-ins in Vulkan. Type and storage class are checked at the definition, and the stage where it is used.

pub(crate) mod interface;
pub(crate) mod opencl;
mod table;

use super::entry::{modes, stages};
use super::prelude::*;
use crate::Rule;
use crate::tables::Decorations;
use table::{Form, Row};

rules! {
    BuiltInType ["VUID-{BuiltIn}-{BuiltIn}-{number}"]: "{BuiltIn} on {id} must be {class}";
    BuiltInArrayType ["VUID-{BuiltIn}-{BuiltIn}-{number}"]: "{BuiltIn} on {id} must be an array of the length that Vulkan gives it, each element {class}";
    BuiltInStorage ["VUID-{BuiltIn}-{BuiltIn}-{number}"]: "{BuiltIn} on {id} cannot be in the {StorageClass} storage class";
    BuiltInStage ["VUID-{BuiltIn}-{BuiltIn}-{number}"]: "{BuiltIn} on {id} is only for the {models} execution model";
    BuiltInDirection ["VUID-{BuiltIn}-{BuiltIn}-{number}"]: "{BuiltIn} on {id} cannot be an {StorageClass} in this stage";
    VendorBuiltIn ["VUID-{BuiltIn}-{BuiltIn}-{number}"] stricter("Vulkan, Built-In Variables"):
        "{BuiltIn} on {id} has the wrong stage, storage class or type, which is {class} or an array of those";
    BuiltInStageEnabled ["VUID-{BuiltIn}-{BuiltIn}-{number}"]: "{BuiltIn} on {id} needs the {Capability} capability in this stage";
    FragmentPrimitiveIdEnabled ["VUID-PrimitiveId-Fragment-04333"]:
        "PrimitiveId on {id} needs a geometry, tessellation or mesh capability in a fragment shader";
    DepthIsReplaced ["VUID-FragDepth-FragDepth-04216"]: "an entry point that uses FragDepth, on {id}, needs the DepthReplacing mode";
    TessLevelIsPatch ["VUID-StandaloneSpirv-TessLevelInner-10880"]: "{BuiltIn} on {id} needs the Patch decoration";
    MeshBuiltInType ["VUID-{BuiltIn}-{BuiltIn}-{number}"]: "in a mesh shader, {BuiltIn} on {id} must be a Block's member or an array's elements, and {class}";
    MeshBuiltInIsPerPrimitive ["VUID-{BuiltIn}-{BuiltIn}-{number}"]: "in a mesh shader, {BuiltIn} on {id} needs PerPrimitiveEXT";
    BuiltInSuitsSomeStage ["VUID-{BuiltIn}-{BuiltIn}-{number}"] stricter("Vulkan, Built-In Variables"):
        "{BuiltIn} on {id} has a type that suits no stage: it must be {class}, or an array of those";
    BuiltInIsNotMember: "{BuiltIn} cannot be on a member of {id}";
    VertexIdIsNotVulkan: "Vulkan has VertexIndex, and no {BuiltIn} for {id}";
    BuiltInIsVulkan ["VUID-StandaloneSpirv-BuiltIn-04668"] stricter("Vulkan, Standalone SPIR-V Validation"): "Vulkan has no {BuiltIn} for {id}";
    WorkgroupSizeIsConstant ["VUID-WorkgroupSize-WorkgroupSize-04426"]: "WorkgroupSize must be on a constant, and {id} is not one";
}

/// One BuiltIn decoration.
#[derive(Clone, Copy)]
struct Site<'a> {
    built_in: BuiltIn,
    /// The variable, constant or struct.
    id: Id,
    ty: &'a Type<'a>,
    /// For a member, its struct.
    owner: Option<&'a Type<'a>>,
}

impl Site<'_> {
    fn args(&self, detail: u32, vuid: u16) -> [u32; 4] {
        [self.built_in.0, self.id, detail, vuid.into()]
    }

    /// Whether the variable, or any member of the struct, has the decoration.
    fn is_decorated(&self, cx: &Context, kind: Decoration) -> bool {
        cx.is_decorated(self.id, kind) || cx.member_decorations(self.id).has(cx, kind)
    }
}

/// Visits the built-in on an id that holds `data`, and those on the members of the struct inside `data`.
#[inline(always)]
fn each_site<'r>(
    cx: &'r Context,
    (id, own, data): (Id, Decorations<'r>, &'r Type<'r>),
    mut visit: impl FnMut(Site<'r>) -> Check,
) -> Check {
    let mut block = &Type::NONE;
    if seldom!(data.holds.has(Holds::BUILT_IN)) {
        cx.needs(Feature::Graphics)?;
        block = cx.innermost(data);
        cx.spend(block.operands.len())?;
    }
    let (mut next, mut index) = ((own, id, data, None), 0);
    loop {
        let (decorations, id, ty, owner) = next;
        if let Some(built_in) = decorations.value(cx, Decoration::BuiltIn) {
            visit(Site { built_in: BuiltIn(built_in), id, ty, owner })?;
        }
        if !seldom!(index < block.count) {
            return Ok(());
        }
        next = (block.member_decorations(index), block.id, cx.member(block, index), Some(block));
        index += 1;
    }
}

/// What a variable holds, a pointer type points to, or a constant or a struct is.
fn data<'a>(cx: &Context<'a>, id: Id) -> (&'a Type<'a>, StorageClass) {
    let ty = cx.arena.get(cx.def(id).ty);
    (if ty.is(Class::POINTER) { ty.element() } else { ty }, ty.storage)
}

/// For each decorated definition.
#[inline(always)]
pub(crate) fn defined(cx: &Context, inst: &Inst, [own, members]: [Decorations; 2]) -> Check {
    let has_built_ins =
        inst.op == Op::TypeStruct && members.has(cx, Decoration::BuiltIn) || own.has(cx, Decoration::BuiltIn);
    if seldom!(has_built_ins) && inst.op != Op::DecorationGroup { declared(cx, inst.result) } else { Ok(()) }
}

#[inline(never)]
fn declared(cx: &Context, id: Id) -> Check {
    let own = cx.decorations(id);
    if own.value(cx, Decoration::BuiltIn) == Some(BuiltIn::WorkgroupSize.0) {
        cx.functions.workgroup_size.set(id);
        let size = cx.definition(id);
        let is_fixed = match size.op {
            Op::ConstantComposite => size.operands.iter().all(|&part| cx.op_of(part) == Op::Constant),
            op => op == Op::SpecConstantComposite && cx.specializer().is_some(),
        };
        require!(
            cx,
            !is_fixed || size.operands.iter().all(|&part| cx.integer(part) != Some(0)),
            modes::WorkgroupNotEmpty
        );
    }
    if !cx.is_vulkan() {
        let built_in = own.value(cx, Decoration::BuiltIn).filter(|_| cx.is_opencl() && cx.op_of(id) == Op::Variable);
        return built_in.map_or(Ok(()), |built_in| opencl::declared(cx, id, BuiltIn(built_in), data(cx, id).0));
    }
    let (data, storage) = data(cx, id);
    let mut forbidden = Conditions::NONE;
    each_site(cx, (id, own, data), |site| {
        if site.id != id {
            return Ok(());
        }
        if cfg!(feature = "fast") && seldom!(interface::minds_use(cx, site.built_in, own)) {
            // A struct's variables are still to come.
            cx.variables.logs_every_use.set(true);
            cx.mark(id, Flags::WATCHED.when(cx.variable(id).is_some()));
        }
        let Some(row) = table::of(cx, site.built_in)? else { return unlisted(cx, site) };
        definition(cx, site, row)?;
        forbidden |= placed(cx, site, row, storage)?;
        Ok(())
    })?;
    if cx.any_entry_point(forbidden) {
        stages::bind(cx, id);
    }
    Ok(())
}

/// A pointer to a struct of built-ins gives them their storage class.
#[inline(never)]
pub(crate) fn pointer_type(cx: &Context, ty: &Type) -> Check {
    if cx.any_entry_point(limits(cx, ty.id, data(cx, ty.id))?) {
        stages::bind(cx, ty.id);
    }
    Ok(())
}

/// So does an untyped variable. No built-in member fits its storage class, so no stage is left to check.
pub(crate) fn untyped_variable<'a>(cx: &Context<'a>, id: Id, data: &'a Type<'a>, storage: StorageClass) -> Check {
    if data.holds.has(Holds::BUILT_IN) { limits(cx, id, (data, storage)).map(drop) } else { Ok(()) }
}

/// A function mentions an id that is or points to built-ins.
pub(crate) fn mentioned(cx: &Context, id: Id) -> Check {
    limits(cx, id, data(cx, id)).map(drop)
}

fn limits<'a>(cx: &Context<'a>, id: Id, (data, storage): (&'a Type<'a>, StorageClass)) -> Check<Conditions> {
    let mut forbidden = Conditions::NONE;
    if cx.is_vulkan() {
        each_site(cx, (id, cx.decorations(id), data), |site| {
            forbidden |=
                table::of(cx, site.built_in)?.map_or(Ok(Conditions::NONE), |row| placed(cx, site, row, storage))?;
            Ok(())
        })?;
    }
    Ok(forbidden)
}

#[cold]
fn unlisted(cx: &Context, Site { built_in, id, owner, .. }: Site) -> Check {
    use BuiltIn as Is;
    let is_heap = matches!(built_in, Is::SamplerHeapEXT | Is::ResourceHeapEXT);
    require!(cx, !(is_heap && owner.is_some()), BuiltInIsNotMember, built_in, id);
    require!(cx, built_in != Is::VertexId, VertexIdIsNotVulkan, built_in, id);
    let needs_kernel = |gate: &Gate| gate.capabilities().eq([Capability::Kernel]);
    require!(
        cx,
        !Kind::BuiltIn.entry(built_in.0).and_then(Entry::gate).is_some_and(needs_kernel),
        BuiltInIsVulkan,
        built_in,
        id
    );
    Ok(())
}

#[inline(always)]
fn fits(cx: &Context, row: &Row, ty: &Type) -> bool {
    let (is_shaped, inner) = match row.form {
        Form::Plain => (true, ty),
        Form::Array(length) => {
            (ty.op == Op::TypeArray && (length == 0 || cx.fixed_length(ty) == Some(length.into())), ty.element())
        }
    };
    is_shaped && inner.is(row.class) && (inner.op != Op::TypeMatrix || inner.element().count == 3)
}

fn type_rule(row: &Row) -> &'static Rule {
    match row.form {
        _ if row.is_stricter => &VendorBuiltIn,
        Form::Plain => &BuiltInType,
        Form::Array(_) => &BuiltInArrayType,
    }
}

#[inline(always)]
fn definition(cx: &Context, site: Site, row: &Row) -> Check {
    use BuiltIn as Is;
    let (Site { built_in, id, .. }, [_, _, type_vuid]) = (site, row.vuids);
    let is_subgroup =
        matches!(built_in, Is::SubgroupId | Is::NumSubgroups | Is::SubgroupSize | Is::SubgroupLocalInvocationId)
            || (Is::SubgroupEqMask.0..=Is::SubgroupLtMask.0).contains(&built_in.0);
    require!(cx, !(is_subgroup && site.owner.is_some()), BuiltInIsNotMember, built_in, id);
    if seldom!(!fits(cx, row, site.ty)) {
        let args = site.args(row.class.0, type_vuid);
        if row.arrayed_in == Conditions::NONE {
            cx.broken(type_rule(row), args)?;
        } else if !(site.ty.is_array() && fits(cx, row, site.ty.element())) {
            // spirv-val judges these only where they are used.
            cx.broken(&BuiltInSuitsSomeStage, args)?;
            stages::bind(cx, id);
        }
    }
    match built_in {
        Is::TessLevelOuter | Is::TessLevelInner => {
            require!(cx, site.is_decorated(cx, Decoration::Patch), TessLevelIsPatch, built_in, id)
        }
        Is::WorkgroupSize => require!(cx, cx.is_constant(id), WorkgroupSizeIsConstant, id),
        _ => {}
    }
    Ok(())
}

/// Checks the storage class, if there is one yet, and restricts the current function, if there is one.
/// Returns the entry points that cannot use the built-in.
#[inline(never)]
fn placed(cx: &Context, site: Site, row: &Row, storage: StorageClass) -> Check<Conditions> {
    let ([stage_vuid, storage_vuid, type_vuid], mut all) = (row.vuids, Conditions::NONE);
    let vendor = |vuid| site.args(row.class.0, vuid);
    let (is_allowed, (barred, barred_vuid)) = match storage {
        StorageClass::Input => (row.is_input, row.no_input_in),
        StorageClass::Output => (row.is_output, row.no_output_in),
        _ => (storage == Type::NONE.storage, (Conditions::NONE, 0)),
    };
    if !is_allowed {
        if row.is_stricter {
            cx.broken(&VendorBuiltIn, vendor(storage_vuid))
        } else {
            cx.broken(&BuiltInStorage, site.args(storage.0, storage_vuid))
        }?;
    }
    let mut forbid = |conditions: Conditions, rule, args| {
        all |= conditions;
        cx.forbid(conditions, rule, args)
    };
    forbid(barred, &BuiltInDirection, site.args(storage.0, barred_vuid))?;
    if site.built_in == BuiltIn::PrimitiveId {
        cx.needs(Feature::Graphics)?;
        let has_primitives = cx.has_any(&[
            Capability::Geometry,
            Capability::Tessellation,
            Capability::MeshShadingEXT,
            Capability::MeshShadingNV,
        ]);
        forbid(Conditions::FRAGMENT.when(!has_primitives), &FragmentPrimitiveIdEnabled, [site.id, 0, 0, 0])?;
    }

    let mut typed_in = row.stages;
    if let Some([type_vuid, _, _, decoration_vuid]) = row.per_primitive {
        cx.needs(Feature::Graphics)?;
        let (ty, mesh) = (site.ty, Conditions::MESH_EXT);
        let class = if row.class == Class::BOOL { Class::BOOL } else { Class::INT };
        let is_shaped = if ty.op == Op::TypeArray {
            ty.count != 0
        } else {
            site.owner.is_some_and(|owner| owner.decorations.has(cx, Decoration::Block))
        };
        forbid(mesh.when(!(is_shaped && ty.unarrayed().is(class))), &MeshBuiltInType, site.args(class.0, type_vuid))?;
        // Elements that suit no stage are wrong even where no entry point reaches their use.
        if cx.is_in(Place::FUNCTION) && cx.any_entry_point(mesh) && row.class != Class::BOOL {
            require!(cx, ty.unarrayed().is(class), MeshBuiltInType, site.built_in, site.id, class.0, type_vuid);
        }
        forbid(
            mesh.when(!site.is_decorated(cx, Decoration::PerPrimitiveEXT)),
            &MeshBuiltInIsPerPrimitive,
            site.args(0, decoration_vuid),
        )?;
        typed_in = mesh.other_models().when(site.built_in != BuiltIn::CullPrimitiveEXT);
    }
    if row.arrayed_in != Conditions::NONE && !fits(cx, row, site.ty) {
        cx.needs(Feature::Graphics)?;
        let is_arrayed = site.owner.is_none() && site.ty.op == Op::TypeArray && fits(cx, row, site.ty.element());
        let (misshapen_in, args) =
            (typed_in.without(row.arrayed_in.when(is_arrayed)), site.args(row.class.0, type_vuid));
        // Outside mesh shaders, a use of these needs the right type even where no entry point reaches it.
        let is_judged = row.per_primitive.is_some() && !cx.any_entry_point(Conditions::MESH_EXT);
        if is_judged && misshapen_in != Conditions::NONE && cx.is_in(Place::FUNCTION) {
            cx.broken(type_rule(row), args)?;
        }
        forbid(misshapen_in, type_rule(row), args)?;
    }

    let (rule, args) = if row.is_stricter {
        (&VendorBuiltIn, vendor(stage_vuid))
    } else {
        (&BuiltInStage, site.args(row.stages.0, stage_vuid))
    };
    forbid(row.stages.other_models(), rule, args)?;
    let (capability, vuid) = match site.built_in {
        BuiltIn::Layer => (Capability::ShaderLayer, 4273),
        BuiltIn::ViewportIndex => (Capability::ShaderViewportIndex, 4405),
        BuiltIn::FragDepth => {
            return forbid(Conditions::NO_DEPTH_REPLACING, &DepthIsReplaced, [site.id, 0, 0, 0]).map(|()| all);
        }
        _ => return Ok(all),
    };
    cx.needs(Feature::Graphics)?;
    let is_enabled = cx.has_any(&[capability, Capability::ShaderViewportIndexLayerEXT]);
    forbid(
        (Conditions::VERTEX | Conditions::TESS_EVALUATION).when(!is_enabled),
        &BuiltInStageEnabled,
        site.args(capability.into(), vuid),
    )?;
    Ok(all)
}
