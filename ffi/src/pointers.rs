//! Turns the caller's pointers into values, after checking all that can be checked.

use crate::spvgate_status::*;
use crate::status::Fallible;
use core::mem::MaybeUninit;
use core::ptr::NonNull;

/// No struct will grow past this, so a larger `size` is a field that was never set.
const LARGEST_STRUCT: usize = 1 << 16;

/// A struct that later versions may lengthen.
///
/// # Safety
/// It starts with its size as a `u32`, has no padding, and any bytes make a value of it. Zero is each field's default.
pub(crate) unsafe trait Growable: Copy {
    /// The size of its first version.
    const FIRST_SIZE: usize;

    fn zeroed() -> Self {
        // SAFETY: any bytes make a value.
        unsafe { core::mem::zeroed() }
    }
}

pub(crate) fn checked<T>(pointer: *const T) -> Fallible<NonNull<T>> {
    let pointer = NonNull::new(pointer.cast_mut()).ok_or(SPVGATE_ERROR_NULL)?;
    if pointer.is_aligned() { Ok(pointer) } else { Err(SPVGATE_ERROR_MISALIGNED) }
}

/// The caller's array. An empty one may be null.
pub(crate) fn array<T>(start: *const T, len: usize) -> Fallible<NonNull<[T]>> {
    let start = if len == 0 { NonNull::dangling() } else { checked(start)? };
    let bytes = len.checked_mul(size_of::<T>()).filter(|&bytes| bytes <= isize::MAX as usize);
    bytes.and_then(|bytes| start.addr().checked_add(bytes)).ok_or(SPVGATE_ERROR_LENGTH)?;
    Ok(NonNull::slice_from_raw_parts(start, len))
}

pub(crate) fn overlap(one: NonNull<[u8]>, other: NonNull<[MaybeUninit<u8>]>) -> bool {
    let (first, second) = (one.addr().get(), other.addr().get());
    first.max(second) < (first + one.len()).min(second + other.len())
}

/// The caller's struct, which may be of an older or a newer version than ours.
pub(crate) struct Versioned<T> {
    start: NonNull<T>,
    size: usize,
}

impl<T: Growable> Versioned<T> {
    /// # Safety
    /// `start` is null, or points to as many bytes as its first field says. They last as long as the result.
    pub unsafe fn new(start: *const T) -> Fallible<Self> {
        let start = checked(start)?;
        // SAFETY: the struct starts with its size.
        let size = unsafe { start.cast::<u32>().read() } as usize;
        let is_possible = (T::FIRST_SIZE..=LARGEST_STRUCT).contains(&size) && size.is_multiple_of(4);
        if is_possible { Ok(Self { start, size }) } else { Err(SPVGATE_ERROR_STRUCT_SIZE) }
    }

    /// Fields that the caller's version lacks are zero. Fields that ours lacks must be, since they would be ignored.
    pub fn read(&self) -> Fallible<T> {
        // SAFETY: `new` was promised `size` bytes.
        let is_set = |at| unsafe { self.start.cast::<u8>().add(at).read() } != 0;
        if (size_of::<T>()..self.size).any(is_set) { Err(SPVGATE_ERROR_UNKNOWN_VALUE) } else { Ok(self.known_part()) }
    }

    /// The fields that both versions have, and zero for the rest of ours.
    pub fn known_part(&self) -> T {
        let mut value = T::zeroed();
        // SAFETY: both sides have this many bytes, and any bytes make a value.
        unsafe { (&raw mut value).cast::<u8>().copy_from(self.start.as_ptr().cast(), self.size.min(size_of::<T>())) };
        value
    }

    /// Writes the fields that both versions have and zeroes the caller's others. Its `size` stays.
    ///
    /// # Safety
    /// The struct is writable.
    pub unsafe fn write(&self, value: &T) {
        let (start, shared) = (self.start.as_ptr().cast::<u8>(), self.size.min(size_of::<T>()));
        // SAFETY: `new` was promised `size` bytes, and checked their alignment.
        unsafe {
            start.copy_from(core::ptr::from_ref(value).cast(), shared);
            start.add(shared).write_bytes(0, self.size - shared);
            self.start.cast::<u32>().write(self.size as u32);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    // SAFETY: words have no padding and no invalid values.
    unsafe impl Growable for [u32; 3] {
        const FIRST_SIZE: usize = 8;
    }

    #[test]
    fn an_older_struct_is_neither_read_nor_written_past_its_end() {
        let mut memory = [8u32, 5, 77];
        // SAFETY: the array has more than the 8 bytes that it claims.
        let older = unsafe { Versioned::new(&raw mut memory) }.unwrap();
        assert_eq!(older.read(), Ok([8, 5, 0]));
        // SAFETY: the array is mutable.
        unsafe { older.write(&[12, 6, 7]) };
        assert_eq!(memory, [8, 6, 77]);
    }
}
