//! Cooperative matrices: their types, and the instructions that only they have.

use super::addressing;
use crate::rules::matching::{self, Change, may_be_equal};
use crate::rules::memory::access;
use crate::rules::memory::operands::{self, Access};
use crate::rules::prelude::*;
use crate::rules::signature::{self, Want, signatures};
use CooperativeMatrixUse as Use;

rules! {
    MatrixComponentEnabled: "a cooperative matrix of {id} needs the {Capability} capability";
    MatrixScope ["VUID-StandaloneSpirv-Scope-12243"]: "a cooperative matrix's scope must be Workgroup or Subgroup, not {Scope}";
    WorkgroupMatrixFollowsSize: "a Workgroup matrix needs the local size of entry point {id} to be declared before it";
    LengthOfMatrixType: "{id} must be an {Op}";
    CooperativeStorage ["VUID-StandaloneSpirv-Pointer-08973"]:
        "{id} must point into Workgroup, StorageBuffer or PhysicalStorageBuffer, not {StorageClass}";
    CooperativeDataIsNumeric: "{id} must point to numeric scalars or vectors, in an array for a cooperative vector";
    MatrixLayoutEnabled: "{CooperativeMatrixLayout} needs the CooperativeMatrixLayoutsARM capability";
    MatrixLayoutHasStride: "{CooperativeMatrixLayout} needs a stride";
    InterleavedStride: "stride {id} must be a constant 1, 2 or 4, and the matrix must be whole blocks at that stride";
    MatrixHasUse: "{id} must have the use {CooperativeMatrixUse}";
    ProductIsAccumulator stricter("SPV_KHR_cooperative_matrix, OpCooperativeMatrixMulAddKHR"):
        "result type {id} must have the use MatrixAccumulatorKHR";
    MatrixDimensionsAgree: "{id} and {id} give a scope or a dimension that {Op} needs to agree";
    MatrixUseChanges: "{Op} cannot turn the use of {id} into that of {id}";
    MatrixReduction: "a reduction is by Row, Column, both, or 2x2 alone, not {CooperativeMatrixReduce}";
    CallbackFits: "{id} must be a function with the result and parameters that {Op} calls it with";
    MatrixUseKnown stricter("SPV_KHR_cooperative_matrix"): "{id} is {n}, which is no use of a cooperative matrix";
    MatrixLayoutKnown stricter("SPV_KHR_cooperative_matrix"): "{n} is no layout of a cooperative matrix";
    SignedMatrixIsInteger stricter("SPV_KHR_cooperative_matrix, Validation Rules"):
        "{id} is not a matrix of integers, so its components cannot be called signed";
    StoredStrideIsPositive stricter("SPV_KHR_cooperative_matrix"): "a matrix cannot be stored with stride {id}, which is zero";
}

const KHR: Class = Class::COOP_MATRIX_KHR;
const NV: Class = Class::COOP_MATRIX_NV;
const INT: Class = Class::INT;

signatures! { row(Op) {
    TypeCooperativeMatrixKHR | TypeCooperativeMatrixNV: (Any, Constant(INT), Constant(INT), Constant(INT), Constant(INT));
    CooperativeMatrixLengthKHR | CooperativeMatrixLengthNV: () -> Class::UINT32;
    CooperativeMatrixGetCoordinateEXT: (Is(KHR), Is(Class::INT32)) -> Class::INT32.vector(2);
    CooperativeMatrixLoadKHR: (Any, Constant(INT), Is(INT)) -> KHR;
    CooperativeMatrixStoreKHR: (Any, Is(KHR), Constant(INT), Is(INT));
    CooperativeMatrixLoadNV: (Opaque(Op::TypePointer), Is(INT), Constant(Class::BOOL)) -> NV;
    CooperativeMatrixStoreNV: (Opaque(Op::TypePointer), Is(NV), Is(INT), Constant(Class::BOOL));
    CooperativeMatrixLoadTensorNV: (Opaque(Op::TypePointer), Same, Opaque(Op::TypeTensorLayoutNV)) -> KHR;
    CooperativeMatrixStoreTensorNV: (Opaque(Op::TypePointer), Is(KHR), Opaque(Op::TypeTensorLayoutNV));
    CooperativeMatrixMulAddKHR: (Is(KHR), Is(KHR), Is(KHR)) -> KHR;
    CooperativeMatrixMulAddNV: (Is(NV), Is(NV), Is(NV)) -> NV;
    CooperativeMatrixConvertUseEXT: (Is(KHR)) -> KHR;
    CooperativeMatrixTransposeNV: (Is(KHR)) -> KHR;
    CooperativeMatrixReduceEXT: (Composed(KHR)) -> KHR;
    CooperativeMatrixPerElementOpEXT: (Same) -> KHR;
}}

/// The ids that a matrix type is declared with.
#[derive(Clone, Copy)]
struct Matrix {
    scope: Id,
    rows: Id,
    columns: Id,
    usage: Id,
}

impl Matrix {
    fn of(ty: &Type) -> Self {
        let [_, scope, rows, columns, usage] = ty.args();
        Self { scope, rows, columns, usage }
    }

    fn may_be(self, cx: &Context, uses: &[Use]) -> bool {
        cx.integer32(self.usage).is_none_or(|value| uses.contains(&Use(value)))
    }
}

pub(crate) fn declare(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Tensors)?;
    let ([id, scope], component) = (inst.args(), inst.ty.element());
    require!(cx, component.is(Class::NUMBER), super::TensorOfScalars, id, Class::NUMBER);
    for (kind, needed) in [
        (Holds::BFLOAT16, Capability::BFloat16CooperativeMatrixKHR),
        (Holds::FP8, Capability::Float8CooperativeMatrixEXT),
    ] {
        require!(cx, !component.holds.has(kind) || cx.has(needed), MatrixComponentEnabled, id, needed);
    }
    signature::each(cx, inst, inst.from(1), Want::Stricter(&Want::Is(Class::INT32)))?;
    let usage = Matrix::of(inst.ty).usage;
    if let Some(value) = cx.integer32(usage) {
        require!(cx, Kind::CooperativeMatrixUse.entry(value).is_some(), MatrixUseKnown, usage, value);
    }
    match cx.integer(scope).map(|value| Scope(value as u32)) {
        None | Some(Scope::Subgroup) => {}
        Some(Scope::Workgroup) => {
            for entry in cx.functions.entry_points.iter() {
                cx.spend(1)?;
                let mode = cx.inst_at(entry.function.size_mode.get());
                let is_ready = mode.op == Op::ExecutionMode
                    || mode.op == Op::ExecutionModeId && !mode.from(2).iter().any(|&id| cx.is(id, Flags::UNDEFINED));
                require!(cx, is_ready, WorkgroupMatrixFollowsSize, entry.function.id);
            }
        }
        Some(other) => fail!(cx, MatrixScope, other),
    }
    Ok(())
}

pub(crate) fn length(cx: &Context, inst: &Inst) -> Check {
    let is_khr = inst.op == Op::CooperativeMatrixLengthKHR;
    let ([id], op) = (inst.args(), if is_khr { Op::TypeCooperativeMatrixKHR } else { Op::TypeCooperativeMatrixNV });
    require!(cx, cx.op_of(id) == op, LengthOfMatrixType, id, op);
    Ok(())
}

/// Checks a pointer to memory that the cooperating invocations share, and returns its type.
pub(super) fn shared<'a>(cx: &Context<'a>, id: Id) -> Check<&'a Type<'a>> {
    use StorageClass as In;
    let ty = access::pointer(cx, id)?;
    let is_shared = matches!(ty.storage, In::Workgroup | In::StorageBuffer | In::PhysicalStorageBuffer);
    require!(cx, is_shared, CooperativeStorage, id, ty.storage);
    Ok(ty)
}

/// Loads and stores, but for those through a tensor layout.
pub(crate) fn transfer(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Tensors)?;
    let is_store = among!(inst.op, CooperativeMatrixStoreKHR | CooperativeMatrixStoreNV);
    let [id, object] = inst.args();
    let matrix = if is_store { cx.type_of(object) } else { inst.ty };
    let pointer = if matrix.is(NV) || cx.is_vulkan() { shared(cx, id)? } else { access::pointer(cx, id)? };
    require!(cx, pointer.op != Op::TypePointer || pointer.element().is(Class::NUMBERS), CooperativeDataIsNumeric, id);
    let rest = inst.skip(1 + usize::from(is_store));
    if matrix.is(KHR) {
        let [layout] = rest.args();
        in_layout(cx, matrix, layout, rest.arg(1))?;
        let stride = rest.arg(1).filter(|&stride| is_store && cx.fixed_integer(stride) == Some(0));
        stride.map_or(Ok(()), |stride| cx.broken(&StoredStrideIsPositive, [stride]))?;
    }
    if is_store {
        access::written(cx, inst, id, matrix)?;
    }
    if rest.arg(2).is_some() {
        operands::check(cx, &rest, 2, pointer, if is_store { Access::Write } else { Access::Read })?;
    }
    Ok(())
}

fn in_layout(cx: &Context, ty: &Type, layout: Id, stride: Option<Id>) -> Check {
    use CooperativeMatrixLayout as Layout;
    let Some(layout) = cx.integer(layout).and_then(|value| value.try_into().ok()).map(Layout) else { return Ok(()) };
    require!(cx, Kind::CooperativeMatrixLayout.entry(layout.0).is_some(), MatrixLayoutKnown, layout.0);
    let is_interleaved = matches!(layout, Layout::RowBlockedInterleavedARM | Layout::ColumnBlockedInterleavedARM);
    require!(cx, !is_interleaved || cx.has(Capability::CooperativeMatrixLayoutsARM), MatrixLayoutEnabled, layout);
    let needs_stride = is_interleaved || matches!(layout, Layout::RowMajorKHR | Layout::ColumnMajorKHR);
    require!(cx, stride.is_some() || !needs_stride, MatrixLayoutHasStride, layout);
    let Some(stride) = stride.filter(|_| is_interleaved) else { return Ok(()) };
    let fits = |blocks: u64| {
        // A block is four rows of 128 bits.
        let (matrix, across) = (Matrix::of(ty), 128u64.checked_div(ty.width.into()).unwrap_or(1));
        let (rows, columns) =
            if layout == Layout::RowBlockedInterleavedARM { (4, across * blocks) } else { (4 * blocks, across) };
        let is_whole = |id, unit| cx.integer(id).and_then(|count| count.checked_rem(unit)).unwrap_or(0) == 0;
        is_whole(matrix.rows, rows) && is_whole(matrix.columns, columns)
    };
    let is_allowed =
        cx.is_constant(stride) && cx.integer(stride).is_none_or(|blocks| matches!(blocks, 1 | 2 | 4) && fits(blocks));
    require!(cx, is_allowed, InterleavedStride, stride);
    Ok(())
}

/// Checks that those of the constants whose values are known are equal.
fn agree(cx: &Context, op: Op, ids: &[Id]) -> Check {
    let first = ids.iter().copied().find(|&id| cx.integer32(id).is_some()).unwrap_or_default();
    for &id in ids {
        require!(cx, may_be_equal(cx, first, id), MatrixDimensionsAgree, id, first, op);
    }
    Ok(())
}

pub(crate) fn multiply_add(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Tensors)?;
    let ([a, b, c], result) = (inst.args().map(|id| Matrix::of(cx.type_of(id))), Matrix::of(inst.ty));
    if inst.ty.is(KHR) {
        let uses = [(a, Use::MatrixAKHR), (b, Use::MatrixBKHR), (c, Use::MatrixAccumulatorKHR)];
        for (&id, (matrix, needed)) in inst.operands.iter().zip(uses) {
            require!(cx, cx.fixed_integer(matrix.usage) == Some(needed.0.into()), MatrixHasUse, id, needed);
        }
        require!(cx, result.may_be(cx, &[Use::MatrixAccumulatorKHR]), ProductIsAccumulator, inst.ty);
        // The mask's first bits are for the three operands and the result, in this order.
        let [a, b, c, mask] = inst.args();
        for (bit, id) in [a, b, c, inst.result].into_iter().enumerate() {
            require!(cx, mask >> bit & 1 == 0 || cx.type_of(id).is(Class::OF_INT), SignedMatrixIsInteger, id);
        }
    }
    agree(cx, inst.op, &[a.scope, b.scope, c.scope, result.scope])?;
    agree(cx, inst.op, &[a.rows, c.rows, result.rows])?;
    agree(cx, inst.op, &[b.columns, c.columns, result.columns])?;
    agree(cx, inst.op, &[a.columns, b.rows])
}

/// OpCooperativeMatrixConvertUseEXT and OpCooperativeMatrixTransposeNV.
pub(crate) fn convert(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Tensors)?;
    let ([id], is_transpose) = (inst.args(), inst.op == Op::CooperativeMatrixTransposeNV);
    let (from, to) = (cx.type_of(id), inst.ty);
    let swaps = is_transpose || cx.is_decorated(inst.result, Decoration::CooperativeMatrixTransposeEXT);
    matching::dimensions(cx, inst, from, if swaps { Change::Transpose } else { Change::Use })?;

    let differs_in_sign_alone = from.is(Class::OF_INT) && to.is(Class::OF_INT) && from.width == to.width;
    let rule = if is_transpose {
        &signature::StrictOperandComponentsMatchResult
    } else {
        &signature::OperandComponentsMatchResult
    };
    require!(cx, from.element() == to.element() || differs_in_sign_alone, *rule, id, to.element());

    let (old, new) = (Matrix::of(from), Matrix::of(to));
    let factors: &[Use] = if is_transpose { &[Use::MatrixBKHR] } else { &[Use::MatrixAKHR, Use::MatrixBKHR] };
    let leads_to =
        |sum: Matrix, factor: Matrix| sum.may_be(cx, &[Use::MatrixAccumulatorKHR]) && factor.may_be(cx, factors);
    let may_go_back = !is_transpose && cx.has(Capability::CooperativeMatrixConversionsEXT);
    let is_allowed = old.usage != new.usage && (leads_to(old, new) || may_go_back && leads_to(new, old));
    require!(cx, is_allowed, MatrixUseChanges, inst.op, from, to);
    Ok(())
}

/// The instructions that call a function, when it is defined.
pub(crate) fn with_callback(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Tensors)?;
    match inst.op {
        Op::CooperativeMatrixReduceEXT => reduce(cx, inst),
        Op::CooperativeMatrixPerElementOpEXT => per_element(cx, inst),
        _ => addressing::operands(cx, inst),
    }
}

fn reduce(cx: &Context, inst: &Inst) -> Check {
    use CooperativeMatrixReduce as By;
    let [id, mask, function] = inst.args();
    let (from, to) = (Matrix::of(cx.type_of(id)), Matrix::of(inst.ty));
    agree(cx, inst.op, &[from.scope, to.scope])?;
    for (id, matrix) in [(id, from), (inst.result, to)] {
        require!(cx, matrix.may_be(cx, &[Use::MatrixAccumulatorKHR]), MatrixHasUse, id, Use::MatrixAccumulatorKHR);
    }
    match By(mask) {
        By::Row => agree(cx, inst.op, &[from.rows, to.rows])?,
        By::Column => agree(cx, inst.op, &[from.columns, to.columns])?,
        By::_2x2 => {
            let pairs = [(from.rows, to.rows), (from.columns, to.columns)];
            let known = pairs.map(|(whole, half)| cx.integer32(whole).zip(cx.integer32(half)));
            for ((whole, half), values) in pairs.into_iter().zip(known).filter(|_| !known.contains(&None)) {
                let is_half = values.is_none_or(|(whole, half)| half.checked_mul(2) == Some(whole));
                require!(cx, is_half, MatrixDimensionsAgree, half, whole, inst.op);
            }
        }
        both => require!(cx, both == By::Row | By::Column, MatrixReduction, mask),
    }
    require!(cx, cx.function_type(function).operands == [inst.ty.element().id; 3], CallbackFits, function, inst.op);
    Ok(())
}

fn per_element(cx: &Context, inst: &Inst) -> Check {
    let ([_, function], extras, component) = (inst.args(), inst.from(2), inst.ty.element().id);
    // A further matrix is passed element by element too.
    let passed = |&id: &Id| match cx.type_of(id) {
        ty if ty == inst.ty => component,
        ty if ty.is(Class::COOP_MATRIX) => 0,
        ty => ty.id,
    };
    let fits = matches!(cx.function_type(function).operands, &[returned, row, column, element, ref rest @ ..]
        if [returned, element] == [component; 2]
            && [row, column].iter().all(|&id| cx.ty(id).is(Class::INT32))
            && extras.iter().map(passed).eq(rest.iter().copied()));
    require!(cx, fits, CallbackFits, function, inst.op);
    Ok(())
}
