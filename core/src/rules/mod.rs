//! The rules, by topic. `dispatch` says which check each opcode takes.

pub(crate) mod dispatch;
pub(crate) mod prelude;

use crate::Rule;
#[cfg(feature = "admission")]
use crate::admission;

/// A group of related rules.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Topic {
    /// The topic's path, such as `flow/branches`.
    pub name: &'static str,
    /// Its rules, in the order of their declaration.
    pub rules: &'static [&'static Rule],
}

macro_rules! topics {
    ($($(#[$only:meta])? $first:ident $(::$more:ident)*,)*) => {
        &[$($(#[$only])? Topic { name: concat!(stringify!($first) $(, "/", stringify!($more))*), rules: $first$(::$more)*::RULES }),*]
    };
}

pub(crate) mod annotations;
pub(crate) mod arithmetic;
pub(crate) mod array_casts;
pub(crate) mod atomics;
pub(crate) mod builtins;
pub(crate) mod capabilities;
pub(crate) mod composites;
pub(crate) mod constants;
pub(crate) mod conversion;
pub(crate) mod debug;
pub(crate) mod decorations;
pub(crate) mod definitions;
pub(crate) mod dot_products;
pub(crate) mod entry;
pub(crate) mod extended;
pub(crate) mod flow;
pub(crate) mod functions;
pub(crate) mod gates;
pub(crate) mod groups;
pub(crate) mod header;
pub(crate) mod images;
pub(crate) mod kernels;
pub(crate) mod layout;
pub(crate) mod matching;
pub(crate) mod memory;
pub(crate) mod mesh;
pub(crate) mod miscellany;
pub(crate) mod operands;
pub(crate) mod pointers;
pub(crate) mod rays;
pub(crate) mod relational;
pub(crate) mod scopes;
pub(crate) mod semantics;
pub(crate) mod signature;
pub(crate) mod tensors;
pub(crate) mod types;
pub(crate) mod uses;
pub(crate) mod variables;
pub(crate) mod vendor;
pub(crate) mod views;

static TOPICS: &[Topic] = topics![
    #[cfg(feature = "admission")]
    admission::checks,
    #[cfg(feature = "admission")]
    admission::checks::atomics,
    #[cfg(feature = "admission")]
    admission::checks::code,
    #[cfg(feature = "admission")]
    admission::checks::feedback,
    #[cfg(feature = "admission")]
    admission::checks::floats,
    #[cfg(feature = "admission")]
    admission::checks::images,
    #[cfg(feature = "admission")]
    admission::checks::indexing,
    #[cfg(feature = "admission")]
    admission::checks::interfaces,
    #[cfg(feature = "admission")]
    admission::checks::modes,
    #[cfg(feature = "admission")]
    admission::checks::rays,
    #[cfg(feature = "admission")]
    admission::checks::resources,
    #[cfg(feature = "admission")]
    admission::checks::storage,
    #[cfg(feature = "admission")]
    admission::checks::subgroups,
    #[cfg(feature = "admission")]
    admission::checks::tensors,
    #[cfg(feature = "admission")]
    admission::checks::vendor,
    #[cfg(feature = "admission")]
    admission::checks::workgroups,
    #[cfg(feature = "admission")]
    admission::layout,
    #[cfg(feature = "admission")]
    admission::pipeline,
    #[cfg(feature = "admission")]
    admission::reflect,
    #[cfg(feature = "admission")]
    admission::specialize,
    annotations,
    arithmetic,
    array_casts,
    atomics,
    builtins,
    builtins::interface,
    builtins::opencl,
    capabilities,
    composites,
    constants,
    conversion,
    debug,
    decorations,
    decorations::targets,
    definitions,
    dot_products,
    entry::call_graph,
    entry::companions,
    entry::directions,
    entry::feedback,
    entry::interfaces,
    entry::interpolation,
    entry::locations,
    entry::modes,
    entry::points,
    entry::stages,
    extended,
    extended::amd,
    extended::debug_info,
    extended::descriptions,
    extended::glsl,
    extended::opencl,
    extended::reflection,
    extended::source,
    flow::branches,
    flow::graph,
    flow::ssa,
    flow::structure,
    flow::switches,
    functions,
    gates,
    groups,
    header,
    images,
    images::access,
    images::operands,
    images::processing,
    images::queries,
    images::types,
    kernels,
    layout,
    matching,
    memory::access,
    memory::chains,
    memory::explicit_layout,
    memory::heaps,
    memory::operands,
    memory::resources,
    mesh,
    miscellany,
    operands,
    pointers,
    pointers::flow,
    rays,
    relational,
    scopes,
    semantics,
    signature,
    tensors,
    tensors::addressing,
    tensors::callbacks,
    tensors::graphs,
    tensors::matrices,
    types,
    uses,
    variables,
    vendor,
    views,
];

/// Every topic, in alphabetical order.
pub fn topics() -> &'static [Topic] {
    TOPICS
}

/// Every rule.
pub fn rules() -> impl Iterator<Item = &'static Rule> {
    TOPICS.iter().flat_map(|topic| topic.rules).copied()
}
