//! Memory semantics (section 3.2.24): orders, storage classes, availability and visibility.

use super::prelude::*;
use super::scopes;
use MemorySemantics as Bits;

rules! {
    SemanticsEnabled: "memory semantics {MemorySemantics} need the {Capability} capability";
    OneMemoryOrder ["VUID-StandaloneSpirv-MemorySemantics-10865"]: "{id} gives more than one memory order";
    NoSequentialConsistency ["VUID-StandaloneSpirv-MemorySemantics-10866"]: "{id} is SequentiallyConsistent, which Vulkan does not have";
    StoreDoesNotAcquire ["VUID-StandaloneSpirv-MemorySemantics-10867"]: "{id} acquires, which an atomic store cannot";
    LoadDoesNotRelease ["VUID-StandaloneSpirv-MemorySemantics-10868"]: "{id} releases, which an atomic load cannot";
    MemoryBarrierOrders ["VUID-StandaloneSpirv-MemorySemantics-10869"]: "{id} is relaxed, which a memory barrier cannot be";
    OrderHasStorage ["VUID-StandaloneSpirv-MemorySemantics-10870"]:
        "{id} gives a memory order, so it must name uniform, workgroup, image or output memory";
    StorageHasOrder ["VUID-StandaloneSpirv-MemorySemantics-10871"]: "{id} names a kind of memory, so it cannot be relaxed";
    AvailabilityReleases ["VUID-StandaloneSpirv-MemorySemantics-10872"]: "{id} has MakeAvailable, so it must release";
    VisibilityAcquires ["VUID-StandaloneSpirv-MemorySemantics-10873"]: "{id} has MakeVisible, so it must acquire";
    VolatileIsAtomic ["VUID-StandaloneSpirv-MemorySemantics-13551"]: "{id} is Volatile, which only atomics can be";
    InvocationScopeIsRelaxed ["VUID-StandaloneSpirv-None-04641"]: "{id} must be relaxed, as the memory scope is Invocation";
    ArrivalDoesNotAcquire ["VUID-StandaloneSpirv-MemorySemantics-13556"]: "{id} acquires, which arriving at a barrier cannot";
    WaitDoesNotRelease ["VUID-StandaloneSpirv-MemorySemantics-13557"]: "{id} releases, which waiting at a barrier cannot";
    UnequalDoesNotRelease ["VUID-StandaloneSpirv-UnequalMemorySemantics-10875"]: "Unequal semantics {id} cannot release";
    UnequalIsNoStronger ["VUID-StandaloneSpirv-UnequalMemorySemantics-10876"]:
        "Unequal semantics {id} cannot have a stronger order than the Equal semantics";
    UnequalAddsNoStorage ["VUID-StandaloneSpirv-UnequalMemorySemantics-10877"]:
        "Unequal semantics {id} cannot name memory that the Equal semantics do not";
    UnequalAddsNoVisibility ["VUID-StandaloneSpirv-UnequalMemorySemantics-10878"]:
        "Unequal semantics {id} can have MakeVisible only if the Equal semantics do";
    UnequalIsAsVolatile ["VUID-StandaloneSpirv-UnequalMemorySemantics-10879"]:
        "Unequal semantics {id} must be Volatile if and only if the Equal semantics are";
    SemanticsKnown stricter("SPIR-V 3.2.24"): "{id} has bits that are no memory semantics: {hex}";
}

const ACQUIRES: Bits = Bits::Acquire.or(Bits::AcquireRelease);
const RELEASES: Bits = Bits::Release.or(Bits::AcquireRelease);
const ORDERS: Bits = ACQUIRES.or(RELEASES).or(Bits::SequentiallyConsistent);
const STORAGE: Bits = Bits::UniformMemory.or(Bits::WorkgroupMemory).or(Bits::ImageMemory).or(Bits::OutputMemory);
const OF_VULKAN_MODEL: Bits = Bits::OutputMemory.or(Bits::MakeAvailable).or(Bits::MakeVisible).or(Bits::Volatile);
const KNOWN: Bits = (ORDERS.or(STORAGE).or(OF_VULKAN_MODEL))
    .or(Bits::SubgroupMemory)
    .or(Bits::CrossWorkgroupMemory)
    .or(Bits::AtomicCounterMemory);

fn follows_vulkan(cx: &Context) -> bool {
    cx.is_vulkan() || cx.memory_model_is(MemoryModel::Vulkan)
}

/// Checks the semantics `id` that go with the memory scope `scope`.
pub(crate) fn check(cx: &Context, op: Op, scope: Id, id: Id) -> Check {
    let Some(bits) = scopes::word(cx, id)?.map(Bits) else { return Ok(()) };
    require!(cx, bits.without(KNOWN) == Bits::Relaxed, SemanticsKnown, id, bits.without(KNOWN));
    for (gated, capability) in
        [(Bits::UniformMemory, Capability::Shader), (OF_VULKAN_MODEL, Capability::VulkanMemoryModel)]
    {
        require!(cx, !bits.has(gated) || cx.has(capability), SemanticsEnabled, bits & gated, capability);
    }
    let (is_vulkan, is_ordered) = (follows_vulkan(cx), bits.has(ORDERS));
    require!(cx, (bits & ORDERS).0.count_ones() <= 1, OneMemoryOrder, id);
    require!(cx, !is_vulkan || !bits.has(Bits::SequentiallyConsistent), NoSequentialConsistency, id);
    match op {
        Op::AtomicStore | Op::AtomicFlagClear => require!(cx, !bits.has(ACQUIRES), StoreDoesNotAcquire, id),
        Op::AtomicLoad => require!(cx, !bits.has(RELEASES), LoadDoesNotRelease, id),
        Op::MemoryBarrier => require!(cx, !is_vulkan || is_ordered, MemoryBarrierOrders, id),
        _ => {}
    }
    if is_vulkan {
        require!(cx, !is_ordered || bits.has(STORAGE), OrderHasStorage, id);
        require!(cx, is_ordered || !bits.has(STORAGE), StorageHasOrder, id);
    }
    require!(cx, !bits.has(Bits::MakeAvailable) || bits.has(RELEASES), AvailabilityReleases, id);
    require!(cx, !bits.has(Bits::MakeVisible) || bits.has(ACQUIRES), VisibilityAcquires, id);
    require!(cx, !bits.has(Bits::Volatile) || scopes::is_atomic(op), VolatileIsAtomic, id);
    if is_vulkan && is_ordered {
        require!(cx, cx.integer32(scope) != Some(Scope::Invocation.0), InvocationScopeIsRelaxed, id);
        require!(cx, op != Op::ControlBarrierArriveEXT || !bits.has(ACQUIRES), ArrivalDoesNotAcquire, id);
        require!(cx, op != Op::ControlBarrierWaitEXT || !bits.has(RELEASES), WaitDoesNotRelease, id);
    }
    Ok(())
}

/// Checks the semantics `id` that a compare-exchange has when it fails, against those for when it succeeds.
pub(crate) fn unequal(cx: &Context, id: Id, equal: Id) -> Check {
    let Some(bits) = cx.integer32(id).map(Bits) else { return Ok(()) };
    let equal = Bits(cx.integer32(equal).unwrap_or_default());
    let added = bits.without(equal);
    require!(cx, !bits.has(RELEASES), UnequalDoesNotRelease, id);
    let is_stronger = added.has(Bits::SequentiallyConsistent) || bits.has(Bits::Acquire) && !equal.has(ORDERS);
    require!(cx, !is_stronger, UnequalIsNoStronger, id);
    if follows_vulkan(cx) {
        require!(cx, !added.has(STORAGE), UnequalAddsNoStorage, id);
        require!(cx, !added.has(Bits::MakeVisible), UnequalAddsNoVisibility, id);
        require!(cx, bits.has(Bits::Volatile) == equal.has(Bits::Volatile), UnequalIsAsVolatile, id);
    }
    Ok(())
}

#[test]
fn every_bit_of_the_grammar_is_known() {
    assert_eq!(Kind::MemorySemantics.entries().fold(0, |all, entry| all | entry.value()), KNOWN.0);
}
