//! Memory: accesses, access chains, and the buffers and heaps that they reach.

pub(crate) mod access;
pub(crate) mod chains;
pub(crate) mod explicit_layout;
pub(crate) mod heaps;
pub(crate) mod operands;
pub(crate) mod resources;
pub(crate) mod roots;
