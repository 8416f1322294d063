//! Reads a device from the JSON of Vulkan Profiles, which is also what `vulkaninfo --json` writes.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use alloc::{format, vec};
use core::fmt;
use serde_json::{Map, Value};
use spvgate::admission::{Device, Extension, Feature, Limit, Structure, Target, enumerant};

/// What is wrong with a profile. It names the place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProfileError(String);

impl fmt::Display for ProfileError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl core::error::Error for ProfileError {}

type Read<T = ()> = Result<T, ProfileError>;
type Object = Map<String, Value>;

fn expected<T>(place: &str, what: &str, found: Option<&Value>) -> Read<T> {
    let text = found.map_or("missing".into(), Value::to_string);
    let shown: String = text.chars().take(40).collect();
    Err(ProfileError(format!("{} must be {what}, but is {shown}", place.escape_debug())))
}

fn object<'j>(place: &str, value: Option<&'j Value>) -> Read<&'j Object> {
    value.and_then(Value::as_object).map_or_else(|| expected(place, "an object", value), Ok)
}

/// What a profile guarantees. A limit that it does not name is the least that Vulkan requires.
#[derive(Default)]
struct Guarantees {
    features: BTreeSet<Feature>,
    /// The features that it says are false.
    denied: BTreeSet<Feature>,
    extensions: BTreeSet<Extension>,
    limits: BTreeMap<Limit, i64>,
}

fn is_mask(limit: Limit) -> bool {
    limit.name().contains("Supported")
}

/// The limit that holds if both values do, or else if only one of them is known to.
fn combined(limit: Limit, one: i64, other: i64, both_hold: bool) -> i64 {
    let freedom = |independence: &i64| [2, 0, 1].iter().position(|each| each == independence);
    let [weaker, stronger] = match limit.name() {
        _ if is_mask(limit) => [one & other, one | other],
        name if name.ends_with("Independence") => {
            [core::cmp::min_by_key(one, other, freedom), core::cmp::max_by_key(one, other, freedom)]
        }
        name if name.starts_with("min")
            || ["Granularity", "ReservedSharedMemory", "DescriptorSize", "Alignment"]
                .iter()
                .any(|end| name.ends_with(end)) =>
        {
            [one.max(other), one.min(other)]
        }
        _ => [one.min(other), one.max(other)],
    };
    if both_hold { stronger } else { weaker }
}

impl Guarantees {
    fn add_limit(&mut self, limit: Limit, value: i64) {
        self.limits.entry(limit).and_modify(|known| *known = combined(limit, *known, value, true)).or_insert(value);
    }

    fn add(&mut self, more: Self) {
        self.features.extend(more.features);
        self.denied.extend(more.denied);
        self.extensions.extend(more.extensions);
        more.limits.into_iter().for_each(|(limit, value)| self.add_limit(limit, value));
    }

    /// What holds whichever of two alternatives a device has.
    fn either(self, other: Self) -> Self {
        let common = |(limit, value)| Some((limit, combined(limit, value, *other.limits.get(&limit)?, false)));
        Self {
            features: &self.features & &other.features,
            denied: &self.denied | &other.denied,
            extensions: &self.extensions & &other.extensions,
            limits: self.limits.into_iter().filter_map(common).collect(),
        }
    }

    /// One entry of the file's `capabilities`.
    fn of_block(root: &Object, name: &Value) -> Read<Self> {
        let Some(name) = name.as_str() else {
            return expected("an entry of a profile's capabilities", "a name", Some(name));
        };
        let place = format!("capabilities.{name}");
        let (block, mut found) =
            (object(&place, object("capabilities", root.get("capabilities"))?.get(name))?, Self::default());
        for (key, value) in
            block.iter().filter(|(key, _)| ["extensions", "features", "properties"].contains(&key.as_str()))
        {
            let place = format!("{place}.{key}");
            for (name, members) in object(&place, Some(value))? {
                if key == "extensions" {
                    found.extensions.extend(Extension::named(name));
                } else if let Some(structure) = Structure::named(name) {
                    found.read(&format!("{place}.{name}"), structure, members)?;
                }
            }
        }
        Ok(found)
    }

    fn read(&mut self, place: &str, structure: Structure, members: &Value) -> Read {
        let members = object(place, Some(members))?;
        for inner in ["features", "properties", "limits"] {
            members.get(inner).map_or(Ok(()), |nested| self.read(&format!("{place}.{inner}"), structure, nested))?;
        }
        for (member, whole) in structure.members().filter_map(|member| Some((member, members.get(member.name)?))) {
            let place = format!("{place}.{}", member.name);
            let Some(value) = member.element.map_or(Some(whole), |index| element(whole, index.into())) else {
                return expected(&place, "an array of three numbers, or an extent", Some(whole));
            };
            match member.target {
                Target::Feature(feature) => match value.as_bool().map(u64::from).or(value.as_u64()) {
                    Some(0) => self.denied.extend([feature]),
                    Some(1) => self.features.extend([feature]),
                    _ => return expected(&place, "true or false", Some(value)),
                },
                Target::Limit(limit) | Target::WideLimit(limit) => self.add_limit(limit, number(&place, limit, value)?),
            }
        }
        Ok(())
    }
}

/// Of an array or a `VkExtent2D`.
fn element(whole: &Value, index: usize) -> Option<&Value> {
    whole.get(index).or_else(|| whole.get(["width", "height"].get(index)?))
}

fn number(place: &str, limit: Limit, value: &Value) -> Read<i64> {
    let is_named = is_mask(limit) || limit.name().ends_with("Independence");
    let (range, what) = match limit.name().contains("Offset") {
        _ if is_named => (0..=u32::MAX.into(), "the names of Vulkan's values"),
        true => (i32::MIN.into()..=i32::MAX.into(), "a 32-bit integer"),
        false => (0..=u32::MAX.into(), "a whole number from 0 to 4294967295"),
    };
    // A bit that is newer than the tables enables nothing that they know.
    let bit =
        |name: &Value| name.as_str().filter(|name| name.starts_with("VK_")).map(|name| enumerant(name).unwrap_or(0));
    let found = match value {
        Value::Number(number) => number.as_f64().filter(|&real| real as i64 as f64 == real).map(|real| real as i64),
        Value::String(name) if is_named => enumerant(name).map(i64::from),
        Value::Array(names) if is_named => names.iter().try_fold(0, |mask, name| Some(mask | i64::from(bit(name)?))),
        _ => None,
    };
    found.filter(|found| range.contains(found)).map_or_else(|| expected(place, what, Some(value)), Ok)
}

fn list<'j>(place: &str, value: Option<&'j Value>) -> Read<&'j [Value]> {
    value.and_then(Value::as_array).map_or_else(|| expected(place, "an array", value), |items| Ok(items.as_slice()))
}

fn api_version(place: &str, value: Option<&Value>) -> Read<u32> {
    let mut parts = value.and_then(Value::as_str).unwrap_or_default().split('.').map(str::parse::<u32>);
    match (parts.next(), parts.next()) {
        (Some(Ok(1)), Some(Ok(minor))) => Ok(minor),
        _ => expected(place, "a version such as \"1.3.0\"", value),
    }
}

/// The device that a profile describes, with all that it lists enabled, and all that its version requires.
/// `name` is needed if the file has several.
///
/// Where a profile offers alternatives, only what all of them have counts. What does not bear on shaders is not read.
pub fn device_from_profile(json: &str, name: Option<&str>) -> Result<Device, ProfileError> {
    let json = json.trim_start_matches('\u{feff}');
    if json.trim().is_empty() {
        return Err(ProfileError("it is empty; `vulkaninfo --json` prints nothing, so give it `--output FILE`".into()));
    }
    let root: Value = serde_json::from_str(json).map_err(|error| ProfileError(format!("it is not JSON: {error}")))?;
    let root = object("the file", Some(&root))?;
    if !root.contains_key("profiles") {
        return Err(ProfileError(
            "it has no \"profiles\", so it is neither a Vulkan profile nor from `vulkaninfo --json`".into(),
        ));
    }
    let profiles = object("profiles", root.get("profiles"))?;
    let all: Vec<&str> = profiles.keys().map(String::as_str).collect();
    let chosen = match (name, all.as_slice()) {
        (Some(name), _) if profiles.contains_key(name) => name,
        (None, &[only]) => only,
        (Some(name), _) => return Err(ProfileError(format!("it has no profile {name:?}, only {all:?}"))),
        (None, _) => return Err(ProfileError(format!("it has {} profiles, so one must be named: {all:?}", all.len()))),
    };

    let (mut found, mut waiting, mut seen, mut minor) =
        (Guarantees::default(), vec![chosen], BTreeSet::from([chosen]), 0);
    let mut blocks_read = BTreeSet::new();
    while let Some(name) = waiting.pop() {
        let place = format!("profiles.{name}");
        let profile = object(&place, profiles.get(name))?;
        minor = minor.max(api_version(&format!("{place}.api-version"), profile.get("api-version"))?);
        let blocks = list(&format!("{place}.capabilities"), profile.get("capabilities"))?;
        for block in blocks.iter().filter(|block| blocks_read.insert(block.to_string())) {
            let alternatives = block.as_array().map_or(core::slice::from_ref(block), Vec::as_slice);
            let read: Read<Vec<_>> = alternatives.iter().map(|name| Guarantees::of_block(root, name)).collect();
            found.add(read?.into_iter().reduce(Guarantees::either).unwrap_or_default());
        }
        let place = format!("{place}.profiles");
        for required in profile.get("profiles").map_or(Ok(&[][..]), |names| list(&place, Some(names)))? {
            let Some(required) = required.as_str().filter(|&required| profiles.contains_key(required)) else {
                return expected(&format!("each of {place}"), "a profile in this file", Some(required));
            };
            waiting.extend(seen.insert(required).then_some(required));
        }
    }

    let mut device = Device::vulkan(1, minor);
    let required = Feature::required_in(minor).filter(|feature| !found.denied.contains(feature));
    required.chain(found.features).for_each(|feature| device.set(feature, true));
    found.extensions.into_iter().for_each(|extension| device.set_extension(extension, true));
    found.limits.into_iter().for_each(|(limit, value)| device.set_limit(limit, value as u32));
    Ok(device)
}
