//! Group, subgroup and non-uniform instructions (sections 3.3.21 and 3.3.24).

use super::prelude::*;
use super::signature::{self, Want, signatures};

rules! {
    GroupOperationHasOperand: "{GroupOperation} needs one more operand, a cluster size or a ballot";
    ClusterSizeIsPowerOfTwo: "cluster size {id} must be a power of two";
    BallotCountOperation ["VUID-StandaloneSpirv-OpGroupNonUniformBallotBitCount-04685"]:
        "a ballot's bits can be counted by Reduce, InclusiveScan or ExclusiveScan, not {GroupOperation}";
    BallotHas32BitWords stricter("SPIR-V 3.3.24"): "a ballot must have 32-bit components, and {id} has {n}-bit ones";
    QuadSwapDirection stricter("SPIR-V 3.3.24, OpGroupNonUniformQuadSwap"): "direction {id} must be 0, 1 or 2";
    PartitionNeedsBallot stricter("SPV_EXT_shader_subgroup_partitioned"): "{Op} takes no ballot, so it cannot be partitioned";
}

const BOOL: Class = Class::BOOL;
const UINT: Class = Class::UINT;
const VALUES: Class = Class::BOOLS.or(Class::NUMBERS);
/// bfloat16 and smaller floats are not exchanged.
const EXCHANGED: Class = Class::BOOLS.or(Class::INTS).or(Class::IEEE_FLOATS);
const BALLOT: Class = UINT.vector(4);
const ANY_BALLOT: Class = Class::INT32.vector(4);
const LOCAL_ID: Class = Class::INTS.count(1).or(Class::INTS.count(2)).or(Class::INTS.count(3));
const GROUP: Want = Want::Stricter(&Want::ExecutionScope);

signatures! { row(Op) {
    GroupNonUniformElect: (ExecutionScope) -> BOOL;
    GroupNonUniformAll | GroupNonUniformAny: (ExecutionScope, Is(BOOL)) -> BOOL;
    GroupNonUniformAllEqual: (ExecutionScope, Is(EXCHANGED)) -> BOOL;
    GroupNonUniformBroadcast | GroupNonUniformBroadcastFirst | GroupNonUniformQuadBroadcast | GroupNonUniformShuffle
        | GroupNonUniformShuffleXor | GroupNonUniformShuffleUp | GroupNonUniformShuffleDown | GroupNonUniformRotateKHR:
        (ExecutionScope, Same, Is(UINT), Constant(UINT)) -> EXCHANGED;
    GroupNonUniformQuadSwap: (ExecutionScope, Same, Constant(UINT)) -> EXCHANGED;
    GroupNonUniformBallot: (ExecutionScope, Is(BOOL)) -> BALLOT;
    GroupNonUniformInverseBallot | GroupNonUniformBallotBitExtract: (ExecutionScope, Is(BALLOT), Is(UINT)) -> BOOL;
    GroupNonUniformBallotBitCount: (ExecutionScope, Any, Is(BALLOT)) -> UINT;
    GroupNonUniformBallotFindLSB | GroupNonUniformBallotFindMSB: (ExecutionScope, Is(BALLOT)) -> UINT;
    GroupNonUniformIAdd | GroupNonUniformIMul | GroupNonUniformSMin | GroupNonUniformSMax | GroupNonUniformBitwiseAnd
        | GroupNonUniformBitwiseOr | GroupNonUniformBitwiseXor: (ExecutionScope, Any, Same) -> Class::INTS;
    GroupNonUniformUMin | GroupNonUniformUMax: (ExecutionScope, Any, Same) -> Class::UINTS;
    GroupNonUniformFAdd | GroupNonUniformFMul | GroupNonUniformFMin: (ExecutionScope, Any, Same) -> Class::IEEE_FLOATS;
    GroupNonUniformFMax: (ExecutionScope, Any, Same) -> Class::FLOATS;
    GroupNonUniformLogicalAnd | GroupNonUniformLogicalOr | GroupNonUniformLogicalXor:
        (ExecutionScope, Any, Same) -> Class::BOOLS;
    #[stricter] GroupNonUniformQuadAllKHR | GroupNonUniformQuadAnyKHR: (Is(BOOL)) -> BOOL;
    #[stricter] GroupNonUniformPartitionEXT: (Is(VALUES)) -> ANY_BALLOT;

    GroupAll | GroupAny: (GROUP, Is(BOOL)) -> BOOL;
    GroupBroadcast: (GROUP, Same, Stricter(&Is(LOCAL_ID))) -> VALUES;
    GroupIAdd | GroupUMin | GroupSMin | GroupUMax | GroupSMax: (GROUP, Any, Same) -> Class::INTS;
    GroupFAdd | GroupFMin | GroupFMax: (GROUP, Any, Same) -> Class::FLOATS;
    #[stricter] GroupIMulKHR | GroupBitwiseAndKHR | GroupBitwiseOrKHR | GroupBitwiseXorKHR | GroupIAddNonUniformAMD
        | GroupUMinNonUniformAMD | GroupSMinNonUniformAMD | GroupUMaxNonUniformAMD | GroupSMaxNonUniformAMD:
        (GROUP, Any, Same) -> Class::INTS;
    #[stricter] GroupFMulKHR | GroupFAddNonUniformAMD | GroupFMinNonUniformAMD | GroupFMaxNonUniformAMD:
        (GROUP, Any, Same) -> Class::FLOATS;
    #[stricter] GroupLogicalAndKHR | GroupLogicalOrKHR | GroupLogicalXorKHR: (GROUP, Any, Same) -> Class::BOOLS;

    #[stricter] SubgroupBallotKHR: (Is(BOOL)) -> ANY_BALLOT;
    #[stricter] SubgroupAllKHR | SubgroupAnyKHR | SubgroupAllEqualKHR: (Is(BOOL)) -> BOOL;
    #[stricter] SubgroupFirstInvocationKHR | SubgroupReadInvocationKHR: (Same, Is(Class::INT)) -> Class::NUMBER.bits(32);
}}

fn ballot_words(cx: &Context, ty: &Type) -> Check {
    require!(cx, ty.width == 32, BallotHas32BitWords, ty, ty.width);
    Ok(())
}

/// The instructions that make or read a ballot.
pub(crate) fn ballot(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Subgroups)?;
    let [_, second, third] = inst.args();
    match inst.op {
        Op::GroupNonUniformBallot => ballot_words(cx, inst.ty),
        Op::GroupNonUniformBallotBitCount => {
            require!(cx, second <= GroupOperation::ExclusiveScan.0 || !cx.is_vulkan(), BallotCountOperation, second);
            whole_reduction(cx, inst)?;
            ballot_words(cx, cx.type_of(third))
        }
        _ => ballot_words(cx, cx.type_of(second)),
    }
}

/// The instructions that read another invocation's value and limit which.
pub(crate) fn exchange(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Subgroups)?;
    let [_, _, source, cluster] = inst.args();
    match inst.op {
        Op::GroupNonUniformQuadSwap => {
            require!(cx, cx.integer(source).is_none_or(|way| way <= 2), QuadSwapDirection, source)
        }
        Op::GroupNonUniformRotateKHR => {
            require!(cx, cx.integer(cluster).is_none_or(u64::is_power_of_two), ClusterSizeIsPowerOfTwo, cluster);
        }
        _ => require!(cx, cx.minor() >= 5 || cx.is_constant(source), signature::OperandIsConstant, source),
    }
    Ok(())
}

fn is_partitioned(operation: GroupOperation) -> bool {
    use GroupOperation as By;
    matches!(operation, By::PartitionedReduceEXT | By::PartitionedInclusiveScanEXT | By::PartitionedExclusiveScanEXT)
}

/// The reductions and scans that have no operand for a cluster size or a ballot.
pub(crate) fn whole_reduction(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Subgroups)?;
    let [_, operation] = inst.args().map(GroupOperation);
    require!(cx, !is_partitioned(operation), PartitionNeedsBallot, inst.op);
    Ok(())
}

/// Non-uniform reductions and scans.
pub(crate) fn reduction(cx: &Context, inst: &Inst) -> Check {
    use GroupOperation as By;
    cx.needs(Feature::Subgroups)?;
    let [_, operation] = inst.args();
    let is_partitioned = is_partitioned(By(operation));
    require!(cx, inst.ty.is(EXCHANGED), signature::StrictResultTypeFits, inst.ty, Class::IEEE_FLOATS);
    match inst.arg(3) {
        Some(ballot) if is_partitioned => ballot_words(cx, signature::typed(cx, ballot, Class::INT.vector(4))?),
        Some(size) => {
            signature::typed(cx, size, UINT)?;
            require!(cx, cx.is_constant(size), signature::OperandIsConstant, size);
            Ok(())
        }
        None if is_partitioned || By(operation) == By::ClusteredReduce => {
            fail!(cx, GroupOperationHasOperand, operation)
        }
        None => Ok(()),
    }
}
