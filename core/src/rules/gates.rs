//! The capabilities, versions and extensions that opcodes and enumerants need.

use super::prelude::*;
use super::types;

rules! {
    CapabilityDeclared: "{operand} needs the {Capability} capability";
    AnyCapabilityDeclared: "{operand} needs the {Capability} capability, or another that enables it";
    NewerCapabilityDeclared stricter("SPIR-V 2.1"): "{operand} needs the {Capability} capability, which {env} does not have";
    VersionHasIt: "{operand} needs SPIR-V 1.{n} or later";
    VersionStillHasIt: "{operand} was removed after SPIR-V 1.{n}";
    ExtensionDeclared: "{operand} needs the {Extension} extension";
    VersionOrExtensionHasIt: "{operand} needs SPIR-V 1.{n} or the {Extension} extension";
    NotReserved: "{operand} is reserved";
}

const SIXTEEN_BIT_STORAGE: [Capability; 4] = [
    Capability::StorageBuffer16BitAccess,
    Capability::StoragePushConstant16,
    Capability::StorageInputOutput16,
    Capability::WorkgroupMemoryExplicitLayout16BitAccessKHR,
];

pub(crate) fn stores_16_bits(cx: &Context) -> bool {
    cx.has_any(&SIXTEEN_BIT_STORAGE)
}

/// Whether the module has the entry's capability, and its version or extension. Most gates are shared, so the answer is kept.
#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn is_open(cx: &Context, entry: &Entry) -> bool {
    cx.module.open_gates.has(entry.gate_number())
}

#[cfg_attr(feature = "fast", inline(always))]
fn opens(cx: &Context, entry: &Entry, gate: &Gate) -> bool {
    let has_capability = gate.capabilities().len() == 0 || gate.capabilities().any(|capability| cx.has(capability));
    let is_available = cx.minor() >= gate.first || gate.extensions().any(|extension| cx.has_extension(extension));
    has_capability && is_available && cx.minor() <= gate.last && cx.module.open_gates.insert(entry.gate_number())
}

#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn opcode(cx: &Context, op: Op, entry: &Entry) -> Check {
    if entry.gate_number() == 0 || is_open(cx, entry) { Ok(()) } else { rare!(cx, unusual_opcode(cx, op, entry)) }
}

#[cfg_attr(feature = "fast", inline(always))]
fn is_reserved(op: Op) -> bool {
    (Op::ImageSparseSampleProjImplicitLod.0..=Op::ImageSparseSampleProjDrefExplicitLod.0).contains(&op.0)
}

#[inline(never)]
fn unusual_opcode(cx: &Context, op: Op, entry: &Entry) -> Check {
    let Some(gate) = entry.gate().filter(|gate| !opens(cx, entry, gate)) else { return Ok(()) };
    require!(cx, !is_reserved(op), NotReserved, Kind::Op.0, op);
    let is_amd_group = (Op::GroupIAddNonUniformAMD.0..=Op::GroupSMaxNonUniformAMD.0).contains(&op.0);
    if !(is_amd_group && cx.has_extension(Extension::AMD_shader_ballot)) {
        capability(cx, Kind::Op, op.into(), gate)?;
    }
    // An opcode's capability has a version and extensions of its own, which stand for the opcode's.
    let needs_version = gate.capabilities().len() == 0 || op == Op::TerminateInvocation || cx.minor() > gate.last;
    if needs_version { version(cx, Kind::Op, op.into(), gate) } else { Ok(()) }
}

#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn enumerant(cx: &Context, kind: Kind, entry: &Entry) -> Check {
    if is_open(cx, entry) { Ok(()) } else { rare!(cx, unusual_enumerant(cx, kind, entry)) }
}

#[inline(never)]
fn unusual_enumerant(cx: &Context, kind: Kind, entry: &Entry) -> Check {
    let Some(gate) = entry.gate().filter(|gate| !opens(cx, entry, gate)) else { return Ok(()) };
    let value = entry.value();
    let is_free = match kind {
        // Front ends declare these in every vertex block, used or not.
        Kind::BuiltIn => matches!(BuiltIn(value), BuiltIn::PointSize | BuiltIn::ClipDistance | BuiltIn::CullDistance),
        Kind::GroupOperation => {
            value <= GroupOperation::ExclusiveScan.0 && cx.has_extension(Extension::AMD_shader_ballot)
        }
        _ => false,
    };
    if is_free {
        return Ok(());
    }
    capability(cx, kind, value, gate)?;
    version(cx, kind, value, gate)
}

fn capability(cx: &Context, kind: Kind, value: u32, gate: &Gate) -> Check {
    let mut enablers = gate.capabilities();
    let Some(first) = enablers.clone().next().filter(|_| !enablers.any(|capability| cx.has(capability))) else {
        return Ok(());
    };
    // spirv-val forgets a capability that is newer than the environment and stands alone.
    let is_forgotten = |capability: Capability| {
        capability.entry().gate().is_some_and(|own| {
            own.first > cx.env().spirv_minor() && own.capabilities().len() + own.extensions().len() == 0
        })
    };
    require!(
        cx,
        !gate.capabilities().all(is_forgotten),
        NewerCapabilityDeclared,
        kind.0,
        value,
        first,
        cx.env() as u32
    );
    let rule = if gate.capabilities().len() == 1 { &CapabilityDeclared } else { &AnyCapabilityDeclared };
    require!(cx, gate.capabilities().all(is_forgotten), *rule, kind.0, value, first);
    Ok(())
}

pub(crate) fn version(cx: &Context, kind: Kind, value: u32, gate: &Gate) -> Check {
    require!(cx, cx.minor() <= gate.last, VersionStillHasIt, kind.0, value, gate.last);
    if cx.minor() >= gate.first || gate.extensions().any(|extension| cx.has_extension(extension)) {
        return Ok(());
    }
    match (gate.first, gate.extensions().last()) {
        // An enumerant that is in no version and names no extension rests on its capability.
        (u8::MAX, None) if kind != Kind::Op => Ok(()),
        (u8::MAX, None) => fail!(cx, NotReserved, kind.0, value),
        (u8::MAX, Some(extension)) => fail!(cx, ExtensionDeclared, kind.0, value, extension),
        (first, None) => fail!(cx, VersionHasIt, kind.0, value, first),
        (first, Some(extension)) => fail!(cx, VersionOrExtensionHasIt, kind.0, value, first, extension),
    }
}

/// Works out the storage classes that are plainly allowed, once the capabilities and extensions are known.
#[cfg_attr(feature = "fast", inline(always))]
pub(crate) fn find_plain_storage(cx: &Context) {
    if !cfg!(feature = "fast") {
        return;
    }
    macro_rules! opened_by {
        ($capability:ident) => {
            if cx.has(Capability::$capability) {
                const { Kind::StorageClass.opened_by(Some(Capability::$capability)) }
            } else {
                0
            }
        };
    }
    let buffers = Kind::StorageClass.dense_slot(StorageClass::StorageBuffer.0);
    let has_buffers = buffers.is_some_and(|entry| entry.gate().is_some_and(|gate| opens(cx, entry, gate)));
    let open = const { Kind::StorageClass.opened_by(None) }
        | opened_by!(Shader)
        | opened_by!(GenericPointer)
        | u32::from(has_buffers) << StorageClass::StorageBuffer.0;
    cx.module.plain_storage.set(if cx.is_vulkan() { open & !types::NOT_IN_VULKAN } else { open });
}
