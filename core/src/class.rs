//! Classes of types, as masks, so that "a 32-bit float scalar or vector" is one test.
//!
//! A type has one bit set in each of four fields: its shape, and the kind, width and count of its components.
//! A class has the bits set that it admits. Arrays of scalars have their element's kind and width.

use crate::diagnostic::list;
use core::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Class(pub u32);

const SHAPES: u32 = 0x7fff;
const KINDS: u32 = 0x7f << 15;
const WIDTHS: u32 = 0x1f << 22;
const COUNTS: u32 = 0x1f << 27;

const fn shape(bit: u32) -> Class {
    Class(!SHAPES | 1 << bit)
}

const fn kind(bits: u32) -> Class {
    Class(!KINDS | bits << 15)
}

impl Class {
    pub const ANY: Self = Self(u32::MAX);

    // Shapes, with any component.
    pub const SCALAR: Self = shape(0);
    /// OpTypeVector alone.
    pub const FIXED_VECTOR: Self = shape(1);
    /// OpTypeVectorIdEXT alone.
    pub const ID_VECTOR: Self = shape(2);
    pub const MATRIX: Self = shape(3);
    pub const COOP_MATRIX_KHR: Self = shape(4);
    pub const COOP_MATRIX_NV: Self = shape(5);
    /// OpTypeArray alone.
    pub const ARRAY: Self = shape(6);
    pub const STRUCT: Self = shape(7);
    /// Typed or untyped.
    pub const POINTER: Self = shape(8);
    pub const IMAGE: Self = shape(9);
    pub const SAMPLER: Self = shape(10);
    pub const SAMPLED_IMAGE: Self = shape(11);
    pub const ACCELERATION_STRUCTURE: Self = shape(12);
    pub const VOID: Self = shape(13);
    pub const OTHER_SHAPE: Self = shape(14);
    pub const VECTOR: Self = Self::FIXED_VECTOR.or(Self::ID_VECTOR);
    pub const SCALAR_OR_VECTOR: Self = Self::SCALAR.or(Self::VECTOR);
    pub const COOP_MATRIX: Self = Self::COOP_MATRIX_KHR.or(Self::COOP_MATRIX_NV);

    // Kinds of component, in any shape.
    pub const OF_BOOL: Self = kind(1);
    pub const OF_SINT: Self = kind(2);
    pub const OF_UINT: Self = kind(4);
    /// Floats with no encoding operand.
    pub const OF_IEEE: Self = kind(8);
    pub const OF_BFLOAT16: Self = kind(16);
    /// The encodings of 8 bits or fewer.
    pub const OF_MINIFLOAT: Self = kind(32);
    pub const OF_NOTHING: Self = kind(64);
    pub const OF_INT: Self = Self::OF_SINT.or(Self::OF_UINT);
    pub const OF_FLOAT: Self = Self::OF_IEEE.or(Self::OF_BFLOAT16).or(Self::OF_MINIFLOAT);

    // Singular names are scalars. Plural names are scalars or vectors.
    pub const BOOL: Self = Self::SCALAR.and(Self::OF_BOOL);
    pub const INT: Self = Self::SCALAR.and(Self::OF_INT);
    pub const UINT: Self = Self::SCALAR.and(Self::OF_UINT);
    pub const FLOAT: Self = Self::SCALAR.and(Self::OF_FLOAT);
    pub const NUMBER: Self = Self::INT.or(Self::FLOAT);
    pub const INT32: Self = Self::INT.bits(32);
    pub const UINT32: Self = Self::UINT.bits(32);
    pub const FLOAT32: Self = Self::FLOAT.bits(32);
    pub const BOOLS: Self = Self::BOOL.or_shape(Self::VECTOR);
    pub const INTS: Self = Self::INT.or_shape(Self::VECTOR);
    pub const UINTS: Self = Self::UINT.or_shape(Self::VECTOR);
    pub const FLOATS: Self = Self::FLOAT.or_shape(Self::VECTOR);
    pub const IEEE_FLOATS: Self = Self::FLOATS.and(Self::OF_IEEE);
    pub const NUMBERS: Self = Self::INTS.or(Self::FLOATS);

    /// What both admit.
    pub const fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    /// The union, field by field. It is exact where the two differ in one field only.
    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// The same components, also in the shapes of `other`.
    pub const fn or_shape(self, other: Self) -> Self {
        Self(self.0 | other.0 & SHAPES)
    }

    /// The same components, in the shapes of `other` alone.
    pub const fn in_shape(self, other: Self) -> Self {
        Self(self.0 & !SHAPES | other.0 & SHAPES)
    }

    /// Also the floats of 8 bits or fewer, if it admits IEEE floats.
    pub const fn or_minifloats(self) -> Self {
        if self.0 & Self::OF_IEEE.0 & KINDS == 0 { self } else { Self(self.0 | Self::OF_MINIFLOAT.0 & KINDS) }
    }

    /// Only components of this width. All widths but 8, 16, 32 and 64 count as one.
    pub const fn bits(self, width: u32) -> Self {
        let bit = if width.is_power_of_two() && width & 0x78 != 0 { width / 8 } else { 16 };
        Self(self.0 & !WIDTHS | bit << 22)
    }

    /// Only this many components, columns or elements. All counts but 1 to 4 count as one.
    pub const fn count(self, count: u32) -> Self {
        let bit = if matches!(count, 1..=4) { count - 1 } else { 4 };
        Self(self.0 & !COUNTS | 1 << (27 + bit))
    }

    /// Vectors of this many of the same components.
    pub const fn vector(self, count: u32) -> Self {
        self.in_shape(Self::VECTOR).count(count)
    }

    /// Whether this class admits everything in `other`.
    #[inline(always)]
    pub const fn admits(self, other: Self) -> bool {
        other.0 & !self.0 == 0
    }
}

impl From<Class> for u32 {
    fn from(class: Class) -> u32 {
        class.0
    }
}

/// Names for groups of bits. A group comes before its parts.
type Words = &'static [(u32, &'static str)];

const COUNT_WORDS: Words = &[(1, "1"), (2, "2"), (4, "3"), (8, "4"), (16, "more")];
const WIDTH_WORDS: Words = &[(1, "8-bit"), (2, "16-bit"), (4, "32-bit"), (8, "64-bit"), (16, "other-width")];
const KIND_WORDS: Words = &[
    (1, "Boolean"),
    (6, "integer"),
    (2, "signed integer"),
    (4, "unsigned integer"),
    (56, "float"),
    (8, "IEEE float"),
    (16, "bfloat16"),
    (32, "minifloat"),
];
const SHAPE_WORDS: Words = &[
    (1, "scalar"),
    (6, "vector"),
    (2, "vector"),
    (4, "id-sized vector"),
    (8, "matrix"),
    (48, "cooperative matrix"),
    (16, "KHR cooperative matrix"),
    (32, "NV cooperative matrix"),
    (1 << 6, "array"),
    (1 << 7, "struct"),
    (1 << 8, "pointer"),
    (1 << 9, "image"),
    (1 << 10, "sampler"),
    (1 << 11, "sampled image"),
    (1 << 12, "acceleration structure"),
    (1 << 13, "void type"),
    (1 << 14, "type of another kind"),
];

impl Class {
    /// The words for one field, or none if the class leaves it open.
    fn words(self, field: u32, words: Words) -> impl Iterator<Item = &'static str> {
        let mut left = if self.0 & field == field { 0 } else { (self.0 & field) >> field.trailing_zeros() };
        words.iter().filter_map(move |&(bits, word)| {
            let is_left = left & bits == bits;
            left &= if is_left { !bits } else { u32::MAX };
            is_left.then_some(word)
        })
    }
}

impl Class {
    pub fn write_to(self, out: &mut impl fmt::Write) -> fmt::Result {
        let fields = [(WIDTHS, WIDTH_WORDS), (KINDS, KIND_WORDS), (SHAPES, SHAPE_WORDS)];
        let first = fields.iter().find_map(|&(field, words)| self.words(field, words).next());
        let vowel =
            matches!(first.and_then(|word| word.bytes().next()), Some(b'8' | b'a' | b'i' | b'I' | b'o' | b'u' | b'N'));
        out.write_str(if vowel { "an" } else { "a" })?;
        for (field, words) in fields.into_iter().filter(|&(field, words)| self.words(field, words).next().is_some()) {
            out.write_str(" ")?;
            list(out, self.words(field, words), " or ")?;
        }
        if self.0 & SHAPES == SHAPES {
            out.write_str(" type")?;
        }
        if self.0 & COUNTS != COUNTS && self.0 & SHAPES != 1 {
            out.write_str(" of length ")?;
            list(out, self.words(COUNTS, COUNT_WORDS), " or ")?;
        }
        Ok(())
    }
}
