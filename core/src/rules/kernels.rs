//! What only kernels have: asynchronous copies, pipes and device-side enqueue (sections 3.3.21 to 3.3.23).

use super::prelude::*;
use super::signature::{self, Want, signatures};
use super::uses;

rules! {
    PipeAccessFits: "pipe {id} is {AccessQualifier}, which {Op} cannot take";
    PacketPointerIsGeneric: "{id} must be a typed pointer into Generic";
    AsyncCopyDirection: "an asynchronous copy goes between Workgroup and CrossWorkgroup, not from {StorageClass} to {StorageClass}";
    AsyncCopyElements: "{id} and {id} must point to the same scalar or vector of numbers";
    EventListPointsToEvents: "{id} must point to an OpTypeEvent";
    InvokedIsFunction stricter("SPIR-V 3.3.22"): "{id} must be a function that returns void, and takes a pointer and then only pointers into Workgroup";
    EnqueuedEventsAreDeviceEvents stricter("SPIR-V 3.3.22"): "{id} must point to an OpTypeDeviceEvent";
    ProfileIsGlobal stricter("SPIR-V 3.3.22, OpCaptureEventProfilingInfo"): "{id} must point into CrossWorkgroup";
    PrefetchIsGlobal stricter("SPV_KHR_untyped_pointers, OpUntypedPrefetchKHR"): "{id} must point into CrossWorkgroup";
    PrefetchHintsFit stricter("SPV_KHR_untyped_pointers, OpUntypedPrefetchKHR"):
        "a prefetch takes no hints, or all three, which are at most 1, 3 and 1";
    UntypedCopyDirection stricter("SPV_KHR_untyped_pointers, OpUntypedGroupAsyncCopyKHR"):
        "an asynchronous copy goes between Workgroup and CrossWorkgroup, not from {StorageClass} to {StorageClass}";
}

const INT32: Class = Class::INT32;
const WORD: Want = Want::Is(INT32);
const POINTER: Want = Want::Is(Class::POINTER);
const PIPE: Want = Want::Opaque(Op::TypePipe);
const RESERVATION: Want = Want::Opaque(Op::TypeReserveId);
const QUEUE: Want = Want::Opaque(Op::TypeQueue);
const EVENT: Want = Want::Opaque(Op::TypeDeviceEvent);
const GROUP: Want = Want::Stricter(&Want::ExecutionScope);
/// The LLVM translator passes a range by pointer.
const RANGE: Want = Want::Is(Class::STRUCT.or(Class::POINTER));

signatures! { row(Op) {
    GroupAsyncCopy: (GROUP, POINTER, POINTER, Any, Like(3), Same) => TypeEvent;
    GroupWaitEvents: (GROUP, WORD, POINTER);

    ReadPipe | WritePipe: (PIPE, POINTER, WORD, WORD) -> INT32;
    ReservedReadPipe | ReservedWritePipe: (PIPE, RESERVATION, WORD, POINTER, WORD, WORD) -> INT32;
    ReserveReadPipePackets | ReserveWritePipePackets: (PIPE, WORD, WORD, WORD) => TypeReserveId;
    GroupReserveReadPipePackets | GroupReserveWritePipePackets: (GROUP, PIPE, WORD, WORD, WORD) => TypeReserveId;
    CommitReadPipe | CommitWritePipe: (PIPE, RESERVATION, WORD, WORD);
    GroupCommitReadPipe | GroupCommitWritePipe: (GROUP, PIPE, RESERVATION, WORD, WORD);
    GetNumPipePackets | GetMaxPipePackets: (PIPE, WORD, WORD) -> INT32;
    IsValidReserveId: (RESERVATION) -> Class::BOOL;
    ConstantPipeStorage: () => TypePipeStorage;
    CreatePipeFromPipeStorage: (Stricter(&Opaque(Op::TypePipeStorage))) => TypePipe;

    #[stricter] EnqueueMarker: (QUEUE, WORD, POINTER, POINTER) -> INT32;
    #[stricter] EnqueueKernel: (QUEUE, Is(Class::INT), RANGE, WORD, POINTER, POINTER, Any, POINTER, WORD, WORD) -> INT32;
    #[stricter] GetKernelNDrangeSubGroupCount | GetKernelNDrangeMaxSubGroupSize: (RANGE, Any, POINTER, WORD, WORD) -> INT32;
    #[stricter] GetKernelWorkGroupSize | GetKernelPreferredWorkGroupSizeMultiple | GetKernelMaxNumSubgroups:
        (Any, POINTER, WORD, WORD) -> INT32;
    #[stricter] GetKernelLocalSizeForSubgroupCount: (WORD, Any, POINTER, WORD, WORD) -> INT32;
    #[stricter] RetainEvent | ReleaseEvent | SetUserEventStatus: (EVENT, WORD);
    #[stricter] CreateUserEvent: () => TypeDeviceEvent;
    #[stricter] IsValidEvent: (EVENT) -> Class::BOOL;
    #[stricter] CaptureEventProfilingInfo: (EVENT, Is(Class::INT), POINTER);
    #[stricter] GetDefaultQueue: () => TypeQueue;
    #[stricter] BuildNDRange: (Is(Class::INT.or_shape(Class::ARRAY)), Like(0), Like(0)) -> Class::STRUCT;
    #[stricter] GenericPtrMemSemantics: (POINTER) -> Class::UINT32;
}}

pub(crate) fn prefetch(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Kernel)?;
    let ([pointer], hints) = (inst.args(), inst.from(2));
    require!(cx, cx.type_of(pointer).storage == StorageClass::CrossWorkgroup, PrefetchIsGlobal, pointer);
    let are_known = hints.iter().zip([1, 3, 1]).all(|(&id, most)| cx.integer(id).is_none_or(|hint| hint <= most));
    require!(cx, are_known && !matches!(hints.len(), 1 | 2), PrefetchHintsFit);
    Ok(())
}

pub(crate) fn async_copy(cx: &Context, inst: &Inst) -> Check {
    use StorageClass as In;
    cx.needs(Feature::Kernel)?;
    let [_, destination, source, count] = inst.args();
    let (to, from) = (cx.type_of(destination), cx.type_of(source));
    let crosses =
        matches!((from.storage, to.storage), (In::Workgroup, In::CrossWorkgroup) | (In::CrossWorkgroup, In::Workgroup));
    if inst.op == Op::UntypedGroupAsyncCopyKHR {
        require!(cx, crosses, UntypedCopyDirection, from.storage, to.storage);
        return Ok(());
    }
    require!(cx, crosses, AsyncCopyDirection, from.storage, to.storage);
    require!(
        cx,
        to.element().is(Class::NUMBERS) && to.element() == from.element(),
        AsyncCopyElements,
        destination,
        source
    );
    signature::typed(cx, count, cx.size_class()).map(drop)
}

pub(crate) fn wait_events(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Kernel)?;
    let [_, _, list] = inst.args();
    require!(cx, cx.type_of(list).element().op == Op::TypeEvent, EventListPointsToEvents, list);
    Ok(())
}

/// The direction of a pipe, and where its packets go.
pub(crate) fn pipe(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Kernel)?;
    let op = inst.op;
    let reads = among!(op, ReadPipe | ReservedReadPipe | ReserveReadPipePackets | CommitReadPipe)
        || among!(op, GroupReserveReadPipePackets | GroupCommitReadPipe);
    let has_scope = (Op::GroupReserveReadPipePackets.0..=Op::GroupCommitWritePipe.0).contains(&op.0);
    // The row has placed the only pipe and the only pointer.
    for &id in inst.from(has_scope.into()) {
        let ty = cx.type_of(id);
        if ty.op == Op::TypePipe {
            let [access] = ty.args().map(AccessQualifier);
            let fits = match access {
                AccessQualifier::ReadWrite => false,
                _ => {
                    among!(op, GetNumPipePackets | GetMaxPipePackets) || reads == (access == AccessQualifier::ReadOnly)
                }
            };
            require!(cx, fits, PipeAccessFits, id, access, op);
        } else if ty.is(Class::POINTER) {
            require!(cx, ty.op == Op::TypePointer && ty.storage == StorageClass::Generic, PacketPointerIsGeneric, id);
        }
    }
    Ok(())
}

/// Which operand names the function that is enqueued or asked about.
pub(crate) fn invoked_operand(op: Op) -> Option<usize> {
    match op {
        Op::GetKernelWorkGroupSize | Op::GetKernelPreferredWorkGroupSizeMultiple | Op::GetKernelMaxNumSubgroups => {
            Some(0)
        }
        Op::GetKernelNDrangeSubGroupCount
        | Op::GetKernelNDrangeMaxSubGroupSize
        | Op::GetKernelLocalSizeForSubgroupCount => Some(1),
        Op::EnqueueKernel => Some(6),
        _ => None,
    }
}

/// Runs at the module's end, as that function may be defined later.
pub(crate) fn invoked(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Kernel)?;
    let function = invoked_operand(inst.op).and_then(|index| inst.arg(index)).unwrap_or_default();
    require!(
        cx,
        cx.op_of(function) != Op::FunctionParameter || cx.def(function).offset < inst.offset,
        uses::UsedInItsFunction,
        function
    );
    let [returned, first] = cx.function_type(function).args().map(|id| cx.ty(id));
    let locals = crate::decode::from(cx.function_type(function).operands, 2);
    cx.spend(locals.len())?;
    let are_local = locals.iter().all(|&id| cx.ty(id).storage == StorageClass::Workgroup);
    require!(cx, returned.is(Class::VOID) && first.is(Class::POINTER) && are_local, InvokedIsFunction, function);
    if inst.op == Op::EnqueueKernel { event_lists(cx, &inst.skip(2)) } else { Ok(()) }
}

/// The events that a command waits for and gives, which are its third and fourth operands.
pub(crate) fn event_lists(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Kernel)?;
    let [_, _, awaited, given] = inst.args();
    for id in [awaited, given] {
        let event = cx.type_of(id).element();
        require!(cx, event.op == Op::TypeDeviceEvent || !event.exists(), EnqueuedEventsAreDeviceEvents, id);
    }
    Ok(())
}

pub(crate) fn profile(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Kernel)?;
    let [_, _, value] = inst.args();
    require!(cx, cx.type_of(value).storage == StorageClass::CrossWorkgroup, ProfileIsGlobal, value);
    Ok(())
}
