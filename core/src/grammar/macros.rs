//! How the generated constants are declared. Enums are open, so that any word converts to one.

macro_rules! constants {
    ($type:ident { $($name:ident = $value:literal,)* }) => {
        #[allow(non_upper_case_globals)]
        impl $type {
            $(#[doc = concat!("`", stringify!($name), "`.")] pub const $name: Self = Self($value);)*
        }
    };
}

macro_rules! value_enum {
    ($type:ident $items:tt) => {
        #[doc = concat!("A value of the grammar's `", stringify!($type), "`.")]
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub struct $type(pub u32);

        impl From<$type> for u32 {
            fn from(value: $type) -> u32 {
                value.0
            }
        }

        constants!($type $items);
    };
}

macro_rules! bit_enum {
    ($type:ident $items:tt) => {
        value_enum!($type $items);
        bit_operators!($type);
    };
}

/// Set operations for a tuple struct around a mask.
macro_rules! bit_operators {
    ($type:ident) => {
        #[allow(dead_code)]
        impl $type {
            /// Whether any bit of `bits` is set.
            pub const fn has(self, bits: Self) -> bool {
                self.0 & bits.0 != 0
            }

            /// The union, for constants.
            pub const fn or(self, bits: Self) -> Self {
                Self(self.0 | bits.0)
            }

            /// This mask with `bits` cleared.
            pub const fn without(self, bits: Self) -> Self {
                Self(self.0 & !bits.0)
            }

            /// This mask if `condition` holds, or else the empty one.
            pub const fn when(self, condition: bool) -> Self {
                if condition { self } else { Self(0) }
            }
        }

        impl core::ops::BitOr for $type {
            type Output = Self;
            fn bitor(self, bits: Self) -> Self {
                self.or(bits)
            }
        }

        impl core::ops::BitOrAssign for $type {
            fn bitor_assign(&mut self, bits: Self) {
                self.0 |= bits.0;
            }
        }

        impl core::ops::BitAnd for $type {
            type Output = Self;
            fn bitand(self, bits: Self) -> Self {
                Self(self.0 & bits.0)
            }
        }
    };
}
