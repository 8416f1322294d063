//! What an admitted module needs, as views into the scratch.

use crate::class::Class;
use crate::grammar::{BuiltIn, ExecutionMode, ExecutionModel};
use crate::tables::Type;
use core::ffi::CStr;

/// What a module needs.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Reflection<'s> {
    /// The entry points that were asked for, in the module's order.
    pub entry_points: &'s [EntryPoint<'s>],
    /// The numbers of the capabilities that it declares. [`Kind::Capability`](crate::grammar::Kind) has their names.
    pub capabilities: &'s [u32],
    /// The SPIR-V extensions that it declares.
    pub extensions: &'s [&'s CStr],
    /// Its constants that have a SpecId, in the module's order.
    pub constants: &'s [Constant],
}

/// What one entry point needs.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct EntryPoint<'s> {
    /// The name. It is untrusted, and need not be UTF-8.
    pub name: &'s CStr,
    /// The execution model.
    pub model: ExecutionModel,
    /// The id of its function.
    pub id: u32,
    /// Where its OpEntryPoint is, in words from the start of the module.
    pub offset: u32,
    /// `None` if it has none, or specialization is left open and decides it.
    pub workgroup_size: Option<[u32; 3]>,
    /// The bytes of Workgroup memory that it uses.
    pub shared_bytes: u32,
    /// The descriptors that it uses, by set and binding. Variables that alias a binding have one each.
    pub bindings: &'s [Binding],
    /// The offset and the size, in bytes, of the push constants that it uses.
    pub push_constants: Option<(u32, u32)>,
    /// Its inputs by location and component, then the built-in ones.
    pub inputs: &'s [Varying<'s>],
    /// Its outputs, in the same order.
    pub outputs: &'s [Varying<'s>],
    /// The module's specialization constants, as a pipeline may set any of them.
    pub constants: &'s [Constant],
    /// The operand of OutputVertices.
    pub output_vertices: Option<u32>,
    /// Triangles, Quads or Isolines, in tessellation.
    pub subdivision: Option<ExecutionMode>,
}

/// `VkShaderStageFlags`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Stages(pub u32);

bit_operators!(Stages);
constants!(Stages {
    VERTEX = 0x1,
    TESSELLATION_CONTROL = 0x2,
    TESSELLATION_EVALUATION = 0x4,
    GEOMETRY = 0x8,
    FRAGMENT = 0x10,
    COMPUTE = 0x20,
    TASK = 0x40,
    MESH = 0x80,
    RAYGEN = 0x100,
    ANY_HIT = 0x200,
    CLOSEST_HIT = 0x400,
    MISS = 0x800,
    INTERSECTION = 0x1000,
    CALLABLE = 0x2000,
    ALL = 0x7fff_ffff,
});

impl Stages {
    /// The stage that runs an execution model. A kernel has none.
    pub const fn of(model: ExecutionModel) -> Self {
        use ExecutionModel as Model;
        match model {
            Model(bit @ 0..=5) => Self(1 << bit),
            Model::TaskNV | Model::TaskEXT => Self::TASK,
            Model::MeshNV | Model::MeshEXT => Self::MESH,
            Model::RayGenerationKHR => Self::RAYGEN,
            Model::AnyHitKHR => Self::ANY_HIT,
            Model::ClosestHitKHR => Self::CLOSEST_HIT,
            Model::MissKHR => Self::MISS,
            Model::IntersectionKHR => Self::INTERSECTION,
            Model::CallableKHR => Self::CALLABLE,
            _ => Self(0),
        }
    }
}

/// `VkDescriptorType`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct DescriptorType(pub u32);

macro_rules! descriptor_types {
    ($($name:ident = $value:literal,)*) => {
        constants!(DescriptorType { $($name = $value,)* });

        impl DescriptorType {
            /// Its name in Vulkan, without `VK_DESCRIPTOR_TYPE_`.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$name => stringify!($name),)*
                    _ => "an unknown type",
                }
            }
        }
    };
}

descriptor_types! {
    SAMPLER = 0,
    COMBINED_IMAGE_SAMPLER = 1,
    SAMPLED_IMAGE = 2,
    STORAGE_IMAGE = 3,
    UNIFORM_TEXEL_BUFFER = 4,
    STORAGE_TEXEL_BUFFER = 5,
    UNIFORM_BUFFER = 6,
    STORAGE_BUFFER = 7,
    UNIFORM_BUFFER_DYNAMIC = 8,
    STORAGE_BUFFER_DYNAMIC = 9,
    INPUT_ATTACHMENT = 10,
    INLINE_UNIFORM_BLOCK = 1000138000,
    ACCELERATION_STRUCTURE_KHR = 1000150000,
    ACCELERATION_STRUCTURE_NV = 1000165000,
    MUTABLE_EXT = 1000351000,
    SAMPLE_WEIGHT_IMAGE_QCOM = 1000440000,
    BLOCK_MATCH_IMAGE_QCOM = 1000440001,
    TENSOR_ARM = 1000460000,
    PARTITIONED_ACCELERATION_STRUCTURE_NV = 1000570000,
}

/// A descriptor, or an array of them, that an entry point uses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Binding {
    /// The variable.
    pub id: u32,
    /// The descriptor set.
    pub set: u32,
    /// The binding in that set.
    pub binding: u32,
    /// The plainest type that serves. A layout may make a buffer dynamic.
    pub descriptor_type: DescriptorType,
    /// `None` for a runtime array, or one whose length is left open.
    pub count: Option<u32>,
    /// Whether it is a storage buffer, texel buffer or image that is not NonWritable.
    pub is_writable: bool,
}

/// A kind of scalar.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Scalar {
    /// A struct, or anything else that is not made of one kind.
    #[default]
    Other,
    /// A Boolean.
    Bool,
    /// A signed integer.
    Int,
    /// An unsigned integer.
    Uint,
    /// An IEEE float.
    Float,
    /// A float of another encoding, such as bfloat16.
    EncodedFloat,
}

impl Scalar {
    /// For a scalar, a vector or a matrix.
    #[inline]
    pub(super) fn of(ty: &Type) -> Self {
        match ty {
            _ if ty.is(Class::ARRAY) => Self::Other,
            _ if ty.is(Class::OF_IEEE) => Self::Float,
            _ if ty.is(Class::OF_FLOAT) => Self::EncodedFloat,
            _ if ty.is(Class::OF_UINT) => Self::Uint,
            _ if ty.is(Class::OF_SINT) => Self::Int,
            _ if ty.is(Class::OF_BOOL) => Self::Bool,
            _ => Self::Other,
        }
    }
}

/// An input or an output: a variable, or a member of one that is a struct. An array level that holds an element for
/// each vertex or primitive is left out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Varying<'s> {
    /// The variable.
    pub id: u32,
    /// The member's index.
    pub member: Option<u32>,
    /// What it is, if it is a built-in.
    pub built_in: Option<BuiltIn>,
    /// Its first location. A built-in has none.
    pub location: Option<u32>,
    /// How many locations it takes.
    pub locations: u32,
    /// Its first component in each.
    pub component: u32,
    /// A fragment output's Index.
    pub index: u32,
    /// A geometry output's Stream.
    pub stream: u32,
    /// The kind of its scalars.
    pub scalar: Scalar,
    /// Their bits.
    pub width: u32,
    /// The components of a vector or of a matrix's column. One for a scalar.
    pub rows: u32,
    /// One, unless it is a matrix.
    pub columns: u32,
    /// For an array, the elements of all its levels together. Zero if that is left open.
    pub elements: Option<u32>,
    /// Whether it is decorated Patch.
    pub is_patch: bool,
    /// Whether it is decorated PerPrimitiveEXT.
    pub is_per_primitive: bool,
    /// For a struct or an array of arrays, words that are equal if and only if the types are equivalent.
    pub(super) shape: &'s [u32],
}

impl Varying<'_> {
    /// A copy that borrows nothing. It leaves out what only [`link`](super::link) reads.
    pub const fn detached(&self) -> Varying<'static> {
        let Self { id, member, built_in, location, locations, component, index, stream, .. } = *self;
        let Self { scalar, width, rows, columns, elements, is_patch, is_per_primitive, .. } = *self;
        Varying {
            id,
            member,
            built_in,
            location,
            locations,
            component,
            index,
            stream,
            scalar,
            width,
            rows,
            columns,
            elements,
            is_patch,
            is_per_primitive,
            shape: &[],
        }
    }
}

/// A specialization constant that has a SpecId.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Constant {
    /// Its result id.
    pub id: u32,
    /// Its SpecId.
    pub constant_id: u32,
    /// Its kind. An array of data is `Other`, and has no bits here.
    pub scalar: Scalar,
    /// Its bits. One for a Boolean.
    pub width: u32,
    /// The bits of the value that the module gives it.
    pub default: u64,
    /// The bits of the value that it was checked with.
    pub value: u64,
}

impl Constant {
    /// The bytes that a [`MapEntry`](super::MapEntry) must have for it, or zero for an array.
    pub const fn size(&self) -> u32 {
        match self.scalar {
            Scalar::Other => 0,
            Scalar::Bool => 4,
            _ => self.width.div_ceil(8),
        }
    }
}
