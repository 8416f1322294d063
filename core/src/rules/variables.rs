//! Variables: their types, storage classes and initializers.

use super::prelude::*;

rules! {
    LocalVariablesWithinLimit: "the module has more local variables than the limit of {n}";
    GlobalVariablesWithinLimit: "the module has more global variables than the limit of {n}";
    FunctionStorageInFunction: "a variable is in the Function storage class if and only if it is inside a function";
}

#[inline(always)]
pub(crate) fn variable(cx: &Context, inst: &Inst) -> Check {
    let [storage, data_type] = inst.args();
    let (storage, limits) = (StorageClass(storage), &cx.options.limits);
    let is_local = cx.is_in(Place::VARIABLES);
    require!(cx, is_local == (storage == StorageClass::Function), FunctionStorageInFunction);
    if is_local {
        cx.variables.local_count.update(|count| count + 1);
        require!(
            cx,
            cx.variables.local_count.get() <= limits.local_variables,
            LocalVariablesWithinLimit,
            limits.local_variables
        );
    } else {
        cx.add_global(inst.result, storage, if inst.op == Op::Variable { inst.ty.element().id } else { data_type })?;
        require!(
            cx,
            cx.variables.globals.len() <= limits.global_variables,
            GlobalVariablesWithinLimit,
            limits.global_variables
        );
    }
    Ok(())
}
