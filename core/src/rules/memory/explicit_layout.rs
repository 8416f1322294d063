//! Vulkan's rules for offsets and strides ("Offset and Stride Assignment").
//!
//! Each struct is measured once under each set of rules. Only straddling depends on where a struct starts, and
//! only modulo 16, so its measure says which starts will do.

use crate::arena::sort_by;
use crate::rules::prelude::*;
use crate::tables::{Decorations, Measure, kinds};
use crate::{Env, Rule};
use StorageClass as In;

rules! {
    LayoutOnlyWhereExplicit ["VUID-StandaloneSpirv-None-10684"]: "{id} has layout decorations, which {StorageClass} does not take";
    DescriptorArrayHasNoStride ["VUID-StandaloneSpirv-None-10684"]: "{id} is an array of descriptors, so it cannot have a stride";
    UntypedWorkgroupHasLayout ["VUID-StandaloneSpirv-None-10684"]: "untyped Workgroup variable {id} must have a Block as its data type";
    MemberHasOffset: "in {id}, member {n} needs an Offset";
    MatrixHasLayout: "in {id}, member {n} needs RowMajor or ColMajor, and a MatrixStride other than zero";
    ArrayHasStride: "{id} needs an ArrayStride other than zero";
    OffsetIsAligned: "in {id}, member {n} is at offset {n}, which is not a multiple of its alignment, {n}";
    BufferOffsetIsAligned ["VUID-RuntimeSpirv-bufferDescriptorAlignment-11478"]: "in {id}, buffer member {n} is at offset {n}, which is not a multiple of {n}";
    AccelerationStructureOffsetIsAligned ["VUID-RuntimeSpirv-bufferDescriptorAlignment-11479"]:
        "in {id}, acceleration structure member {n} is at offset {n}, which is not a multiple of {n}";
    TensorOffsetIsAligned ["VUID-RuntimeSpirv-tensorDescriptorAlignment-11480"] stricter("Vulkan, Runtime SPIR-V Validation"): "in {id}, tensor member {n} is at offset {n}, which is not a multiple of {n}";
    StrideIsAligned: "{id} has a stride of {n}, which is not a multiple of its alignment, {n}";
    StrideHoldsElement: "{id} has a stride of {n}, but what it steps over takes {n} bytes";
    MembersDoNotOverlap: "in {id}, member {n} is at offset {n}, but the member before it and its padding end at {n}";
    RuntimeArrayIsLast ["VUID-StandaloneSpirv-OpTypeRuntimeArray-04680"]: "in {id}, runtime array member {n} must have the highest offset";
    VectorDoesNotStraddle: "in {id}, part {n} is or holds a vector that improperly straddles a 16-byte boundary";
    SamplerOffsetIsAligned ["VUID-RuntimeSpirv-samplerDescriptorAlignment-11476"]: "in {id}, sampler member {n} is at offset {n}, which is not a multiple of {n}";
    ImageOffsetIsAligned ["VUID-RuntimeSpirv-imageDescriptorAlignment-11477"]: "in {id}, image member {n} is at offset {n}, which is not a multiple of {n}";
    BooleanHasNoLayout stricter("SPIR-V 3.3.6, OpTypeBool"): "{id} is or holds a Boolean, which has no size or layout in {StorageClass}";
    HugePartIsLast stricter("Vulkan, Offset and Stride Assignment"): "in {id}, a part runs past 4 GiB and overlaps the next";
    ShaderRecordIsLaidOut stricter("Vulkan, Offset and Stride Assignment"): "shader record {id} lacks an offset or a stride, or has one that is misaligned or overlaps";
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Rules {
    Scalar,
    /// Base alignments.
    Standard,
    /// Base alignments, with those of arrays, structs and matrices rounded up to 16.
    Extended,
}

/// An offset or a stride that specialization decides.
const UNKNOWN: u32 = u32::MAX;

/// Where the message of OpAbortKHR goes, which is no storage class.
pub(crate) const MESSAGES: StorageClass = Type::NONE.storage;

/// What a member's decorations say of the matrices in it.
#[derive(Clone, Copy, Default)]
struct Matrices {
    stride: u32,
    is_row_major: bool,
}

/// A typed variable.
#[inline]
pub(crate) fn variable<'a>(cx: &Context<'a>, id: Id, storage: StorageClass, data: &Type<'a>) -> Check {
    let holds_descriptors = matches!(storage, In::Uniform | In::StorageBuffer | In::UniformConstant);
    let data = if holds_descriptors { descriptor(cx, data)? } else { data };
    match storage {
        In::Uniform | In::StorageBuffer | In::PushConstant | In::ShaderRecordBufferKHR => required(cx, storage, data),
        In::Workgroup if data.decorations.has(cx, Decoration::Block) => required(cx, storage, data),
        _ => {
            let is_implicit = storage == In::Workgroup || cx.forbids_layout(storage);
            require!(cx, !(is_implicit && data.holds.has(Holds::LAID_OUT)), LayoutOnlyWhereExplicit, id, storage);
            Ok(())
        }
    }
}

pub(super) fn untyped_variable<'a>(cx: &Context<'a>, id: Id, storage: StorageClass, data: &Type<'a>) -> Check {
    cx.needs(Feature::Pointers)?;
    require!(
        cx,
        storage != In::Workgroup || data.unarrayed().decorations.has(cx, Decoration::Block),
        UntypedWorkgroupHasLayout,
        id
    );
    untyped(cx, storage, data)
}

/// The type that an instruction gives the memory behind an untyped pointer.
pub(super) fn untyped<'a>(cx: &Context<'a>, storage: StorageClass, data: &Type<'a>) -> Check {
    cx.needs(Feature::Pointers)?;
    required(cx, storage, if cx.is_vulkan() && data.unarrayed().is_block() { descriptor(cx, data)? } else { data })
}

/// Looks through an array of descriptors.
#[inline]
fn descriptor<'t, 'a>(cx: &Context, data: &'t Type<'a>) -> Check<&'t Type<'a>> {
    let has_stride = data.is_array() && data.decorations.kinds().has(kinds!(ArrayStride | ArrayStrideIdEXT));
    require!(cx, !has_stride, DescriptorArrayHasNoStride, data);
    Ok(data.unarrayed())
}

/// Checks the layout of a type at the start of its memory.
#[inline(never)]
pub(crate) fn required<'a>(cx: &Context<'a>, storage: StorageClass, data: &Type<'a>) -> Check {
    let options = cx.options;
    if seldom!(data.holds.has(Holds::BOOL)) {
        let is_buffer =
            matches!(storage, In::PhysicalStorageBuffer | In::StorageBuffer | In::Uniform | In::PushConstant);
        require!(cx, !is_buffer, BooleanHasNoLayout, data, storage);
    }
    if !cx.is_vulkan() || options.skip_block_layout || !(data.is_array() || data.op == Op::TypeStruct) {
        return Ok(());
    }
    let is_old_style = data.decorations.has(cx, Decoration::BufferBlock);
    let rules = match storage {
        In::Workgroup if options.workgroup_scalar_block_layout => Rules::Scalar,
        In::Workgroup => Rules::Standard,
        _ if options.scalar_block_layout || storage == MESSAGES => Rules::Scalar,
        In::Uniform if !is_old_style && !options.uniform_buffer_standard_layout => Rules::Extended,
        _ => Rules::Standard,
    };
    let is_relaxed = rules != Rules::Scalar && (cx.env() != Env::Vulkan1_0 || options.relax_block_layout);
    let mut measure = Measurer { cx, rules, is_relaxed }.whole(cx.ty(data.id))?;
    let straddles = measure.starts & 1 == 0;
    measure.require(cx, !straddles, &VectorDoesNotStraddle, [data.id, measure.straddler.into()])?;
    match measure.fault {
        Some(_) if storage == In::ShaderRecordBufferKHR => cx.broken(&ShaderRecordIsLaidOut, [data.id]),
        Some(fault) => cx.report(crate::Diagnostic { offset: cx.at.get(), ..*fault }),
        None => Ok(()),
    }
}

impl<'a> Measure<'a> {
    const fn plain(size: u32, alignment: u32) -> Self {
        Self { size, is_huge: false, alignment, starts: u16::MAX, straddler: 0, fault: None }
    }

    /// Whether a fault of this rule would be the one to report. A stricter rule gives way to any other.
    fn yields_to(&self, rule: &Rule) -> bool {
        self.fault.is_none_or(|fault| fault.rule.is_stricter() && !rule.is_stricter())
    }

    /// Faults are kept, not reported, as a part whose place specialization decides is only measured.
    #[cfg_attr(feature = "fast", inline(always))]
    fn require<const N: usize>(&mut self, cx: &Context<'a>, holds: bool, rule: &'static Rule, args: [u32; N]) -> Check {
        if seldom!(!holds) { self.note(cx, rule, crate::decode::first(&args)) } else { Ok(()) }
    }

    #[cold]
    fn note(&mut self, cx: &Context<'a>, rule: &'static Rule, args: [u32; 4]) -> Check {
        if self.yields_to(rule) {
            self.fault = Some(cx.arena.keep(cx.diagnostic(rule, args))?);
        }
        Ok(())
    }

    /// Takes on the demands of a part at this offset.
    #[cfg_attr(feature = "fast", inline(always))]
    fn include(&mut self, part: &Self, index: u32, offset: u32) {
        if part.fault.is_some_and(|fault| self.yields_to(fault.rule)) {
            self.fault = part.fault;
        }
        if self.starts & 1 != 0 {
            self.straddler = index as u16;
        }
        self.starts &= part.starts.rotate_right(offset % 16);
    }

    /// Sizes wrap as in spirv-val, and `is_huge` remembers that they did.
    #[cfg_attr(feature = "fast", inline(always))]
    fn end_with(&mut self, last: &Self, offset: u64) {
        let end = offset + u64::from(last.size);
        (self.size, self.is_huge) = (end as u32, last.is_huge || end > u32::MAX.into());
    }
}

fn round_up(value: u32, alignment: u32) -> u32 {
    value.wrapping_add(alignment).wrapping_sub(1) & alignment.wrapping_neg()
}

/// Whether a type's measure is kept. That of matrices depends on the member that holds them.
#[cfg_attr(feature = "fast", inline(always))]
fn is_kept(ty: &Type) -> bool {
    ty.op == Op::TypeStruct
        || ty.is_array() && (ty.element().is_array() || ty.element().op == Op::TypeStruct) && !ty.is_matrices()
}

struct Measurer<'r, 'a> {
    cx: &'r Context<'a>,
    rules: Rules,
    /// Whether a vector member needs only its component's alignment, as long as it does not straddle.
    is_relaxed: bool,
}

impl<'a> Measurer<'_, 'a> {
    fn key(&self, ty: &Type) -> u64 {
        u64::from(self.cx.def(ty.id).offset) << 2 | self.rules as u64
    }

    fn kept(&self, ty: &Type) -> Option<Measure<'a>> {
        self.cx.types.measures.get(self.key(ty)).map(|measure| measure.get())
    }

    #[inline(never)]
    fn keep(&self, ty: &Type, measure: Measure<'a>) -> Check {
        let cx = self.cx;
        cx.types.measures.prepare(&cx.arena, cx.words().len() / 256)?;
        cx.types.measures.entry(&cx.arena, self.key(ty), measure).map(drop)
    }

    /// Measures a type, after the structs and arrays in it.
    fn whole(&self, root: &'a Type<'a>) -> Check<Measure<'a>> {
        /// A type that waits for one of its parts, with the parts still to come.
        #[derive(Clone, Copy)]
        struct Frame<'a>(&'a Type<'a>, &'a [Id], Option<&'a Frame<'a>>);
        if !is_kept(root) {
            return self.part(root, Matrices::default());
        }
        if let Some(measure) = self.kept(root) {
            return Ok(measure);
        }
        let (cx, mut frame) = (self.cx, Frame(root, root.operands, None));
        loop {
            // An array's length is no type, so it is passed over.
            if let Some(&id) = frame.1.split_off_first() {
                let part = cx.ty(id);
                if is_kept(part) && self.kept(part).is_none() {
                    frame = Frame(part, part.operands, Some(cx.arena.keep(frame)?));
                }
                continue;
            }
            let ty = frame.0;
            let measure = if ty.is_array() {
                self.array(ty, self.part(ty.element(), Matrices::default())?)?
            } else {
                self.structure(ty)?
            };
            // Measuring a small outermost type again costs less than keeping it.
            if frame.2.is_some() || ty.operands.len() > 2 {
                self.keep(ty, measure)?;
            }
            let Some(&waiting) = frame.2 else { return Ok(measure) };
            frame = waiting;
        }
    }

    #[cfg_attr(feature = "fast", inline(always))]
    fn extended(&self, alignment: u32) -> u32 {
        if self.rules == Rules::Extended { round_up(alignment, 16) } else { alignment }
    }

    #[cfg_attr(feature = "fast", inline(always))]
    fn vector(&self, ty: &Type, count: u32) -> Measure<'a> {
        // A Boolean has no size, and has a rule of its own.
        let bytes = ty.width / 8;
        let alignment = bytes.max(ty.is(Class::OF_BOOL).into());
        let aligned_count = if self.rules == Rules::Scalar {
            1
        } else if count > 2 {
            4
        } else {
            count
        };
        Measure::plain(bytes.wrapping_mul(count), alignment * aligned_count)
    }

    /// The measure of a type whose kept parts are measured.
    #[cfg_attr(feature = "fast", inline(always))]
    fn part(&self, ty: &'a Type<'a>, matrices: Matrices) -> Check<Measure<'a>> {
        if ty.is(Class::SCALAR_OR_VECTOR) { Ok(self.vector(ty, ty.count)) } else { self.other_part(ty, matrices) }
    }

    #[inline(never)]
    fn other_part(&self, ty: &'a Type<'a>, matrices: Matrices) -> Check<Measure<'a>> {
        let cx = self.cx;
        if is_kept(ty) {
            return self.kept(ty).ok_or(crate::arena::Stop);
        }
        let levels = || core::iter::successors(Some(ty), |ty| Some(ty.element())).take_while(|ty| ty.is_array());
        let leaf = cx.innermost(ty);
        let handle_bytes = cx.module.handle_width.get() / 8;
        let measure = match leaf.op {
            Op::TypeInt | Op::TypeFloat | Op::TypeVector | Op::TypeVectorIdEXT => self.vector(leaf, leaf.count),
            Op::TypeMatrix => self.matrix(leaf, matrices)?,
            Op::TypePointer | Op::TypeUntypedPointerKHR => Measure::plain(8, 8),
            Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage if cx.has(Capability::BindlessTextureNV) => {
                Measure::plain(handle_bytes, handle_bytes)
            }
            Op::TypeTensorARM => Measure::plain(0, 1),
            _ => Measure::plain(cx.descriptor_layout(leaf).size, cx.descriptor_layout(leaf).alignment),
        };
        if !ty.is_array() {
            return Ok(measure);
        }
        if !ty.element().is_array() {
            return self.array(ty, measure);
        }
        // Nested arrays of matrices are kept for each way of laying those out.
        let key = u64::from(matrices.stride) << 32 | u64::from(matrices.is_row_major) << 31 | 1 << 30 | self.key(ty);
        if let Some(kept) = cx.types.measures.get(key) {
            return Ok(kept.get());
        }
        cx.spend(8 * levels().count())?;
        let measure = cx.arena.temp(|temp| {
            let mut inward = levels();
            let arrays = temp.slice(levels().count(), |_| inward.next().unwrap_or(ty))?;
            arrays.iter().rev().try_fold(measure, |element, array| self.array(array, element))
        })?;
        Ok(cx.types.measures.entry(&cx.arena, key, measure)?.get())
    }

    fn stride(&self, measure: &mut Measure<'a>, ty: &Type, stride: u32, step: u32) -> Check {
        measure.require(
            self.cx,
            stride.is_multiple_of(measure.alignment),
            &StrideIsAligned,
            [ty.id, stride, measure.alignment],
        )?;
        measure.require(self.cx, stride >= step, &StrideHoldsElement, [ty.id, stride, step])
    }

    fn matrix(&self, ty: &Type, Matrices { stride, is_row_major }: Matrices) -> Check<Measure<'a>> {
        let (columns, rows) = (ty.count, ty.element().count);
        let line = self.vector(ty, if is_row_major { columns } else { rows });
        let size = if is_row_major {
            rows.wrapping_sub(1).wrapping_mul(stride).wrapping_add(line.size)
        } else {
            columns.wrapping_mul(stride)
        };
        let mut measure = Measure::plain(size, self.extended(line.alignment));
        // Outside a struct, nothing gives a matrix its stride.
        if stride != 0 {
            self.stride(&mut measure, ty, stride, line.size)?;
        }
        Ok(measure)
    }

    fn value_of(&self, id: Id) -> u32 {
        self.cx.integer(id).map_or(UNKNOWN, |value| value as u32)
    }

    fn array(&self, ty: &Type, element: Measure<'a>) -> Check<Measure<'a>> {
        let (cx, own) = (self.cx, ty.decorations);
        let by_id = || own.value(cx, Decoration::ArrayStrideIdEXT).map(|id| self.value_of(id));
        let stride = own.value(cx, Decoration::ArrayStride).or_else(by_id).unwrap_or(0);
        let mut measure = Measure::plain(0, self.extended(element.alignment));
        measure.require(cx, stride != 0, &ArrayHasStride, [ty.id])?;
        // An array whose length is not known counts as empty, and only its first element is placed.
        if let Some(last) = ty.count.checked_sub(1) {
            measure.end_with(&element, if stride == UNKNOWN { 0 } else { u64::from(last) * u64::from(stride) });
        }
        if stride != UNKNOWN {
            self.stride(&mut measure, ty, stride, element.size)?;
            measure.require(cx, !element.is_huge || ty.count == 1, &HugePartIsLast, [ty.id])?;
            for index in 0..if element.starts == u16::MAX { 1 } else { ty.count.clamp(1, 16) } {
                measure.include(&element, index, index.wrapping_mul(stride));
            }
        }
        Ok(measure)
    }

    #[cfg_attr(feature = "fast", inline(always))]
    fn offset(&self, own: Decorations) -> u32 {
        let by_id = || own.value(self.cx, Decoration::OffsetIdEXT).map(|id| self.value_of(id));
        own.value(self.cx, Decoration::Offset).or_else(by_id).unwrap_or(UNKNOWN)
    }

    #[cfg_attr(feature = "fast", inline(always))]
    fn structure(&self, ty: &Type<'a>) -> Check<Measure<'a>> {
        let mut measure = Measure::plain(0, 1);
        if self.place(ty, &[], &mut measure)? { Ok(measure) } else { self.unsorted(ty) }
    }

    #[cold]
    fn unsorted(&self, ty: &Type<'a>) -> Check<Measure<'a>> {
        self.cx.arena.temp(|temp| {
            let order = temp
                .slice(ty.operands.len(), |index| (self.offset(ty.member_decorations(index as u32)), index as u32))?;
            sort_by(order, |a, b| a < b);
            let mut measure = Measure::plain(0, 1);
            self.place(ty, order, &mut measure).map(|_| measure)
        })
    }

    #[cfg_attr(feature = "fast", inline(always))]
    fn matrices(&self, ty: &Type, index: u32, measure: &mut Measure<'a>) -> Check<Matrices> {
        let (cx, own) = (self.cx, ty.member_decorations(index));
        let stride = own.value(cx, Decoration::MatrixStride).unwrap_or(0);
        let has_layout = stride != 0 && own.kinds().has(kinds!(RowMajor | ColMajor));
        measure.require(cx, has_layout, &MatrixHasLayout, [ty.id, index])?;
        Ok(Matrices { stride, is_row_major: own.has(cx, Decoration::RowMajor) })
    }

    /// Goes through a struct's members in the order of these offsets and indexes, or else in their own.
    /// Gives up, with false, if the offsets fall.
    #[inline(never)]
    fn place(&self, ty: &Type, order: &[(u32, u32)], measure: &mut Measure<'a>) -> Check<bool> {
        let (cx, mut free, mut last_offset) = (self.cx, 0, 0);
        for place in 0..ty.count {
            let index = order.get(place as usize).map_or(place, |&(_, index)| index);
            let (member, own) = (cx.member(ty, index), ty.member_decorations(index));
            let offset = self.offset(own);
            if seldom!(offset < core::mem::replace(&mut last_offset, offset)) {
                return Ok(false);
            }
            let matrices = if member.is_matrices() { self.matrices(ty, index, measure)? } else { Matrices::default() };
            let mut part = self.part(member, matrices)?;
            if self.is_relaxed && member.is(Class::VECTOR) {
                part.alignment = self.vector(member, 1).alignment;
                // As in spirv-val, Booleans take no room, and so end before they start.
                part.starts = if member.is(Class::OF_BOOL) { !1 } else { u16::MAX >> (part.size.clamp(1, 16) - 1) };
            }
            measure.alignment = self.extended(measure.alignment.max(part.alignment));
            if seldom!(offset == UNKNOWN) {
                measure.require(cx, own.kinds().has(kinds!(Offset | OffsetIdEXT)), &MemberHasOffset, [ty.id, index])?;
                measure.size = 0;
                continue;
            }
            let is_last = place + 1 == ty.count;
            measure.require(cx, is_last || member.op != Op::TypeRuntimeArray, &RuntimeArrayIsLast, [ty.id, index])?;
            let rule = || match member.op {
                Op::TypeSampler => &SamplerOffsetIsAligned,
                Op::TypeImage => &ImageOffsetIsAligned,
                Op::TypeBufferEXT => &BufferOffsetIsAligned,
                Op::TypeAccelerationStructureKHR => &AccelerationStructureOffsetIsAligned,
                _ => &OffsetIsAligned,
            };
            if seldom!(!offset.is_multiple_of(part.alignment)) {
                measure.note(cx, rule(), [ty.id, index, offset, part.alignment])?;
            }
            measure.require(cx, offset >= free, &MembersDoNotOverlap, [ty.id, index, offset, free])?;
            measure.require(cx, !measure.is_huge, &HugePartIsLast, [ty.id])?;
            if seldom!(member.op == Op::TypeTensorARM) {
                let alignment = cx.descriptor_layout(member).alignment;
                measure.require(
                    cx,
                    offset.is_multiple_of(alignment),
                    &TensorOffsetIsAligned,
                    [ty.id, index, offset, alignment],
                )?;
            }
            measure.include(&part, index, offset);
            measure.end_with(&part, offset.into());
            let padded =
                if self.rules == Rules::Scalar { measure.size } else { round_up(measure.size, part.alignment) };
            free = if among!(member.op, TypeArray | TypeStruct) { padded } else { measure.size };
        }
        Ok(true)
    }
}
