//! Which check runs when.
//!
//! An instruction meets its signature row first, if it has one, and then its rule here, if it has one.

use super::flow::branches;
use super::memory::{access, chains, heaps};
use super::tensors::{addressing, callbacks, graphs, matrices, vectors};
use super::*;
use crate::Feature;
use crate::arena::{Check, unlikely_none};
use crate::decode::{Id, Traits};
use crate::grammar::Op;
use crate::pass::{Facts, Next, Style, specialized, step};
use crate::tables::{Context, Flags, Inst, Scratch};

/// One opcode's copy of the pass. It takes all the words of the instruction.
pub(crate) type Handler = for<'a> fn(Scratch<'a>, &'a [u32]) -> Next;
pub(crate) type Handlers = [Handler; 256];

/// The copies that make the first attempt at an instruction. Quick ones would give up at each sparse id.
#[inline(always)]
pub(crate) fn first_attempts(cx: &Context) -> &'static Handlers {
    if cx.has_sparse_ids() { &second::TABLE } else { &first::TABLE }
}

/// The second attempt, after a copy has given up.
#[inline(always)]
pub(crate) fn careful<'a>(cx: &Context<'a>, op: Op, words: &'a [u32]) -> Next {
    handler(&second::TABLE, op)(cx.arena, words)
}

#[inline(always)]
pub(crate) fn handler(handlers: &Handlers, op: Op) -> Handler {
    match unlikely_none(handlers.get(usize::from(op.0))) {
        _ if !cfg!(feature = "fast") => |_, _| Next::Generic,
        Some(&handler) => handler,
        // Otherwise the pass's loop keeps this address in a register, which it has to save at each call.
        None => core::hint::black_box(|_, _| Next::Generic),
    }
}

/// Calls a copy of the pass, in a function of its own for each pattern of the words, and one for all other words.
macro_rules! by_shape {
    ($copy:ident($scratch:ident, $words:ident)) => { $copy($scratch, $words) };
    ($copy:ident($scratch:ident, $words:ident) [$($usual:tt)*] $($more:tt)*) => {{
        #[inline(never)]
        fn other<'a>(scratch: Scratch<'a>, words: &'a [u32]) -> Next {
            by_shape!($copy(scratch, words) $($more)*)
        }
        if matches!($words, [_, $($usual)*]) { $copy($scratch, $words) } else { other($scratch, $words) }
    }};
}

/// A module with a copy of the pass for each arm, by the name of its first opcode, and a table of them all.
macro_rules! copies {
    ($module:ident: $($style:ident { $($first:ident $(| $more:ident)* $([$($usual:tt)*])* => $rule:expr,)* })*) => {
        #[allow(non_snake_case)]
        pub(crate) mod $module {
            use super::*;

            $($(
                #[inline(always)]
                pub(crate) fn $first<'a>(scratch: Scratch<'a>, words: &'a [u32]) -> Next {
                    #[inline(always)]
                    fn copy<'a>(scratch: Scratch<'a>, words: &'a [u32]) -> Next {
                        let Some((&head, words)) = unlikely_none(words.split_first()) else { return Next::Careful };
                        let op = if [Op::$first $(, Op::$more)*].len() == 1 { Op::$first } else { Op(head as u16) };
                        let facts = const { Facts::of(Op::$first).unwrap() };
                        // A debug build would fold nothing away, so its copies share one instance of the steps.
                        #[cfg(debug_assertions)]
                        return specialized(scratch, Style::$style, (op, words), facts, (|cx, inst| $rule(cx, inst)) as fn(&Context<'a>, &Inst<'a>) -> Check);
                        #[cfg(not(debug_assertions))]
                        specialized(scratch, Style::$style, (op, words), facts, #[inline(always)] |cx, inst| $rule(cx, inst))
                    }
                    by_shape!(copy(scratch, words) $([$($usual)*])*)
                }
            )*)*

            #[allow(clippy::indexing_slicing, reason = "runs at compile time")]
            pub(crate) static TABLE: Handlers = {
                let mut handlers: Handlers = [|_, _| Next::Generic; _];
                $($(
                    // The pass calls the copy of a higher opcode by its name.
                    if (Op::$first.0 as usize) < handlers.len() {
                        handlers[Op::$first.0 as usize] = $first;
                    }
                    $(handlers[Op::$more.0 as usize] = $first;)*
                )*)*
                handlers
            };
        }
    };
}

macro_rules! dispatch {
    (quick $quick:tt common $common:tt rare $rare:tt) => {
        copies!(first: Quick $quick Dense $common);
        copies!(second: Careful $quick Careful $common);
        dispatch!([$quick $common] $rare);
    };
    ([$({ $($first:ident $(| $more:ident)* $([$($usual:tt)*])* => $common:expr,)* })*] { $($($op:ident)|+ => $rare:expr,)* }) => {
        #[inline(never)]
        fn rule<'a>(cx: &Context<'a>, inst: &Inst<'a>) -> Check {
            match inst.op {
                $($(Op::$first $(| Op::$more)* => ($common)(cx, inst),)*)*
                $($(Op::$op)|+ => ($rare)(cx, inst),)*
                op if Feature::RayTracing.is_on() && rays::row(op).is_some() => rays::instruction(cx, inst),
                op if !Feature::Subgroups.is_on() && groups::row(op).is_some() => cx.needs(Feature::Subgroups),
                op if vendor::estimates_motion(op) => vendor::motion_estimation(cx, inst),
                _ => Ok(()),
            }
        }

        #[test]
        fn opcodes_that_share_a_copy_of_the_pass_are_alike() {
            let facts = |op| Facts::of(op).map(|facts| (facts.plan, facts.entry.operands(), facts.entry.gate(), facts.signature));
            for group in [$($(&[Op::$first $(, Op::$more)*][..],)*)*] {
                assert!(group.iter().all(|&op| facts(op) == facts(group[0])), "{group:?}");
            }
        }
    };
}

/// For opcodes that have nothing to check but their signature.
#[inline(always)]
fn row_only(_: &Context, _: &Inst) -> Check {
    Ok(())
}

/// For opcodes whose rule is in [`at_end`].
fn deferred(cx: &Context, _: &Inst) -> Check {
    cx.check_at_end()
}

dispatch! {
    // Each arm that is not `rare` gets its own copies of the pass. Opcodes that share one must decode alike and share
    // a row. A quick rule may be run twice, so it must change nothing before its last chance to give up.
    // Each pattern for the usual words gives them a copy of their own.
    quick {
        Line => debug::line,
        Constant [_, _, _] => constants::number,
        ConstantComposite [_, _, _, _, _, _] [_, _, _, _, _] [_, _, _, _] => constants::composite,

        AccessChain | InBoundsAccessChain [_, _, _, _] [_, _, _, _, _] => chains::chain,
        InBoundsPtrAccessChain [_, _, _, _] => chains::in_bounds_element_chain,

        CompositeExtract [_, _, _, _] => composites::extract,
        CompositeInsert => composites::insert,
        VectorShuffle => composites::shuffle,
        FAdd | FSub | FDiv => row_only,
        FMul => row_only,
        FNegate => row_only,
        VectorTimesScalar => row_only,
        IAdd | ISub | SDiv => arithmetic::integer,
        IMul => arithmetic::integer,
        UDiv => row_only,
        UMod => row_only,
        BitwiseOr | BitwiseXor | BitwiseAnd => row_only,
        ShiftRightLogical | ShiftRightArithmetic | ShiftLeftLogical => row_only,
        IEqual | INotEqual | UGreaterThan | SGreaterThan | UGreaterThanEqual | SGreaterThanEqual | ULessThan | SLessThan
            | ULessThanEqual | SLessThanEqual => relational::compare_integers,
        FOrdEqual | FUnordEqual | FOrdNotEqual | FUnordNotEqual | FOrdLessThan | FUnordLessThan | FOrdGreaterThan
            | FUnordGreaterThan | FOrdLessThanEqual | FUnordLessThanEqual | FOrdGreaterThanEqual
            | FUnordGreaterThanEqual => row_only,
        LogicalEqual | LogicalNotEqual | LogicalOr | LogicalAnd => row_only,
        LogicalNot => row_only,
        Select => relational::select,
        Bitcast => conversion::bitcast,
        ConvertSToF | ConvertUToF => conversion::kind,
        ConvertFToS => conversion::kind,
        ConvertFToU => conversion::kind,
        UConvert => conversion::width,
        SConvert => conversion::width,

        Name => debug::name,
        Decorate => annotations::decorate,
        MemberDecorate [_, _, _, _] => annotations::member_decorate,
        TypeVoid => row_only,
        TypeBool => row_only,
        TypeInt [_, 32, _] [_, 64, _] => types::int,
        TypeFloat [_, 32] => types::float,
        TypeVector [_, _, 2..=4] => types::vector,
        TypePointer [_, 0..=12, _] => types::pointer,
        TypeFunction [_, _] [_, _, _] => types::function,
        Load [_, _, _] [_, _, _, 2, _] => access::load,
        Store [_, _] [_, _, 2, _] => access::store,
        CompositeConstruct [_, _, _, _, _, _] [_, _, _, _, _] [_, _, _, _] => composites::construct,
        Label => branches::label,
        Branch => branches::branch,
        Return => functions::return_void,
        FunctionParameter => functions::parameter,
    }
    common {
        Capability => capabilities::declare,
        Extension => capabilities::extension,
        ExtInstImport => extended::import,
        MemoryModel => capabilities::memory_model,
        EntryPoint => entry::points::declare,
        ExecutionMode => entry::modes::declare,
        Source => debug::source,
        SourceExtension => row_only,
        String => row_only,
        MemberName => debug::member_name,
        ModuleProcessed => row_only,
        DecorationGroup => row_only,

        TypeArray => types::array,
        TypeStruct [_, _] => types::structure,
        TypeMatrix => types::matrix,
        TypeRuntimeArray => types::array,
        TypeImage => images::types::image,
        TypeSampledImage => images::types::sampled_image,
        ConstantNull => constants::null,
        SampledImage => images::types::combine,
        Variable [_, _, 7] [_, _, 0..=12] => variables::variable,

        SpecConstant => constants::number,
        Undef => miscellany::undefined,
        ImageSampleImplicitLod => images::access::texels,
        ImageSampleExplicitLod => images::access::texels,
        ImageFetch => images::access::texels,
        ImageRead => images::access::texels,
        ImageWrite => images::access::texels,
        ArrayLength => chains::array_length,
        PtrCastToGeneric => conversion::generic,
        CopyObject => composites::copy,
        ControlBarrier => atomics::control_barrier,
        Switch => branches::switch,
        GroupDecorate => annotations::apply_group,
        TypeSampler => row_only,
        ConstantTrue | ConstantFalse => row_only,
        Dot => arithmetic::product,
        MatrixTimesVector => arithmetic::product,
        VectorTimesMatrix => arithmetic::product,
        FConvert => conversion::width,
        ExtInst => extended::instruction,

        Function [_, _, 0, _] => functions::begin,
        FunctionEnd => functions::end,
        FunctionCall => functions::call,
        Phi => branches::phi,
        LoopMerge => branches::loop_merge,
        SelectionMerge => branches::selection_merge,
        BranchConditional => branches::conditional,
        ReturnValue => functions::return_value,
    }
    rare {
        ConditionalCapabilityINTEL => capabilities::declare,
        ConditionalExtensionINTEL => capabilities::extension,
        SamplerImageAddressingModeNV => capabilities::handle_width,
        SourceContinued => debug::source,
        ConditionalEntryPointINTEL => entry::points::declare,
        ExecutionModeId => entry::modes::declare,

        DecorateId | MemberDecorateIdEXT => annotations::decorate_with_ids,
        DecorateString | MemberDecorateString => annotations::decorate_with_strings,
        GroupMemberDecorate => annotations::apply_group,

        TypeVectorIdEXT => types::id_vector,
        TypeUntypedPointerKHR => types::untyped_pointer,
        TypeForwardPointer => types::forward_pointer,
        TypeBufferEXT => heaps::buffer_type,
        TypeRayQueryKHR | TypeHitObjectNV | TypeHitObjectEXT => rays::object_type,

        SpecConstantComposite => constants::composite,
        ConstantCompositeReplicateEXT | SpecConstantCompositeReplicateEXT => constants::replicate,
        ConstantSizeOfEXT => constants::size_of,
        ConstantDataKHR | SpecConstantDataKHR => constants::data,
        ConstantFunctionPointerINTEL => deferred,
        PoisonKHR => miscellany::undefined,

        CompositeConstructReplicateEXT => composites::replicate,
        CopyLogical => composites::copy_logical,
        BitCastArrayQCOM | ExtractSubArrayQCOM => array_casts::between_arrays,
        CompositeConstructCoopMatQCOM | CompositeExtractCoopMatQCOM => array_casts::with_matrix,
        SNegate => arithmetic::integer,
        MatrixTimesMatrix | OuterProduct | Transpose => arithmetic::product,
        IAddCarry | ISubBorrow | UMulExtended | SMulExtended => arithmetic::extended,
        BitFieldInsert | BitFieldSExtract | BitFieldUExtract | BitReverse | BitCount => arithmetic::bit_field,
        DPdx | DPdy | Fwidth | DPdxFine | DPdyFine | FwidthFine | DPdxCoarse | DPdyCoarse
            | FwidthCoarse => arithmetic::derivative,
        SDot | UDot | SUDot | SDotAccSat | UDotAccSat | SUDotAccSat => dot_products::integer,
        FDot2MixAcc32VALVE | FDot2MixAcc16VALVE | FDot4MixAcc32VALVE => dot_products::mixed,
        ConvertPtrToU | ConvertUToPtr => conversion::address,
        GenericCastToPtr | GenericCastToPtrExplicit => conversion::generic,
        BitcastExtractEXT => conversion::bitcast_extract,
        ConvertUToAccelerationStructureKHR => conversion::acceleration_structure,

        AtomicLoad | AtomicStore | AtomicExchange | AtomicCompareExchange | AtomicCompareExchangeWeak | AtomicIIncrement
            | AtomicIDecrement | AtomicIAdd | AtomicISub | AtomicSMin | AtomicUMin | AtomicSMax | AtomicUMax | AtomicAnd
            | AtomicOr | AtomicXor | AtomicFAddEXT | AtomicFMinEXT | AtomicFMaxEXT | AtomicFlagTestAndSet
            | AtomicFlagClear => atomics::atomic,
        ControlBarrierArriveEXT | ControlBarrierWaitEXT => atomics::control_barrier,
        GroupNonUniformBallot | GroupNonUniformInverseBallot | GroupNonUniformBallotBitExtract
            | GroupNonUniformBallotBitCount | GroupNonUniformBallotFindLSB | GroupNonUniformBallotFindMSB => groups::ballot,
        GroupNonUniformBroadcast | GroupNonUniformQuadBroadcast | GroupNonUniformQuadSwap
            | GroupNonUniformRotateKHR => groups::exchange,
        GroupNonUniformIAdd | GroupNonUniformFAdd | GroupNonUniformIMul | GroupNonUniformFMul | GroupNonUniformSMin
            | GroupNonUniformUMin | GroupNonUniformFMin | GroupNonUniformSMax | GroupNonUniformUMax | GroupNonUniformFMax
            | GroupNonUniformBitwiseAnd | GroupNonUniformBitwiseOr | GroupNonUniformBitwiseXor | GroupNonUniformLogicalAnd
            | GroupNonUniformLogicalOr | GroupNonUniformLogicalXor => groups::reduction,
        GroupIAdd | GroupFAdd | GroupFMin | GroupUMin | GroupSMin | GroupFMax | GroupUMax | GroupSMax | GroupIMulKHR
            | GroupFMulKHR | GroupBitwiseAndKHR | GroupBitwiseOrKHR | GroupBitwiseXorKHR | GroupLogicalAndKHR
            | GroupLogicalOrKHR | GroupLogicalXorKHR | GroupIAddNonUniformAMD | GroupFAddNonUniformAMD
            | GroupFMinNonUniformAMD | GroupUMinNonUniformAMD | GroupSMinNonUniformAMD | GroupFMaxNonUniformAMD
            | GroupUMaxNonUniformAMD | GroupSMaxNonUniformAMD => groups::whole_reduction,
        ReadClockKHR => miscellany::clock,
        SizeOf => miscellany::size_of,
        EnqueueMarker => kernels::event_lists,
        CaptureEventProfilingInfo => kernels::profile,
        TypeNodePayloadArrayAMDX => vendor::payload_array,
        EnqueueNodePayloadsAMDX | FinishWritingNodePayloadAMDX | AllocateNodePayloadsAMDX => vendor::payloads,
        BeginInvocationInterlockEXT | EndInvocationInterlockEXT => miscellany::interlock,

        UntypedPrefetchKHR => kernels::prefetch,
        GroupAsyncCopy | UntypedGroupAsyncCopyKHR => kernels::async_copy,
        GroupWaitEvents => kernels::wait_events,
        ReadPipe | WritePipe | ReservedReadPipe | ReservedWritePipe | ReserveReadPipePackets | ReserveWritePipePackets
            | CommitReadPipe | CommitWritePipe | GetNumPipePackets | GetMaxPipePackets | GroupReserveReadPipePackets
            | GroupReserveWritePipePackets | GroupCommitReadPipe | GroupCommitWritePipe => kernels::pipe,
        EnqueueKernel | GetKernelNDrangeSubGroupCount | GetKernelNDrangeMaxSubGroupSize | GetKernelWorkGroupSize
            | GetKernelPreferredWorkGroupSizeMultiple | GetKernelLocalSizeForSubgroupCount
            | GetKernelMaxNumSubgroups => deferred,

        UntypedVariableKHR => variables::untyped_variable,
        CopyMemory | CopyMemorySized => access::copy,
        PredicatedLoadINTEL | PredicatedStoreINTEL => access::predicated,
        LifetimeStart | LifetimeStop => access::lifetime,
        GenericPtrMemSemantics => access::generic_semantics,
        PtrAccessChain => chains::element_chain,
        UntypedAccessChainKHR | UntypedInBoundsAccessChainKHR | UntypedPtrAccessChainKHR
            | UntypedInBoundsPtrAccessChainKHR => chains::untyped_chain,
        RawAccessChainNV => chains::raw_chain,
        UntypedArrayLengthKHR => chains::array_length,
        PtrEqual | PtrNotEqual | PtrDiff => chains::comparison,
        BufferPointerEXT => heaps::buffer_pointer,

        ExtInstWithForwardRefsKHR => extended::instruction,

        Image => images::types::extract,
        ImageSampleDrefImplicitLod | ImageSampleDrefExplicitLod
            | ImageSampleProjImplicitLod | ImageSampleProjExplicitLod | ImageSampleProjDrefImplicitLod
            | ImageSampleProjDrefExplicitLod | ImageGather | ImageDrefGather | ImageSparseSampleImplicitLod | ImageSparseSampleExplicitLod | ImageSparseSampleDrefImplicitLod
            | ImageSparseSampleDrefExplicitLod | ImageSparseFetch | ImageSparseGather | ImageSparseDrefGather
            | ImageSparseRead | ImageGatherQCOM => images::access::texels,
        ImageTexelPointer | UntypedImageTexelPointerEXT => images::access::texel_pointer,
        ColorAttachmentReadEXT | DepthAttachmentReadEXT | StencilAttachmentReadEXT => images::access::attachment,
        ImageQueryFormat | ImageQueryOrder | ImageQuerySizeLod | ImageQuerySize | ImageQueryLod | ImageQueryLevels
            | ImageQuerySamples => images::queries::query,
        ImageSampleWeightedQCOM | ImageBlockMatchSSDQCOM | ImageBlockMatchSADQCOM | ImageBlockMatchWindowSSDQCOM
            | ImageBlockMatchWindowSADQCOM | ImageBlockMatchGatherSSDQCOM | ImageBlockMatchGatherSADQCOM
            => images::processing::process,

        NoLine => debug::no_line,
        Kill | TerminateInvocation | Unreachable | IgnoreIntersectionKHR | TerminateRayKHR => branches::exit,
        EmitMeshTasksEXT => branches::exit,
        SetMeshOutputsEXT => deferred,
        AbortKHR => miscellany::abort,

        TypeTensorARM => tensors::declare,
        TensorReadARM | TensorWriteARM => tensors::access,
        TensorQuerySizeARM => tensors::size,
        TypeGraphARM => graphs::declare,
        GraphConstantARM => graphs::constant,
        GraphARM => graphs::begin,
        GraphInputARM | GraphSetOutputARM => graphs::port,
        GraphEndARM => graphs::end,
        GraphEntryPointARM => deferred,
        CooperativeMatrixReduceEXT | CooperativeMatrixPerElementOpEXT => callbacks::over_elements,
        TypeCooperativeMatrixKHR | TypeCooperativeMatrixNV => matrices::declare,
        CooperativeMatrixLengthKHR | CooperativeMatrixLengthNV => matrices::length,
        CooperativeMatrixLoadKHR | CooperativeMatrixStoreKHR | CooperativeMatrixLoadNV
            | CooperativeMatrixStoreNV => matrices::transfer,
        CooperativeMatrixMulAddKHR | CooperativeMatrixMulAddNV => matrices::multiply_add,
        CooperativeMatrixConvertUseEXT | CooperativeMatrixTransposeNV => matrices::convert,
        TypeTensorLayoutNV | TypeTensorViewNV => addressing::declare,
        TensorLayoutSetDimensionNV | TensorLayoutSetStrideNV | TensorLayoutSetBlockSizeNV | TensorLayoutSliceNV
            | TensorViewSetDimensionNV | TensorViewSetStrideNV => addressing::set,
        CooperativeMatrixLoadTensorNV | CooperativeMatrixStoreTensorNV => addressing::transfer,
        CooperativeVectorLoadNV | CooperativeVectorStoreNV | CooperativeVectorReduceSumAccumulateNV
            | CooperativeVectorOuterProductAccumulateNV => vectors::transfer,
        CooperativeVectorMatrixMulNV | CooperativeVectorMatrixMulAddNV => vectors::multiply,

        ConvertUToImageNV | ConvertUToSamplerNV | ConvertUToSampledImageNV | ConvertImageToUNV | ConvertSamplerToUNV
            | ConvertSampledImageToUNV => vendor::bindless,
        ImageSampleFootprintNV => vendor::footprint,
        TypeStructContinuedINTEL | ConstantCompositeContinuedINTEL | SpecConstantCompositeContinuedINTEL
            => vendor::continuation,
        ConditionalCopyObjectINTEL => vendor::conditional_copy,
    }
}

#[inline(never)]
pub(crate) fn any_instruction<'a>(cx: &Context<'a>, op: Op, words: &'a [u32]) -> Check {
    let Some(facts) = Facts::of(op) else { fail!(cx, operands::OpcodeKnown, op) };
    if !cx.is_in(facts.plan.places) {
        layout::advance(cx, op, facts.plan.places)?;
    }
    let (inst, is_unusual, _) = step::<false>(cx, (op, words), Facts { signature: None, ..facts }, |cx, inst| {
        let operation;
        let (inst, row) = if op == Op::SpecConstantOp {
            operation = constants::operation(cx, inst)?;
            if chains::is_chain(operation.op) {
                return chains::specialized(cx, &operation);
            }
            (&operation, signature::of(operation.op))
        } else {
            (inst, facts.signature)
        };
        row.map_or(Ok(()), |row| signature::check(cx, inst, row))?;
        rule(cx, inst)
    })?;
    if facts.plan.traits.has(Traits::UNIQUE) {
        types::unique(cx, &inst)?;
    }
    if let Some(specializer) = cx.specializer().filter(|_| facts.plan.traits.has(Traits::SPEC_CONSTANT)) {
        specializer.define(cx, &inst)?;
    }
    if is_unusual { defined_value(cx.arena, &[], &inst.result) } else { Ok(()) }
}

/// [`defined`] for the current instruction, after `uses::track` for these operands.
/// The result comes by reference, so that a quick copy need not keep it in a register.
#[inline(never)]
pub(crate) fn defined_value(scratch: Scratch, tracked: &[Id], &result: &Id) -> Check {
    let cx = &Context::of(scratch);
    if !tracked.is_empty() {
        uses::track(scratch, tracked)?;
    }
    let def = cx.def(result);
    let is_plain = !def.flags.has(Flags::TYPE | Flags::STORAGE_ONLY)
        && (!def.flags.has(Flags::LOGICAL_POINTER) || def.op.has(Traits::MAKES_POINTERS));
    if is_plain && decorations::suit_any_value(cx, def) { Ok(()) } else { any_defined(cx) }
}

#[inline(never)]
fn any_defined(cx: &Context) -> Check {
    defined(cx, &cx.inst_at(cx.at.get()))
}

/// After the rule of an instruction whose result is decorated, storage-only or an unexpected logical pointer.
#[inline(always)]
pub(crate) fn defined<'a>(cx: &Context<'a>, inst: &Inst<'a>) -> Check {
    let def = cx.def(inst.result);
    if let Some(all) = cx.all_decorations(def) {
        decorations::check(cx, inst, all)?;
        builtins::defined(cx, inst, all)?;
    }
    if seldom!(def.flags.has(Flags::LOGICAL_POINTER) && inst.op != Op::Variable) {
        pointers::made(cx, &{ *inst })?;
    }
    if seldom!(def.flags.has(Flags::STORAGE_ONLY)) {
        conversion::storage_only_result(cx, &{ *inst })?;
        uses::before_definition(cx, &{ *inst })?;
    }
    Ok(())
}

/// When every type, constant and global variable is defined.
pub(crate) fn after_globals(cx: &Context) -> Check {
    for offset in cx.after_globals.iter() {
        cx.at.set(offset);
        if let &[head, target, member, ..] = crate::decode::from(cx.words(), offset as usize)
            && Op(head as u16) == Op::MemberName
        {
            debug::named_member(cx, target, member)?;
            continue;
        }
        let inst = &cx.inst_at(offset);
        match inst.op {
            Op::ExecutionModeId => entry::modes::id_operands(cx, inst)?,
            Op::TypeForwardPointer => types::forward_pointer_declared(cx, inst)?,
            _ => {}
        }
    }
    Ok(())
}

/// When every id is defined.
pub(crate) fn at_end(cx: &Context) -> Check {
    for offset in cx.at_end.iter() {
        let inst = &cx.visit(offset);
        match inst.op {
            Op::Phi => flow::ssa::late_phi(cx, inst)?,
            Op::FunctionCall => functions::call_matches_callee(cx, inst)?,
            Op::ConstantFunctionPointerINTEL => constants::function_pointer(cx, inst)?,
            op if op.has(Traits::DESCRIBES) => annotations::at_end(cx, inst)?,
            Op::ExtInst => extended::once_defined(cx, inst)?,
            Op::ExtInstWithForwardRefsKHR => extended::forward_operands(cx, inst)?,
            Op::SetMeshOutputsEXT => mesh::counts(cx, inst)?,
            Op::ConditionalEntryPointINTEL | Op::ConditionalCapabilityINTEL | Op::ConditionalExtensionINTEL => {
                entry::points::condition(cx, inst)?
            }
            Op::GraphEntryPointARM => graphs::entry_point(cx, inst)?,
            Op::CooperativeMatrixReduceEXT
            | Op::CooperativeMatrixPerElementOpEXT
            | Op::CooperativeMatrixLoadTensorNV
            | Op::CooperativeMatrixStoreTensorNV => matrices::with_callback(cx, inst)?,
            op if kernels::invoked_operand(op).is_some() => kernels::invoked(cx, inst)?,
            _ => {}
        }
    }
    uses::awaited(cx)?;
    capabilities::handle_width_known(cx)?;
    entry::points::check_all(cx)?;
    graphs::have_entry_point(cx)?;
    with_calls(cx)?;
    callbacks::check_all(cx, with_calls)?;
    if seldom!(cx.variables.pointers_vary.get()) { pointers::flow::check(cx) } else { Ok(()) }
}

/// The checks that depend on what each entry point reaches. They may run twice.
#[inline(always)]
fn with_calls(cx: &Context) -> Check {
    entry::interfaces::check_all(cx)?;
    mesh::check_all(cx)?;
    entry::call_graph::settle_restrictions(cx)?;
    memory::resources::check(cx)
}
