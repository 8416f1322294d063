//! `--device`, `--spec`, `--entry` and `--pipeline`, as a request for the core.

use crate::arguments::Arguments;
use spvgate::admission::{Constant, Device, MapEntry, Request, Scalar, Specialization};
use spvgate_alloc::Validator;
use std::path::Path;

/// A `--spec` argument. Its value has no type until the module is known.
#[derive(Clone)]
pub struct Setting {
    pub id: u32,
    value: String,
}

pub fn setting(argument: &str) -> Result<Setting, &'static str> {
    let (id, value) = argument.split_once('=').ok_or("expected ID=VALUE, such as 0=64")?;
    Ok(Setting { id: id.trim().parse().or(Err("the id must be the number of a SpecId"))?, value: value.trim().into() })
}

pub fn read_device(path: &Path, profile: Option<&str>) -> Result<Device, String> {
    let bytes =
        crate::input::read(path).map_err(|error| format!("cannot read the device {}: {error}", path.display()))?;
    spvgate_alloc::device_from_profile(&encoding_rs::UTF_8.decode(&bytes).0, profile)
        .map_err(|error| format!("bad device {}: {error}", path.display()))
}

/// A type's name in Rust's style: `u32`.
pub fn type_name(scalar: Scalar, width: u32) -> String {
    match scalar {
        Scalar::Bool => "bool".into(),
        Scalar::Int => format!("i{width}"),
        Scalar::Uint => format!("u{width}"),
        Scalar::Float => format!("f{width}"),
        Scalar::EncodedFloat => format!("encoded_f{width}"),
        Scalar::Other => "composite".into(),
    }
}

fn integer(text: &str) -> Option<i128> {
    match text.strip_prefix("0x").or(text.strip_prefix("0X")) {
        Some(digits) => u64::from_str_radix(digits, 16).ok().map(i128::from),
        None => text.parse().ok(),
    }
}

/// The value's bits, or what was expected.
fn bits(text: &str, constant: &Constant) -> Result<u64, String> {
    let width = constant.width.clamp(1, 64);
    let (least, most) = match constant.scalar {
        Scalar::Other => return Err("an array, which --spec cannot set".into()),
        Scalar::Bool => {
            let place = ["false", "true", "0", "1"].iter().position(|word| word.eq_ignore_ascii_case(text));
            return place.map(|place| place as u64 % 2).ok_or("true or false".into());
        }
        Scalar::Float => {
            let found = match width {
                16 => text.parse::<half::f16>().ok().filter(|real| real.is_finite()).map(|real| real.to_bits().into()),
                32 => text.parse::<f32>().ok().filter(|real| real.is_finite()).map(|real| real.to_bits().into()),
                _ => text.parse::<f64>().ok().filter(|real| real.is_finite()).map(f64::to_bits),
            };
            return found.ok_or(format!("a finite {width}-bit float"));
        }
        Scalar::Int => (-1 << (width - 1), (1 << (width - 1)) - 1),
        Scalar::Uint | Scalar::EncodedFloat => (0, (1 << width) - 1),
    };
    let what = if constant.scalar == Scalar::EncodedFloat { "a float's bits, as an integer" } else { "an integer" };
    let found = integer(text).filter(|value| (least..=most).contains(value));
    found.map(|value| value as u64).ok_or(format!("{what} from {least} to {most}"))
}

/// The settings that one module has constants for, in its own types.
#[derive(Default)]
pub struct Values {
    entries: Vec<MapEntry>,
    data: Vec<u8>,
    /// The module's constant ids, unless it is invalid.
    known: Option<Vec<u32>>,
}

impl Values {
    pub fn for_module(validator: &mut Validator, module: &[u8], arguments: &Arguments) -> Result<Self, String> {
        let mut values = Self::default();
        if arguments.spec.is_empty() {
            return Ok(values);
        }
        let open = values.request(arguments);
        let Some(constants) = validator.admit_with(module, &open, |found| found.constants.to_vec()).1 else {
            return Ok(values);
        };
        for Setting { id, value } in &arguments.spec {
            let Some(constant) = constants.iter().find(|constant| constant.constant_id == *id) else { continue };
            let bits =
                bits(value, constant).map_err(|what| format!("--spec {id}={value}: constant {id} takes {what}"))?;
            let size = (constant.size() as usize).min(8);
            values.entries.push(MapEntry { id: *id, offset: values.data.len() as u32, size });
            values.data.extend(&bits.to_ne_bytes()[if cfg!(target_endian = "big") { 8 - size..8 } else { 0..size }]);
        }
        values.known = Some(constants.iter().map(|constant| constant.constant_id).collect());
        Ok(values)
    }

    pub fn request<'r>(&'r self, arguments: &'r Arguments) -> Request<'r> {
        let mut request = Request::new(arguments.options);
        request.device = arguments.device.as_ref();
        request.specialization = Specialization { entries: &self.entries, data: &self.data };
        // A module whose constants could not be read is refused for that reason, not for its defaults.
        request.defer_specialization = !arguments.spec.is_empty() && self.known.is_none();
        request.entry_point = arguments.entry.as_ref().map(String::as_bytes);
        request
    }
}

/// Complains of a setting that none of these modules has a constant for.
pub fn all_are_known<'v>(modules: impl IntoIterator<Item = &'v Values>, arguments: &Arguments) -> Result<(), String> {
    let known: Option<Vec<&Vec<u32>>> = modules.into_iter().map(|values| values.known.as_ref()).collect();
    let Some(known) = known else { return Ok(()) };
    let known: std::collections::BTreeSet<u32> = known.into_iter().flatten().copied().collect();
    let Some(Setting { id, value }) = arguments.spec.iter().find(|setting| !known.contains(&setting.id)) else {
        return Ok(());
    };
    let listed: Vec<String> = known.iter().take(20).map(u32::to_string).collect();
    let others = match listed.len() {
        0 => "there are none".into(),
        count => format!("the ids are {}{}", listed.join(", "), if count < known.len() { " and more" } else { "" }),
    };
    Err(format!("--spec {id}={value}: no specialization constant has id {id}; {others}"))
}
