//! The values of integer constants.

use super::{Context, Inst, Type};
use crate::arena::{Check, unlikely_none};
use crate::class::Class;
use crate::decode::Id;
use crate::grammar::Op;
use crate::{DescriptorLayout, Feature};

/// Knows the values of specialization constants. Only a caller that gives one links the code behind it.
pub(crate) trait Specializer<'a> {
    /// Takes note of a specialization constant whose instruction has been checked.
    fn define(&self, cx: &Context<'a>, inst: &Inst<'a>) -> Check;

    /// As [`Context::integer`], for a specialization constant or for a component of one.
    fn integer(&self, cx: &Context<'a>, id: Id, component: Option<u32>) -> Option<u64>;
}

impl<'a> Context<'a> {
    #[inline(always)]
    pub fn specializer(&self) -> Option<&'a dyn Specializer<'a>> {
        #[cfg(feature = "admission")]
        return self.specializer.get();
        #[cfg(not(feature = "admission"))]
        None
    }

    /// The value of an integer scalar of at most 64 bits, if specialization cannot change it or has been applied.
    /// A value narrower than 32 bits is as the module extends it to 32.
    #[inline]
    pub fn integer(&self, id: Id) -> Option<u64> {
        let def = self.def(id);
        let ty = self.arena.get(def.ty);
        let word = |index: usize| {
            unlikely_none(self.words().get(def.offset as usize + 3 + index)).copied().unwrap_or_default()
        };
        if cfg!(feature = "fast") && !seldom!(def.op != Op::Constant || !ty.is(Class::INT32)) {
            return Some(word(0).into());
        }
        match def.op {
            _ if !ty.is(Class::INT) || ty.width > 64 => None,
            Op::Constant => Some(u64::from(word(0)) | if ty.width > 32 { u64::from(word(1)) << 32 } else { 0 }),
            Op::ConstantNull => Some(0),
            Op::ConstantSizeOfEXT if Feature::Vendor.is_on() => {
                Some(self.descriptor_layout(self.ty(word(0))).size.into()).filter(|&size| size != 0)
            }
            Op::SpecConstant | Op::SpecConstantOp => self.specializer()?.integer(self, id, None),
            _ => None,
        }
    }

    /// As [`Self::integer`], for a component of a vector.
    pub fn component(&self, id: Id, index: u32) -> Option<u64> {
        let vector = self.definition(id);
        match vector.op {
            Op::ConstantNull => Some(0),
            Op::ConstantComposite => self.integer(vector.arg(index as usize)?),
            Op::ConstantCompositeReplicateEXT => self.integer(vector.arg(0)?),
            _ => self.specializer()?.integer(self, id, Some(index)),
        }
    }

    /// As [`Self::integer`], where a rule admits only a value that specialization cannot change.
    #[inline]
    pub fn fixed_integer(&self, id: Id) -> Option<u64> {
        self.integer(id).filter(|_| self.specializer().is_none() || !self.is_spec_constant(id))
    }

    /// The length of an array, unless specialization can change it.
    #[inline]
    pub fn fixed_length(&self, ty: &Type) -> Option<u32> {
        let [_, length] = ty.args();
        (ty.op == Op::TypeArray && !self.is_spec_constant(length)).then_some(ty.count)
    }

    /// As [`Self::integer`], read as two's complement whatever the type's signedness.
    #[inline]
    pub fn signed_integer(&self, id: Id) -> Option<i64> {
        let value = self.integer(id)?;
        Some(if self.type_of(id).width > 32 { value as i64 } else { (value as i32).into() })
    }

    /// As [`Self::integer`], for 32-bit integers only.
    #[inline]
    pub fn integer32(&self, id: Id) -> Option<u32> {
        self.integer(id).filter(|_| self.type_of(id).width == 32).map(|value| value as u32)
    }

    /// The room that the caller says a descriptor of this type takes in a heap.
    pub fn descriptor_layout(&self, ty: &Type) -> DescriptorLayout {
        match ty.op {
            Op::TypeBufferEXT | Op::TypeAccelerationStructureKHR => self.options.buffer_descriptor_layout,
            Op::TypeImage => self.options.image_descriptor_layout,
            Op::TypeSampler => self.options.sampler_descriptor_layout,
            Op::TypeTensorARM => self.options.tensor_descriptor_layout,
            _ => DescriptorLayout::UNKNOWN,
        }
    }
}
