//! Sampling, fetching, gathering, reading and writing texels.

use super::{Image, ImageSampledFits, needs_derivatives, operands, processing};
use crate::rules::prelude::*;
use crate::rules::{gates, signature};

rules! {
    SparseResultIsPair: "result type {id} must be a struct of an integer and a texel";
    TexelTypeFits: "the texel's type, {id}, must be {class}";
    TexelMatchesImage: "the components of texel type {id} must have the image's sampled type, {id}";
    ProjectedImageIsPlain: "{Op} cannot take {id}, because it is arrayed";
    DepthImageDim ["VUID-StandaloneSpirv-OpImage-04777"]: "{Op} cannot take {id}, whose Dim is {Dim}";
    GatherComponentIsConstant ["VUID-StandaloneSpirv-OpImageGather-04664"]: "component {id} must be a constant";
    GatherModeKnown: "gather mode {id} must be 0 to 3";
    ReadGivesFourComponents ["VUID-StandaloneSpirv-Result-04780"]: "result type {id} must have four components";
    OpenClReadShape: "in OpenCL, a depth image is read as a float, and any other as four components";
    OpenClImageOperands: "OpenCL does not allow these image operands on {Op}";
    TexelPointerType: "result type {id} must be a pointer into Image, to the image's sampled type";
    TexelPointerImage: "{id} must point to an image";
    TexelPointerCoordinate: "coordinate {id} must have exactly the {n} components that the image needs";
    TexelPointerSampleIsZero: "the image is not multisampled, so sample {id} must be the constant 0";
    AtomicImageFormat ["VUID-StandaloneSpirv-OpImageTexelPointer-04658"]: "no texel pointer can point into an image of the {ImageFormat} format";
    UntypedAtomicImageFormat ["VUID-StandaloneSpirv-OpUntypedImageTexelPointerEXT-11416"]:
        "no texel pointer can point into an image of the {ImageFormat} format";
    BufferIsNotSampled stricter("SPIR-V 3.3.10"): "{Op} cannot take {id}, whose Dim is Buffer";
    SparseReadsStorage stricter("SPIR-V 3.3.10, OpImageSparseRead"): "{id} must have Sampled 2 to be read sparsely";
    UnformattedAccessEnabled stricter("SPIR-V 3.3.10"): "{id} has no format, so {Op} needs the {Capability} capability";
}

flags! {
    /// What an opcode does with its image.
    Access: u16 {
        IMPLICIT = 0,
        EXPLICIT = 1,
        FETCH = 2,
        GATHER = 3,
        READ = 4,
        WRITE = 5,
        DREF = 6,
        PROJECT = 7,
        SPARSE = 8,
    }
}

#[inline(always)]
fn classify(op: Op) -> Access {
    use Access as Does;
    // The sampling opcodes count through the explicit, depth and projective variants in binary.
    let sampling = |number: u16| {
        (if number & 1 == 0 { Does::IMPLICIT } else { Does::EXPLICIT })
            | Does::DREF.when(number & 2 != 0)
            | Does::PROJECT.when(number & 4 != 0)
    };
    match op {
        Op::ImageFetch => Does::FETCH,
        Op::ImageGather | Op::ImageGatherQCOM => Does::GATHER,
        Op::ImageDrefGather => Does::GATHER | Does::DREF,
        Op::ImageRead => Does::READ,
        Op::ImageWrite => Does::WRITE,
        Op::ImageSparseFetch => Does::FETCH | Does::SPARSE,
        Op::ImageSparseGather => Does::GATHER | Does::SPARSE,
        Op::ImageSparseDrefGather => Does::GATHER | Does::DREF | Does::SPARSE,
        Op::ImageSparseRead => Does::READ | Does::SPARSE,
        _ if op.0 >= Op::ImageSparseSampleImplicitLod.0 => {
            sampling(op.0 - Op::ImageSparseSampleImplicitLod.0) | Does::SPARSE
        }
        _ => sampling(op.0.wrapping_sub(Op::ImageSampleImplicitLod.0)),
    }
}

pub(crate) fn texels<'a>(cx: &Context<'a>, inst: &Inst<'a>) -> Check {
    cx.needs(Feature::Images)?;
    let (op, access, [id, coordinate, third]) = (inst.op, classify(inst.op), inst.args());
    let is_storage = access.has(Access::READ | Access::WRITE);
    let is_scalar = access.has(Access::DREF) && !access.has(Access::GATHER);

    let mut texel = if access.has(Access::WRITE) { cx.type_of(third) } else { inst.ty };
    if access.has(Access::SPARSE) {
        require!(
            cx,
            texel.is(Class::STRUCT) && texel.count == 2 && cx.member(texel, 0).is(Class::INT),
            SparseResultIsPair,
            texel
        );
        texel = cx.member(texel, 1);
    }
    let class = if is_storage {
        Class::NUMBERS
    } else if is_scalar {
        Class::NUMBER
    } else {
        Class::NUMBER.vector(4)
    };
    require!(cx, texel.is(class), TexelTypeFits, texel, class);
    require!(cx, !(access.has(Access::READ) && cx.is_vulkan()) || texel.count == 4, ReadGivesFourComponents, texel);

    let image = &Image::operand(
        cx,
        id,
        if is_storage || access.has(Access::FETCH) { Class::IMAGE } else { Class::SAMPLED_IMAGE },
    )?;
    let is_untyped = image.sampled_type.is(Class::VOID) && !access.has(Access::DREF);
    require!(cx, texel.element() == image.sampled_type || is_untyped, TexelMatchesImage, texel, image.sampled_type);
    if is_storage {
        storage(cx, inst, image, texel)?;
    } else if access.has(Access::FETCH) {
        image.require_dim(cx, op, image.dim != Dim::Cube)?;
        require!(cx, image.sampled == 1, ImageSampledFits, op, id, image.sampled);
    } else {
        image.require_single_sampled(cx, op)?;
        require!(cx, image.dim != Dim::Buffer, BufferIsNotSampled, op, id);
    }
    if access.has(Access::PROJECT) {
        image.require_dim(cx, op, matches!(image.dim, Dim::_1D | Dim::_2D | Dim::_3D | Dim::Rect))?;
        require!(cx, image.arrayed == 0, ProjectedImageIsPlain, op, id);
    }
    require!(
        cx,
        !access.has(Access::GATHER) || matches!(image.dim, Dim::_2D | Dim::Cube | Dim::Rect),
        DepthImageDim,
        op,
        id,
        image.dim
    );

    let class = match access.without(Access::SPARSE) {
        Access::FETCH => Class::INTS,
        Access::EXPLICIT | Access::READ | Access::WRITE => Class::NUMBERS,
        _ => Class::FLOATS,
    };
    // A storage cube folds its layer and its face into one component.
    let layer = if is_storage && image.dim == Dim::Cube { 0 } else { image.arrayed };
    image.coordinate(cx, coordinate, class, image.axes() + layer + u32::from(access.has(Access::PROJECT)))?;

    if access.has(Access::DREF) {
        signature::typed(cx, third, Class::FLOAT32)?;
        require!(cx, image.dim != Dim::_3D || !cx.is_vulkan(), DepthImageDim, op, id, image.dim);
    } else if access.has(Access::GATHER) {
        gather(cx, inst)?;
    }
    let fixed = 2
        + usize::from(access.has(Access::DREF | Access::GATHER | Access::WRITE))
        + usize::from(op == Op::ImageGatherQCOM);
    if let (true, Some(mask)) = (cx.is_opencl(), inst.arg(fixed)) {
        let is_offset = ImageOperands(mask).has(ImageOperands::ConstOffset)
            && (op == Op::ImageSampleExplicitLod || access.has(Access::READ));
        require!(cx, !is_offset && op != Op::ImageWrite, OpenClImageOperands, op);
    }
    operands::check(cx, &inst.skip(fixed), access, (image, texel))?;
    if access.has(Access::IMPLICIT) {
        needs_derivatives(cx, op)?;
    }
    processing::ordinary_use(cx, inst, Some(fixed))
}

fn storage(cx: &Context, inst: &Inst, image: &Image, texel: &Type) -> Check {
    let op = inst.op;
    let is_subpass = image.dim == Dim::SubpassData;
    image.require_dim(cx, op, image.dim != Dim::TileImageDataEXT && (!is_subpass || op == Op::ImageRead))?;
    require!(cx, image.sampled != 1, ImageSampledFits, op, image.id, image.sampled);
    if is_subpass {
        signature::only_in(cx, inst, Conditions::FRAGMENT)?;
    }
    if cx.is_opencl() && op != Op::ImageWrite {
        require!(cx, if image.depth == 0 { texel.count == 4 } else { texel.is(Class::FLOAT) }, OpenClReadShape);
    }
    let (is_storage, is_arrayed) = (image.sampled == 2, image.arrayed == 1);
    let unformatted = if op == Op::ImageWrite {
        Capability::StorageImageWriteWithoutFormat
    } else {
        Capability::StorageImageReadWithoutFormat
    };
    let needs = |is_needed: bool, capability| {
        require!(cx, !is_needed || cx.has(capability), gates::CapabilityDeclared, Kind::Op.0, op, capability);
        Ok(())
    };
    needs(is_storage && image.dim == Dim::_1D, Capability::Image1D)?;
    needs(is_storage && image.dim == Dim::Rect, Capability::ImageRect)?;
    needs(is_storage && image.dim == Dim::Buffer, Capability::ImageBuffer)?;
    needs(is_storage && image.dim == Dim::Cube && is_arrayed, Capability::ImageCubeArray)?;
    needs(is_storage && image.multisampled == 1 && is_arrayed, Capability::ImageMSArray)?;
    require!(cx, is_storage || op != Op::ImageSparseRead, SparseReadsStorage, image.id);
    if image.format == ImageFormat::Unknown && !is_subpass {
        needs(cx.is_vulkan(), unformatted)?;
        require!(
            cx,
            cx.has(unformatted) || cx.has(Capability::Kernel),
            UnformattedAccessEnabled,
            image.id,
            op,
            unformatted
        );
    }
    Ok(())
}

fn gather(cx: &Context, inst: &Inst) -> Check {
    let [_, _, component, mode] = inst.args();
    signature::typed(cx, component, Class::INT32)?;
    require!(cx, cx.is_constant(component) || !cx.is_vulkan(), GatherComponentIsConstant, component);
    if inst.op == Op::ImageGatherQCOM {
        signature::typed(cx, mode, Class::INT32)?;
        let needed = match cx.integer(mode) {
            None => return Ok(()),
            Some(0) => Capability::ImageGatherLinearQCOM,
            Some(1..=3) => Capability::ImageGatherExtendedModesQCOM,
            Some(_) => fail!(cx, GatherModeKnown, mode),
        };
        require!(cx, cx.has(needed), gates::CapabilityDeclared, Kind::Op.0, inst.op, needed);
    }
    Ok(())
}

/// OpImageTexelPointer and its untyped form.
pub(crate) fn texel_pointer(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Images)?;
    let (is_untyped, [image_type]) = (inst.op != Op::ImageTexelPointer, inst.args());
    let [pointer, coordinate, sample] = inst.skip(is_untyped.into()).args();
    let pointer_type = cx.type_of(pointer);
    let ty = if is_untyped { cx.ty(image_type) } else { pointer_type.element() };
    let expected = if is_untyped { Op::TypeUntypedPointerKHR } else { Op::TypePointer };
    require!(cx, pointer_type.op == expected && ty.is(Class::IMAGE), TexelPointerImage, pointer);

    let (image, texel) = (Image::of(pointer, ty), inst.ty.element());
    let packed_halves = match image.format {
        ImageFormat::Rg16f if cx.has(Capability::AtomicFloat16VectorNV) => Some(2),
        ImageFormat::Rgba16f if cx.has(Capability::AtomicFloat16VectorNV) => Some(4),
        _ => None,
    };
    let is_packed = packed_halves
        .is_some_and(|count| texel.is(Class::FLOAT.bits(16).vector(count)) && image.sampled_type.is(Class::FLOAT));
    let is_texel = texel == image.sampled_type || is_packed || inst.ty.op == Op::TypeUntypedPointerKHR;
    require!(cx, inst.ty.storage == StorageClass::Image && is_texel, TexelPointerType, inst.ty);
    image.require_dim(cx, inst.op, !matches!(image.dim, Dim::SubpassData | Dim::TileImageDataEXT))?;
    image.require_dim(
        cx,
        inst.op,
        is_untyped || image.arrayed == 0 || matches!(image.dim, Dim::_1D | Dim::_2D | Dim::Cube),
    )?;

    let needed = image.axes() + if image.dim == Dim::Cube && !is_untyped { 0 } else { image.arrayed };
    image.coordinate(cx, coordinate, Class::INTS, needed)?;
    require!(cx, is_untyped || cx.type_of(coordinate).count == needed, TexelPointerCoordinate, coordinate, needed);
    signature::typed(cx, sample, Class::INT)?;
    require!(cx, image.multisampled == 1 || cx.fixed_integer(sample) == Some(0), TexelPointerSampleIsZero, sample);

    use ImageFormat as Is;
    let is_atomic =
        matches!(image.format, Is::R32f | Is::R32i | Is::R32ui | Is::R64i | Is::R64ui) || packed_halves.is_some();
    require!(
        cx,
        is_atomic || !cx.is_vulkan(),
        *if is_untyped { &UntypedAtomicImageFormat } else { &AtomicImageFormat },
        image.format
    );
    Ok(())
}

/// Reading the attachments of the current tile.
pub(crate) fn attachment(cx: &Context, inst: &Inst) -> Check {
    cx.needs(Feature::Images)?;
    let is_color = inst.op == Op::ColorAttachmentReadEXT;
    if is_color {
        let [id] = inst.args();
        signature::result(cx, inst, Class::NUMBERS)?;
        let image = Image::operand(cx, id, Class::IMAGE)?;
        image.require_dim(cx, inst.op, image.dim == Dim::TileImageDataEXT)?;
        require!(cx, inst.ty.element() == image.sampled_type, TexelMatchesImage, inst.ty, image.sampled_type);
    } else {
        signature::result(cx, inst, if inst.op == Op::DepthAttachmentReadEXT { Class::FLOAT32 } else { Class::INT32 })?;
    }
    if let Some(sample) = inst.arg(is_color.into()) {
        signature::typed(cx, sample, Class::INT32)?;
    }
    signature::only_in(cx, inst, Conditions::FRAGMENT)
}
