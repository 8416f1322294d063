//! The types of OpenCL's built-in variables. spirv-val checks none of them.

use crate::rules::prelude::*;

rules! {
    KernelBuiltInType stricter("OpenCL SPIR-V Environment, Built-in Variables"): "{BuiltIn} on {id} must be {class}";
}

#[cold]
pub(super) fn declared(cx: &Context, id: Id, built_in: BuiltIn, data: &Type) -> Check {
    use BuiltIn as Is;
    cx.needs(Feature::Kernel)?;
    let size = cx.size_class();
    let class = match built_in {
        Is::GlobalSize | Is::GlobalInvocationId | Is::GlobalOffset | Is::NumWorkgroups | Is::WorkgroupId => {
            size.vector(3)
        }
        Is::WorkgroupSize | Is::EnqueuedWorkgroupSize | Is::LocalInvocationId => size.vector(3),
        Is::GlobalLinearId | Is::LocalInvocationIndex => size,
        Is::WorkDim | Is::SubgroupSize | Is::SubgroupMaxSize | Is::SubgroupLocalInvocationId => Class::INT32,
        Is::NumSubgroups | Is::NumEnqueuedSubgroups | Is::SubgroupId => Class::INT32,
        _ => return Ok(()),
    };
    require!(cx, data.is(class), KernelBuiltInType, built_in, id, class);
    Ok(())
}
