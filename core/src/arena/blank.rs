//! Starting values that are constants. A large one is copied in one go, where `Default` would store each field.

use core::cell::Cell;

/// Nothing, zero or empty.
pub(crate) trait Blank {
    const BLANK: Self;
}

/// Declares a struct whose fields all start [`Blank`].
macro_rules! blank {
    ($(#[$meta:meta])* $vis:vis struct $name:ident $(<$life:lifetime>)? {
        $($(#[doc = $doc:literal])* $(#[cfg($only:meta)])? $field_vis:vis $field:ident: $type:ty,)*
    }) => {
        $(#[$meta])*
        $vis struct $name $(<$life>)? {
            $($(#[doc = $doc])* $(#[cfg($only)])? $field_vis $field: $type,)*
        }

        impl$(<$life>)? $crate::arena::Blank for $name $(<$life>)? {
            const BLANK: Self = Self { $($(#[cfg($only)])? $field: $crate::arena::Blank::BLANK,)* };
        }
    };
    ($($type:ty = $value:expr),+ $(,)?) => {
        $(impl $crate::arena::Blank for $type {
            const BLANK: Self = $value;
        })+
    };
}
pub(crate) use blank;

blank!(bool = false, u8 = 0, u32 = 0, u64 = 0, (u32, u32) = (0, 0));

impl<T: Blank> Blank for Cell<T> {
    const BLANK: Self = Cell::new(T::BLANK);
}

impl<T: Blank, const N: usize> Blank for [T; N] {
    const BLANK: Self = [T::BLANK; N];
}

impl<T> Blank for Option<T> {
    const BLANK: Self = None;
}

impl<T> Blank for &[T] {
    const BLANK: Self = &[];
}
