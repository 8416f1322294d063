//! Reading what an admitted module needs.

use crate::pointers::{self, Growable, Versioned};
use crate::spvgate_status::{self, *};
use crate::status::Fallible;
use core::ffi::c_char;
use spvgate::admission::{Binding, Constant, EntryPoint, Reflection, Scalar, Stages, Varying};

/// What an admitted module needs. The calls that read it give `SPVGATE_ERROR_UNKNOWN_VALUE` for an index past the end.
pub struct spvgate_reflection;

/// Stands for a location, a member or a built-in that is absent.
pub const SPVGATE_NONE: u32 = 0xffff_ffff;

/// A kind of scalar.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum spvgate_scalar {
    /// A struct, or anything else that is not made of one kind.
    SPVGATE_SCALAR_OTHER = 0,
    /// A Boolean.
    SPVGATE_SCALAR_BOOL = 1,
    /// A signed integer.
    SPVGATE_SCALAR_INT = 2,
    /// An unsigned integer.
    SPVGATE_SCALAR_UINT = 3,
    /// An IEEE float.
    SPVGATE_SCALAR_FLOAT = 4,
    /// A float of another encoding, such as bfloat16.
    SPVGATE_SCALAR_ENCODED_FLOAT = 5,
}

fn scalar(kind: Scalar) -> u32 {
    use spvgate_scalar::*;
    (match kind {
        Scalar::Other => SPVGATE_SCALAR_OTHER,
        Scalar::Bool => SPVGATE_SCALAR_BOOL,
        Scalar::Int => SPVGATE_SCALAR_INT,
        Scalar::Uint => SPVGATE_SCALAR_UINT,
        Scalar::Float => SPVGATE_SCALAR_FLOAT,
        Scalar::EncodedFloat => SPVGATE_SCALAR_ENCODED_FLOAT,
    }) as u32
}

/// What holds for the whole module.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct spvgate_module {
    /// `sizeof(spvgate_module)`.
    pub size: u32,
    /// The entry points that were asked for.
    pub entry_point_count: u32,
    /// The specialization constants that have a SpecId. A pipeline may set them for any entry point.
    pub constant_count: u32,
    /// The SPIR-V extensions that it declares.
    pub extension_count: u32,
    /// The capabilities that it declares.
    pub capability_count: usize,
    /// Their numbers.
    pub capabilities: *const u32,
}

// SAFETY: it holds only integers and raw pointers, and they fill it.
unsafe impl Growable for spvgate_module {
    const FIRST_SIZE: usize = 16 + 2 * size_of::<usize>();
}

/// What one entry point needs.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct spvgate_entry_point {
    /// `sizeof(spvgate_entry_point)`.
    pub size: u32,
    /// A `VkShaderStageFlagBits`, or zero for a kernel.
    pub stage: u32,
    /// The name. It is untrusted, and need not be UTF-8.
    pub name: *const c_char,
    /// SPIR-V's number for the stage.
    pub execution_model: u32,
    /// Zeros if it has none, or specialization is left open and decides it.
    pub workgroup_size: [u32; 3],
    /// The Workgroup memory that it uses.
    pub shared_bytes: u32,
    /// The first byte of the push constants that it uses.
    pub push_constant_offset: u32,
    /// Their bytes, or zero.
    pub push_constant_size: u32,
    /// The descriptors that it uses.
    pub binding_count: u32,
    /// Its inputs.
    pub input_count: u32,
    /// Its outputs.
    pub output_count: u32,
}

// SAFETY: it holds only integers and raw pointers, and they fill it.
unsafe impl Growable for spvgate_entry_point {
    const FIRST_SIZE: usize = 48 + size_of::<usize>();
}

/// A descriptor, or an array of them, that an entry point uses.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct spvgate_binding {
    /// `sizeof(spvgate_binding)`.
    pub size: u32,
    /// The variable.
    pub id: u32,
    /// The descriptor set.
    pub set: u32,
    /// The binding in that set.
    pub binding: u32,
    /// The plainest `VkDescriptorType` that serves.
    pub descriptor_type: u32,
    /// Zero for a runtime array, or one whose length is left open.
    pub count: u32,
    /// Whether it is storage that is not NonWritable: 1 or 0.
    pub is_writable: u32,
}

// SAFETY: it holds only integers, and they fill it.
unsafe impl Growable for spvgate_binding {
    const FIRST_SIZE: usize = 28;
}

/// An input or an output: a variable, or a member of one. An array level for each vertex or primitive is left out.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct spvgate_varying {
    /// `sizeof(spvgate_varying)`.
    pub size: u32,
    /// The variable.
    pub id: u32,
    /// The member's index, or `SPVGATE_NONE`.
    pub member: u32,
    /// SPIR-V's number for the built-in, or `SPVGATE_NONE`.
    pub built_in: u32,
    /// Its first location, or `SPVGATE_NONE`.
    pub location: u32,
    /// How many locations it takes.
    pub location_count: u32,
    /// Its first component in each.
    pub component: u32,
    /// A fragment output's Index.
    pub index: u32,
    /// A `spvgate_scalar`.
    pub scalar: u32,
    /// A scalar's bits.
    pub width: u32,
    /// The components of a vector or of a matrix's column. One for a scalar.
    pub rows: u32,
    /// One, unless it is a matrix.
    pub columns: u32,
    /// The elements of an array, zero if that is left open, or `SPVGATE_NONE` for any other type.
    pub elements: u32,
    /// 1 or 0.
    pub is_patch: u32,
    /// 1 or 0.
    pub is_per_primitive: u32,
}

// SAFETY: it holds only integers, and they fill it.
unsafe impl Growable for spvgate_varying {
    const FIRST_SIZE: usize = 60;
}

/// A specialization constant.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct spvgate_constant {
    /// `sizeof(spvgate_constant)`.
    pub size: u32,
    /// Its result id.
    pub id: u32,
    /// Its SpecId.
    pub constant_id: u32,
    /// A `spvgate_scalar`.
    pub scalar: u32,
    /// Its bits.
    pub width: u32,
    /// The bytes that a map entry must have for it, or zero for an array.
    pub value_size: u32,
    /// The value that the module gives it.
    pub default_bits: u64,
    /// The value that it was checked with.
    pub value_bits: u64,
}

// SAFETY: it holds only integers, and they fill it.
unsafe impl Growable for spvgate_constant {
    const FIRST_SIZE: usize = 40;
}

/// # Safety
/// `reflection` is null, or came from `spvgate_admit` and is valid for `'a`.
pub(super) unsafe fn view<'a>(reflection: *const spvgate_reflection) -> Fallible<&'a Reflection<'a>> {
    // SAFETY: `spvgate_admit` cast it from this type.
    Ok(unsafe { pointers::checked(reflection.cast::<Reflection>())?.as_ref() })
}

/// # Safety
/// `reflection` is as for `view`, and `out` is null or a writable struct with its size set.
unsafe fn read<T: Growable>(
    reflection: *const spvgate_reflection,
    out: *mut T,
    find: impl FnOnce(&Reflection) -> Option<T>,
) -> spvgate_status {
    // SAFETY: the caller vouches for both.
    let run = || unsafe {
        Versioned::new(out)?.write(&find(view(reflection)?).ok_or(SPVGATE_ERROR_UNKNOWN_VALUE)?);
        Ok(())
    };
    run().into()
}

fn module(view: &Reflection) -> spvgate_module {
    spvgate_module {
        size: 0,
        entry_point_count: view.entry_points.len() as u32,
        constant_count: view.constants.len() as u32,
        extension_count: view.extensions.len() as u32,
        capability_count: view.capabilities.len(),
        capabilities: view.capabilities.as_ptr(),
    }
}

fn entry_point(entry: &EntryPoint) -> spvgate_entry_point {
    let (push_constant_offset, push_constant_size) = entry.push_constants.unwrap_or_default();
    spvgate_entry_point {
        size: 0,
        stage: Stages::of(entry.model).0,
        name: entry.name.as_ptr(),
        execution_model: entry.model.0,
        workgroup_size: entry.workgroup_size.unwrap_or_default(),
        shared_bytes: entry.shared_bytes,
        push_constant_offset,
        push_constant_size,
        binding_count: entry.bindings.len() as u32,
        input_count: entry.inputs.len() as u32,
        output_count: entry.outputs.len() as u32,
    }
}

fn binding(&Binding { id, set, binding, descriptor_type, count, is_writable, .. }: &Binding) -> spvgate_binding {
    let (descriptor_type, count) = (descriptor_type.0, count.unwrap_or(0));
    spvgate_binding { size: 0, id, set, binding, descriptor_type, count, is_writable: is_writable.into() }
}

fn varying(found: &Varying) -> spvgate_varying {
    spvgate_varying {
        size: 0,
        id: found.id,
        member: found.member.unwrap_or(SPVGATE_NONE),
        built_in: found.built_in.map_or(SPVGATE_NONE, u32::from),
        location: found.location.unwrap_or(SPVGATE_NONE),
        location_count: found.locations,
        component: found.component,
        index: found.index,
        scalar: scalar(found.scalar),
        width: found.width,
        rows: found.rows,
        columns: found.columns,
        elements: found.elements.unwrap_or(SPVGATE_NONE),
        is_patch: found.is_patch.into(),
        is_per_primitive: found.is_per_primitive.into(),
    }
}

fn constant(found @ &Constant { id, constant_id, width, default, value, .. }: &Constant) -> spvgate_constant {
    let (scalar, value_size) = (scalar(found.scalar), found.size());
    spvgate_constant { size: 0, id, constant_id, scalar, width, value_size, default_bits: default, value_bits: value }
}

/// The counts and the capabilities.
///
/// # Safety
/// `reflection` is still valid, and `out` is writable and has its `size` set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvgate_reflect_module(
    reflection: *const spvgate_reflection,
    out: *mut spvgate_module,
) -> spvgate_status {
    // SAFETY: the contract is the same.
    unsafe { read(reflection, out, |view| Some(module(view))) }
}

/// An entry point, in the module's order.
///
/// # Safety
/// `reflection` is still valid, and `out` is writable and has its `size` set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvgate_reflect_entry_point(
    reflection: *const spvgate_reflection,
    entry: u32,
    out: *mut spvgate_entry_point,
) -> spvgate_status {
    // SAFETY: the contract is the same.
    unsafe { read(reflection, out, |view| view.entry_points.get(entry as usize).map(entry_point)) }
}

/// One of an entry point's descriptors, which are in the order of their sets and bindings.
///
/// # Safety
/// `reflection` is still valid, and `out` is writable and has its `size` set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvgate_reflect_binding(
    reflection: *const spvgate_reflection,
    entry: u32,
    index: u32,
    out: *mut spvgate_binding,
) -> spvgate_status {
    // SAFETY: the contract is the same.
    unsafe {
        read(reflection, out, |view| view.entry_points.get(entry as usize)?.bindings.get(index as usize).map(binding))
    }
}

/// One of an entry point's inputs, which are in the order of their locations, with the built-ins last.
///
/// # Safety
/// `reflection` is still valid, and `out` is writable and has its `size` set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvgate_reflect_input(
    reflection: *const spvgate_reflection,
    entry: u32,
    index: u32,
    out: *mut spvgate_varying,
) -> spvgate_status {
    // SAFETY: the contract is the same.
    unsafe {
        read(reflection, out, |view| view.entry_points.get(entry as usize)?.inputs.get(index as usize).map(varying))
    }
}

/// One of an entry point's outputs, in the same order.
///
/// # Safety
/// `reflection` is still valid, and `out` is writable and has its `size` set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvgate_reflect_output(
    reflection: *const spvgate_reflection,
    entry: u32,
    index: u32,
    out: *mut spvgate_varying,
) -> spvgate_status {
    // SAFETY: the contract is the same.
    unsafe {
        read(reflection, out, |view| view.entry_points.get(entry as usize)?.outputs.get(index as usize).map(varying))
    }
}

/// A specialization constant, in the module's order.
///
/// # Safety
/// `reflection` is still valid, and `out` is writable and has its `size` set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvgate_reflect_constant(
    reflection: *const spvgate_reflection,
    index: u32,
    out: *mut spvgate_constant,
) -> spvgate_status {
    // SAFETY: the contract is the same.
    unsafe { read(reflection, out, |view| view.constants.get(index as usize).map(constant)) }
}

/// The name of a SPIR-V extension that the module declares, or null past the last.
///
/// # Safety
/// `reflection` is still valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvgate_reflect_extension(reflection: *const spvgate_reflection, index: u32) -> *const c_char {
    // SAFETY: the contract is the same.
    let name = unsafe { view(reflection) }.ok().and_then(|view| view.extensions.get(index as usize));
    name.map_or(core::ptr::null(), |name| name.as_ptr())
}
