//! Types, with every property worked out once, at the declaration, from those of their parts.

use super::{Context, Decorations, Flags, Inst, Kinds, kinds};
use crate::arena::{Check, Map, blank};
use crate::class::Class;
use crate::decode::Id;
use crate::grammar::{Capability, Decoration, FPEncoding, Op, StorageClass};
use core::cell::Cell;

flags! {
    /// What a type is or has somewhere inside it.
    Holds: u32 {
        BOOL = 0,
        /// An integer of any width.
        INT = 1,
        INT8 = 2,
        INT16 = 3,
        /// An IEEE half.
        FLOAT16 = 4,
        FLOAT64 = 5,
        /// An integer or a float of 64 bits.
        WIDE = 6,
        BFLOAT16 = 7,
        /// E4M3 or E5M2.
        FP8 = 8,
        /// One of the OCP microscaling encodings.
        MICROSCALING = 9,
        /// A float of under 8 bits.
        SUB_BYTE = 10,
        RUNTIME_ARRAY = 11,
        MATRIX = 12,
        COOP_MATRIX = 13,
        ID_VECTOR = 14,
        /// A vector of over four components.
        LONG_VECTOR = 15,
        /// A vector whose length is a specialization constant.
        SPEC_VECTOR = 16,
        IMAGE_OR_SAMPLER = 17,
        SAMPLED_IMAGE = 18,
        ACCELERATION_STRUCTURE = 19,
        /// An event, queue, pipe or other opaque type of kernels.
        KERNEL_OPAQUE = 20,
        /// A type that a descriptor heap can hold.
        DESCRIPTOR = 21,
        /// A struct decorated Block or BufferBlock.
        BLOCK = 22,
        /// A pointer outside PhysicalStorageBuffer.
        LOGICAL_POINTER = 23,
        /// A pointer into PhysicalStorageBuffer.
        BUFFER_ADDRESS = 24,
        /// A logical pointer that no declared capability lets be a variable pointer.
        FIXED_POINTER = 25,
        /// A type whose values are hidden and have no null.
        OPAQUE = 26,
        /// An integer or a float of 32 bits.
        WORD = 27,
        /// A decoration of explicit layout, also behind a pointer into storage that forbids it.
        LAID_OUT = 28,
        /// A struct with a member that is a built-in. An array passes this on, and an outer struct does not.
        BUILT_IN = 29,
        /// A struct with a member that has a Location.
        LOCATED_MEMBER = 30,
        /// A struct with a member that is Flat, NoPerspective, Patch, Centroid or Sample.
        INTERPOLATED_MEMBER = 31,
    }
}

impl Holds {
    /// What a shader may be able to store, but not to compute with.
    pub const SMALL: Self = Self::INT8.or(Self::INT16).or(Self::FLOAT16);
    /// What OpConstantNull cannot make.
    pub const NOT_NULLABLE: Self = Self::OPAQUE.or(Self::BUFFER_ADDRESS).or(Self::RUNTIME_ARRAY);
}

const LAYOUT: Kinds = kinds!(
    Block | BufferBlock | Offset | OffsetIdEXT | ArrayStride | ArrayStrideIdEXT | MatrixStride | RowMajor | ColMajor
);

/// What most types leave at zero comes last, where it takes few stores.
#[repr(C)]
pub(crate) struct Type<'a> {
    /// The declaration's words after the result.
    pub operands: &'a [u32],
    element: Option<&'a Type<'a>>,
    pub id: Id,
    pub op: Op,
    /// The flags that each value of the type starts with.
    pub value_flags: Flags,
    pub class: Class,
    /// The bits of a scalar, or of the scalars of a vector, matrix, tensor or array of those. One for Booleans.
    pub width: u32,
    /// Components, columns, elements or members. One for a scalar, and zero if specialization decides it.
    pub count: u32,
    /// For pointers.
    pub storage: StorageClass,
    /// What its values contain.
    pub holds: Holds,
    /// The same, and what its pointers point to, except through forward pointers.
    pub reaches: Holds,
    /// The locations that it takes in an interface, and the bytes of its scalars. An unknown length counts as one.
    pub locations: u32,
    pub bytes: u32,
    /// How many structs are nested directly in each other here.
    pub depth: u32,
    /// The type inside all levels of an array, or that of all of a struct's members if they are alike.
    pub common: Id,
    pub decorations: Decorations<'a>,
    /// `None` if no member is decorated.
    members: Option<&'a [Decorations<'a>]>,
}

blank! {
    pub(crate) struct Types<'a> {
        /// The offsets of what may be declared only once, by a hash of the declaration.
        unique: Map<'a, u32>,
        /// A bit for the hash of each such type. Most modules never set one twice, and so need no map.
        pub hashes: super::module::Bits<32>,
        /// The offset of the latest such type that is not in the map. Its slot has that of the one before.
        pub unmapped: Cell<u32>,
        /// The first array or struct of each logical shape, by a hash of the shape and by each id that has it.
        pub shapes: Map<'a, Id>,
        /// The offset up to which `shapes` is filled.
        pub shapes_end: Cell<u32>,
        pub pairings: Map<'a, Pairing>,
        /// The layouts of structs and nested arrays, by type and set of rules.
        pub measures: Map<'a, Measure<'a>>,
    }
}

/// The room that a type takes in explicitly laid out memory.
#[derive(Clone, Copy)]
pub(crate) struct Measure<'a> {
    pub size: u32,
    /// Whether the size has wrapped.
    pub is_huge: bool,
    pub alignment: u32,
    /// A bit for each offset, modulo 16, at which it can start with no vector straddling.
    pub starts: u16,
    /// The member or element that rules out a start at zero.
    pub straddler: u16,
    /// What is wrong with it wherever it starts.
    pub fault: Option<&'a crate::Diagnostic>,
}

/// How far a type has been compared with another, part by part.
#[derive(Clone, Copy, Default)]
pub(crate) struct Pairing {
    pub partner: Id,
    /// The type whose comparison goes on afterwards, or zero.
    pub parent: Id,
    pub matched: u32,
}

impl<'b> PartialEq<Type<'b>> for Type<'_> {
    #[cfg_attr(feature = "fast", inline(always))]
    fn eq(&self, other: &Type<'b>) -> bool {
        // Only a forward pointer and `NONE` have two records. Comparing addresses saves two loads.
        !seldom!(!core::ptr::addr_eq(self, other)) || self.id == other.id
    }
}

/// A message's `{id}` takes a type as it is.
impl From<&Type<'_>> for u32 {
    fn from(ty: &Type) -> u32 {
        ty.id
    }
}

/// The class of a type that has no scalar components.
const fn bare(shape: Class) -> Class {
    shape.and(Class::OF_NOTHING).bits(0).count(0)
}

impl<'a> Type<'a> {
    /// Stands for the type of anything that has none. No class but `ANY` admits it.
    pub const NONE: Self = Self {
        id: 0,
        op: Op::Nop,
        value_flags: Flags::NO_TYPE,
        class: bare(Class::OTHER_SHAPE),
        width: 0,
        count: 0,
        storage: StorageClass(u32::MAX),
        holds: Holds::NONE,
        reaches: Holds::NONE,
        depth: 0,
        locations: 0,
        bytes: 0,
        common: 0,
        element: None,
        operands: &[],
        decorations: Decorations::NONE,
        members: None,
    };

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn is(&self, class: Class) -> bool {
        class.admits(self.class)
    }

    /// False for what stands in for a missing type, such as an untyped pointer's pointee.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn exists(&self) -> bool {
        self.id != 0
    }

    /// The component, column, element, pointee, sampled type, image or return type. Any other type gives itself.
    ///
    /// A pointer that was still a forward pointer when this type was declared has no pointee: `cx.ty(id)` has it.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn element(&self) -> &Type<'a> {
        self.element.unwrap_or(self)
    }

    /// The scalar of a scalar, vector or matrix.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn component(&self) -> &Type<'a> {
        if self.op == Op::TypeMatrix { self.element().element() } else { self.element() }
    }

    /// Sized or runtime.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn is_array(&self) -> bool {
        among!(self.op, TypeArray | TypeRuntimeArray)
    }

    /// The element of an array, or else the type itself.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn unarrayed(&self) -> &Type<'a> {
        if self.is_array() { self.element() } else { self }
    }

    /// Whether it is a matrix, or an array of them at any depth.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn is_matrices(&self) -> bool {
        // An array has the width of its innermost element, and a struct has none.
        self.holds.has(Holds::MATRIX) && self.width != 0
    }

    /// Whether it is a struct decorated Block or BufferBlock.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn is_block(&self) -> bool {
        self.op == Op::TypeStruct && self.decorations.may_have(kinds!(Block | BufferBlock))
    }

    /// The declaration's first operand words, as with `Inst::args`.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn args<const N: usize>(&self) -> [u32; N] {
        crate::decode::first(self.operands)
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn member_decorations(&self, index: u32) -> Decorations<'a> {
        self.members.and_then(|members| members.get(index as usize)).copied().unwrap_or(Decorations::NONE)
    }

    /// A pointer that OpTypeForwardPointer announces, until its own declaration.
    pub fn forward_pointer(id: Id, storage: StorageClass) -> Self {
        let holds = pointer_holds(storage);
        let class = bare(Class::POINTER);
        Self {
            id,
            op: Op::TypePointer,
            class,
            storage,
            holds,
            reaches: holds,
            element: Some(&Self::NONE),
            ..Self::NONE
        }
    }

    #[cfg_attr(feature = "fast", inline(always))]
    fn scalar(&mut self, kind: Class, width: u32, holds: Holds) {
        (self.class, self.width, self.count) = (Class::SCALAR.and(kind).bits(width).count(1), width, 1);
        self.holds = holds | Holds::WIDE.when(width == 64) | Holds::WORD.when(width == 32);
        (self.locations, self.bytes) = (1, width / 8);
    }

    /// A type made of `count` of `element`.
    #[cfg_attr(feature = "fast", inline(always))]
    fn sequence(&mut self, shape: Class, element: &'a Self, count: u32, holds: Holds) {
        let has_components = element.is(Class::SCALAR) || shape == Class::MATRIX;
        self.class = if has_components { element.class.in_shape(shape) } else { bare(shape) }.count(count);
        (self.element, self.width, self.count) = (Some(element), element.width, count);
        (self.holds, self.reaches) = (element.holds | holds, element.reaches);
        self.bytes = element.bytes.saturating_mul(count.max(1));
        self.locations = match Class::VECTOR.admits(shape) {
            true => 1 + u32::from(element.width == 64 && count > 2),
            false => element.locations.saturating_mul(count.max(1)),
        };
    }

    #[cfg_attr(feature = "fast", inline(always))]
    fn opaque(&mut self, shape: Class, holds: Holds) {
        (self.class, self.holds) = (bare(shape), holds | Holds::OPAQUE);
    }
}

#[cfg_attr(feature = "fast", inline(always))]
fn pointer_holds(storage: StorageClass) -> Holds {
    match storage {
        StorageClass::PhysicalStorageBuffer => Holds::BUFFER_ADDRESS,
        _ => Holds::LOGICAL_POINTER,
    }
}

#[cfg_attr(feature = "fast", inline(always))]
fn float_kind(width: u32, encoding: Option<FPEncoding>) -> (Class, Holds) {
    match encoding {
        None => (Class::OF_IEEE, Holds::FLOAT16.when(width == 16) | Holds::FLOAT64.when(width == 64)),
        Some(FPEncoding::BFloat16KHR) => (Class::OF_BFLOAT16, Holds::BFLOAT16),
        Some(FPEncoding::Float8E4M3EXT | FPEncoding::Float8E5M2EXT) => (Class::OF_MINIFLOAT, Holds::FP8),
        Some(_) => (Class::OF_MINIFLOAT, Holds::MICROSCALING | Holds::SUB_BYTE.when(width < 8)),
    }
}

impl<'a> Context<'a> {
    /// `a == b`, where a quick copy gives up if they are not. That one need not look past their addresses.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn are_same(&self, a: &Type, b: &Type) -> bool {
        if self.is_quick() { core::ptr::addr_eq(a, b) } else { a == b }
    }

    /// The type of a struct's member, or `Type::NONE`.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn member(&self, ty: &Type, index: u32) -> &'a Type<'a> {
        self.ty(ty.operands.get(index as usize).copied().unwrap_or_default())
    }

    /// The types of a struct's members.
    #[inline]
    pub fn members<'r>(&'r self, ty: &Type<'r>) -> impl ExactSizeIterator<Item = &'a Type<'a>> + use<'r, 'a> {
        ty.operands.iter().map(|&id| self.ty(id))
    }

    /// The type inside all levels of array.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn innermost<'t>(&self, ty: &'t Type<'t>) -> &'t Type<'t>
    where
        'a: 't,
    {
        if ty.is_array() { self.ty(ty.common) } else { ty }
    }

    /// The offset of the first instruction with this opcode and key, which is the current one's if they are new.
    /// `is_alike` compares an earlier instruction's key in full, since hashes may collide.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn first_alike(&self, op: Op, key: impl Iterator<Item = u32>, is_alike: impl Fn(u32) -> bool) -> Check<u32> {
        let (mut hash, own) = (crate::decode::hash(op, key), self.at.get());
        self.types.unique.prepare(&self.arena, self.words().len() / 64)?;
        loop {
            let first = self.types.unique.entry(&self.arena, hash, own)?.get();
            if first == own || is_alike(first) {
                return Ok(first);
            }
            self.spend(self.words_at(own).len() + 64)?;
            hash = hash.wrapping_add(1);
        }
    }

    /// The 8- and 16-bit types that this shader may store but not compute with.
    #[inline]
    pub fn storage_only(&self) -> Holds {
        let lacks = |capability| !self.has(capability);
        let small = Holds::INT8.when(lacks(Capability::Int8))
            | Holds::INT16.when(lacks(Capability::Int16))
            | Holds::FLOAT16.when(lacks(Capability::Float16));
        small.when(self.is_shader())
    }

    /// The length that a constant gives a type. Longer ones than `u32` holds saturate.
    #[inline]
    fn length(&self, id: Id) -> u32 {
        self.integer(id).map_or(0, |length| length.try_into().unwrap_or(u32::MAX))
    }

    /// Works out the type that an instruction declares. Its rule checks the operands afterwards.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn describe_type(&self, inst: &Inst<'a>) -> Check<Type<'a>> {
        // A quick context has given up at a type that is decorated, or that was a forward pointer.
        let decorations = if self.is_quick() { Decorations::NONE } else { self.decorations(inst.result) };
        let mut ty = Type { id: inst.result, op: inst.op, operands: inst.operands, decorations, ..Type::NONE };
        let [first, second] = inst.args();
        match inst.op {
            Op::TypeVoid => ty.opaque(Class::VOID, Holds::NONE),
            Op::TypeBool => ty.scalar(Class::OF_BOOL, 1, Holds::BOOL),
            Op::TypeInt => {
                let holds = Holds::INT | Holds::INT8.when(first == 8) | Holds::INT16.when(first == 16);
                ty.scalar(if second == 0 { Class::OF_UINT } else { Class::OF_SINT }, first, holds);
            }
            Op::TypeFloat => {
                let (kind, holds) = float_kind(first, inst.arg(1).map(FPEncoding));
                ty.scalar(kind, first, holds);
            }
            Op::TypeVector => {
                if seldom!(!self.ty(first).is(Class::SCALAR)) {
                    self.leave_quick()?;
                }
                ty.sequence(Class::FIXED_VECTOR, self.ty(first), second, Holds::LONG_VECTOR.when(second > 4))
            }
            Op::TypeVectorIdEXT => {
                let count = self.length(second);
                let holds = Holds::LONG_VECTOR.when(count > 4) | Holds::SPEC_VECTOR.when(self.is_spec_constant(second));
                ty.sequence(Class::ID_VECTOR, self.ty(first), count, holds | Holds::ID_VECTOR);
            }
            Op::TypeMatrix => ty.sequence(Class::MATRIX, self.ty(first), second, Holds::MATRIX),
            Op::TypeCooperativeMatrixKHR => ty.sequence(Class::COOP_MATRIX_KHR, self.ty(first), 0, Holds::COOP_MATRIX),
            Op::TypeCooperativeMatrixNV => ty.sequence(Class::COOP_MATRIX_NV, self.ty(first), 0, Holds::COOP_MATRIX),
            Op::TypeArray => {
                ty.sequence(Class::ARRAY, self.ty(first), self.length(second), Holds::NONE);
                // A rule that asks for a class of one length is not met by specializing.
                if self.specializer().is_some() && self.is_spec_constant(second) {
                    ty.class = ty.class.count(0);
                }
            }
            Op::TypeRuntimeArray => ty.sequence(Class::OTHER_SHAPE, self.ty(first), 0, Holds::RUNTIME_ARRAY),
            Op::TypeStruct => {
                (ty.class, ty.count) = (bare(Class::STRUCT), inst.operands.len() as u32);
                let all = self.member_decorations(inst.result);
                let interpolations = kinds!(Flat | NoPerspective | Patch | Centroid | Sample);
                ty.holds = Holds::BLOCK.when(ty.is_block())
                    | Holds::LAID_OUT.when(all.kinds().has(LAYOUT))
                    | Holds::LOCATED_MEMBER.when(all.may_have(kinds!(Location)))
                    | Holds::INTERPOLATED_MEMBER.when(all.may_have(interpolations));
                ty.common = first;
                for member in self.members(&ty) {
                    ty.common = if member.id == first { ty.common } else { 0 };
                    ty.holds |= member.holds;
                    ty.reaches |= member.reaches;
                    ty.depth = ty.depth.max(member.depth);
                    ty.locations = ty.locations.saturating_add(member.locations);
                    ty.bytes = ty.bytes.saturating_add(member.bytes);
                }
                ty.depth += 1;
                ty.holds = ty.holds.without(Holds::BUILT_IN) | Holds::BUILT_IN.when(all.may_have(kinds!(BuiltIn)));
                if !all.is_empty() {
                    ty.members = Some(self.decorations_by_member(inst.result, inst.operands.len())?);
                }
            }
            Op::TypePointer | Op::TypeUntypedPointerKHR => {
                let pointee = self.ty(second);
                (ty.class, ty.storage, ty.element) = (bare(Class::POINTER), StorageClass(first), Some(pointee));
                let is_stray = pointee.holds.has(Holds::LAID_OUT) & self.forbids_layout(ty.storage);
                ty.holds = pointer_holds(ty.storage) | Holds::LAID_OUT.when(is_stray);
                if ty.holds.has(Holds::LOGICAL_POINTER) && self.limits_pointers() {
                    ty.holds |= Holds::FIXED_POINTER.when(!self.can_vary(ty.storage));
                    ty.value_flags |= Flags::LOGICAL_POINTER;
                }
                // Only OpTypeForwardPointer makes an id a type before its declaration.
                ty.reaches = pointee.reaches.when(self.is_quick() || !self.is(inst.result, Flags::TYPE));
            }
            Op::TypeFunction => {
                ty.opaque(Class::OTHER_SHAPE, Holds::NONE);
                ty.element = Some(self.ty(first));
                ty.reaches = inst.from(1).iter().fold(self.ty(first).reaches, |all, &part| all | self.ty(part).reaches);
            }
            _ => self.describe_opaque(&mut ty),
        }
        if ty.is_array() {
            ty.common = if ty.element().is_array() { ty.element().common } else { first };
        }
        if decorations.kinds().has(LAYOUT) && (ty.op != Op::TypePointer || self.forbids_layout(ty.storage)) {
            ty.holds |= Holds::LAID_OUT;
        }
        ty.reaches |= ty.holds;
        if seldom!(ty.reaches.has(Holds::SMALL)) && !ty.is(Class::POINTER) {
            ty.value_flags |= (Flags::STORAGE_ONLY | Flags::WATCHED).when(ty.reaches.has(self.storage_only()));
        }
        Ok(ty)
    }

    fn describe_opaque(&self, ty: &mut Type<'a>) {
        let [first] = ty.args();
        let (element, handle) = (self.ty(first), Holds::IMAGE_OR_SAMPLER | Holds::DESCRIPTOR);
        match ty.op {
            Op::TypeImage => ty.opaque(Class::IMAGE, handle | element.holds),
            Op::TypeSampler => ty.opaque(Class::SAMPLER, handle),
            Op::TypeSampledImage => ty.opaque(Class::SAMPLED_IMAGE, Holds::SAMPLED_IMAGE | element.holds),
            Op::TypeAccelerationStructureKHR => {
                ty.opaque(Class::ACCELERATION_STRUCTURE, Holds::ACCELERATION_STRUCTURE | Holds::DESCRIPTOR);
            }
            Op::TypeBufferEXT => ty.opaque(Class::OTHER_SHAPE, Holds::DESCRIPTOR),
            Op::TypeTensorARM => {
                let is_shaped = ty.operands.len() > 2;
                (ty.holds, ty.width) = (Holds::DESCRIPTOR | Holds::OPAQUE.when(!is_shaped), element.width);
            }
            Op::TypeEvent | Op::TypeDeviceEvent | Op::TypeReserveId | Op::TypeQueue => ty.holds = Holds::KERNEL_OPAQUE,
            Op::TypeOpaque | Op::TypePipe | Op::TypePipeStorage | Op::TypeNamedBarrier => {
                ty.opaque(Class::OTHER_SHAPE, Holds::KERNEL_OPAQUE);
            }
            _ => ty.opaque(Class::OTHER_SHAPE, Holds::NONE),
        }
        if among!(ty.op, TypeImage | TypeSampledImage | TypeTensorARM | TypeNodePayloadArrayAMDX) {
            ty.element = Some(element);
        }
    }
}
