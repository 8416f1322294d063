//! Entry points: their modes, the code that they reach, and their interfaces.

pub(crate) mod call_graph;
pub(crate) mod companions;
pub(crate) mod directions;
pub(crate) mod feedback;
pub(crate) mod interfaces;
pub(crate) mod interpolation;
pub(crate) mod locations;
pub(crate) mod modes;
pub(crate) mod points;
pub(crate) mod stages;
