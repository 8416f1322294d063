//! Images, samplers and the instructions that use them.

pub(crate) mod access;
pub(crate) mod operands;
pub(crate) mod processing;
pub(crate) mod queries;
pub(crate) mod types;

use super::prelude::*;
use super::signature;

rules! {
    ImageDimFits: "{Op} cannot take {id}, whose Dim is {Dim}";
    ImageIsSingleSampled: "{Op} cannot take {id} like this, because it is multisampled";
    ImageIsMultisampled: "{Op} needs a multisampled image here, and {id} is not one";
    ImageSampledFits: "{Op} cannot take {id}, whose Sampled operand is {n}";
    CoordinateCoversImage: "coordinate {id} has {n} components, and this image needs {n}";
    SubpassCoordinateIsZero ["VUID-StandaloneSpirv-SubpassData-04660"]: "a subpass input's coordinate, {id}, must be the constant (0, 0)";
    ImplicitLodStage: "{Op} needs derivatives, so it is only for fragment shaders, and for compute, task and mesh shaders with a derivative-group mode";
}

/// An image operand, with its type's operands by name.
#[derive(Clone, Copy)]
pub(super) struct Image<'a> {
    pub id: Id,
    pub sampled_type: &'a Type<'a>,
    pub dim: Dim,
    pub depth: u32,
    pub arrayed: u32,
    pub multisampled: u32,
    pub sampled: u32,
    pub format: ImageFormat,
}

/// The dimensionalities that have levels of detail.
const MIPMAPPED: &[Dim] = &[Dim::_1D, Dim::_2D, Dim::_3D, Dim::Cube];

impl<'a> Image<'a> {
    #[cfg_attr(feature = "fast", inline(always))]
    fn of(id: Id, ty: &'a Type<'a>) -> Self {
        let [_, dim, depth, arrayed, multisampled, sampled, format] = ty.args();
        Self {
            id,
            sampled_type: ty.element(),
            dim: Dim(dim),
            depth,
            arrayed,
            multisampled,
            sampled,
            format: ImageFormat(format),
        }
    }

    /// The operand, which must be an image or a sampled image, as the class says.
    #[cfg_attr(feature = "fast", inline(always))]
    fn operand(cx: &Context<'a>, id: Id, class: Class) -> Check<Self> {
        let ty = signature::typed(cx, id, class)?;
        Ok(Self::of(id, if ty.op == Op::TypeSampledImage { ty.element() } else { ty }))
    }

    /// The components of a coordinate, not counting the layer.
    #[cfg_attr(feature = "fast", inline(always))]
    fn axes(&self) -> u32 {
        match self.dim {
            Dim::_1D | Dim::Buffer => 1,
            Dim::_3D | Dim::Cube => 3,
            _ => 2,
        }
    }

    #[cfg_attr(feature = "fast", inline(always))]
    fn require_dim(&self, cx: &Context, op: Op, fits: bool) -> Check {
        require!(cx, fits, ImageDimFits, op, self.id, self.dim);
        Ok(())
    }

    #[cfg_attr(feature = "fast", inline(always))]
    fn require_single_sampled(&self, cx: &Context, op: Op) -> Check {
        require!(cx, self.multisampled == 0, ImageIsSingleSampled, op, self.id);
        Ok(())
    }

    /// Checks a coordinate of 32-bit numbers with at least `needed` components.
    #[cfg_attr(feature = "fast", inline(always))]
    fn coordinate(&self, cx: &Context, id: Id, class: Class, needed: u32) -> Check {
        let count = signature::typed(cx, id, class.bits(32))?.count;
        require!(cx, count >= needed, CoordinateCoversImage, id, count, needed);
        if self.dim == Dim::SubpassData {
            let constant = cx.definition(id);
            let is_origin = among!(constant.op, ConstantComposite | ConstantCompositeReplicateEXT)
                && count == 2
                && constant.operands.iter().all(|&part| cx.fixed_integer(part) == Some(0));
            require!(cx, is_origin || constant.op == Op::ConstantNull, SubpassCoordinateIsZero, id);
        }
        Ok(())
    }
}

#[cfg_attr(feature = "fast", inline(always))]
fn needs_derivatives(cx: &Context, op: Op) -> Check {
    let stages = Conditions::FRAGMENT | Conditions::COMPUTE | Conditions::TASK_EXT | Conditions::MESH_EXT;
    cx.forbid(stages.other_models() | Conditions::NO_DERIVATIVE_GROUP, &ImplicitLodStage, [op.into()])
}
