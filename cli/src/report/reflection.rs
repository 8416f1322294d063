//! The JSON of `--reflect`.

use crate::request::type_name;
use serde::Serialize;
use serde_json::{Value, json};
use spvgate::admission::{Binding, Constant, Scalar, Varying};
use spvgate::grammar::Kind;
use spvgate_alloc::{EntryPoint, Reflection};

#[derive(Serialize)]
pub struct Module<'r> {
    capabilities: Vec<Option<&'static str>>,
    extensions: &'r [String],
    entry_points: Vec<Entry<'r>>,
}

#[derive(Serialize)]
struct Entry<'r> {
    name: &'r str,
    stage: Option<&'static str>,
    workgroup_size: Option<[u32; 3]>,
    shared_bytes: u32,
    bindings: Vec<Descriptor<'r>>,
    push_constants: Option<Value>,
    inputs: Vec<Port<'r>>,
    outputs: Vec<Port<'r>>,
    specialization_constants: Vec<Setting<'r>>,
}

#[derive(Serialize)]
struct Descriptor<'r> {
    set: u32,
    binding: u32,
    r#type: &'static str,
    count: Option<u32>,
    writable: bool,
    name: Option<&'r str>,
}

#[derive(Serialize)]
struct Port<'r> {
    #[serde(flatten)]
    place: Place,
    r#type: String,
    name: Option<&'r str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    member: Option<u32>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    patch: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    per_primitive: bool,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Place {
    BuiltIn { built_in: Option<&'static str> },
    Located { location: Option<u32>, component: u32, locations: u32, index: u32 },
}

#[derive(Serialize)]
struct Setting<'r> {
    id: u32,
    r#type: String,
    default: Value,
    value: Value,
    name: Option<&'r str>,
}

fn descriptor<'r>(module: &'r Reflection, found: &Binding) -> Descriptor<'r> {
    let &Binding { id, set, binding, count, is_writable: writable, .. } = found;
    Descriptor { set, binding, r#type: found.descriptor_type.name(), count, writable, name: module.name_of(id) }
}

fn port<'r>(module: &'r Reflection, varying: &Varying) -> Port<'r> {
    let &Varying { location, component, locations, index, member, rows, columns, .. } = varying;
    let scalar = type_name(varying.scalar, varying.width);
    let element = match (columns, rows) {
        (1, 1) => scalar,
        (1, _) => format!("vec{rows}<{scalar}>"),
        _ => format!("mat{columns}x{rows}<{scalar}>"),
    };
    Port {
        place: match varying.built_in {
            Some(built_in) => Place::BuiltIn { built_in: Kind::BuiltIn.name_of(built_in.0) },
            None => Place::Located { location, component, locations, index },
        },
        r#type: match varying.elements {
            None => element,
            Some(0) => format!("array<{element}>"),
            Some(count) => format!("array<{element}, {count}>"),
        },
        name: module.name_of(varying.id),
        member,
        patch: varying.is_patch,
        per_primitive: varying.is_per_primitive,
    }
}

fn setting<'r>(module: &'r Reflection, constant: &Constant) -> Setting<'r> {
    let spare = 64 - constant.width.clamp(1, 64);
    let typed = |bits: u64| match (constant.scalar, constant.width) {
        (Scalar::Other, _) => Value::Null,
        (Scalar::Bool, _) => json!(bits != 0),
        (Scalar::Int, _) => json!((bits << spare) as i64 >> spare),
        (Scalar::Float, 16) => json!(half::f16::from_bits(bits as u16).to_f64()),
        // By way of its shortest digits, so that 0.1 stays 0.1.
        (Scalar::Float, 32) => json!(f32::from_bits(bits as u32).to_string().parse::<f64>().ok()),
        (Scalar::Float, _) => json!(f64::from_bits(bits)),
        (Scalar::Uint | Scalar::EncodedFloat, _) => json!(bits),
    };
    Setting {
        id: constant.constant_id,
        r#type: type_name(constant.scalar, constant.width),
        default: typed(constant.default),
        value: typed(constant.value),
        name: module.name_of(constant.id),
    }
}

pub fn module<'r>(module: &'r Reflection) -> Module<'r> {
    let entry = |entry: &'r EntryPoint| {
        let EntryPoint { name, model, bindings, inputs, outputs, .. } = entry;
        Entry {
            name,
            stage: Kind::ExecutionModel.name_of(model.0),
            workgroup_size: entry.workgroup_size,
            shared_bytes: entry.shared_bytes,
            bindings: bindings.iter().map(|binding| descriptor(module, binding)).collect(),
            push_constants: entry.push_constants.map(|(offset, size)| json!({ "offset": offset, "size": size })),
            inputs: inputs.iter().map(|input| port(module, input)).collect(),
            outputs: outputs.iter().map(|output| port(module, output)).collect(),
            specialization_constants: module.constants.iter().map(|constant| setting(module, constant)).collect(),
        }
    };
    Module {
        capabilities: module.capabilities.iter().map(|&value| Kind::Capability.name_of(value)).collect(),
        extensions: &module.extensions,
        entry_points: module.entry_points.iter().map(entry).collect(),
    }
}

/// The same JSON with only printable ASCII in its strings, so that no name in a module can steer a terminal.
pub fn ascii(json: &str) -> String {
    let escaped = |unit: u16| if unit < 0x7f { char::from(unit as u8).into() } else { format!("\\u{unit:04x}") };
    if json.bytes().all(|byte| byte < 0x7f) { json.into() } else { json.encode_utf16().map(escaped).collect() }
}
