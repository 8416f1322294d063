//! Turns vk.xml into the tables that describe a device.

mod registry;
mod wanted;

use anyhow::{Context, Result, ensure};
use indexmap::{IndexMap, IndexSet};
use registry::{Registry, children};
use roxmltree::{Document, Node};
use spvgate::grammar::Kind;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

struct Tables<'a> {
    registry: Registry<'a>,
    features: IndexSet<&'a str>,
    extensions: IndexSet<&'a str>,
    limits: IndexMap<&'a str, &'a str>,
    /// The features that vk.xml tells from others of the same name, by struct and member.
    aliases: BTreeMap<(&'a str, &'a str), &'a str>,
}

fn attribute<'a>(node: Node<'a, 'a>, name: &str) -> Result<&'a str> {
    node.attribute(name).with_context(|| format!("a <{}> has no {name}", node.tag_name().name()))
}

fn names(table: &str, all: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let (mut starts, mut text, mut end) = (vec![0], String::new(), 0);
    for name in all {
        end += name.as_ref().len();
        starts.push(end);
        text += &format!("\\\n{}", name.as_ref());
    }
    format!("\npub(super) static {table}: Names = Names {{ starts: &{starts:?}, text: \"{text}\" }};\n")
}

fn array(table: &str, ty: &str, rows: &[String]) -> String {
    format!("\npub(super) const {table}: [{ty}; {}] = [\n    {}\n];\n", rows.len(), rows.join("\n    "))
}

fn constants<'n>(ty: &str, all: impl Iterator<Item = &'n &'n str>) -> String {
    let rows: Vec<String> =
        all.enumerate().map(|(index, name)| format!("    {} = {index},\n", name.trim_start_matches("VK_"))).collect();
    let (table, count) = (ty.to_uppercase(), rows.len());
    format!("\npub(super) const {table}_COUNT: usize = {count};\nconstants!({ty} {{\n{}}});\n", rows.concat())
}

impl<'a> Tables<'a> {
    fn need(&mut self, enable: Node<'a, 'a>) -> Result<String> {
        if let Some(version) = enable.attribute("version") {
            return Ok(format!("Need::Version({})", &version[version.len() - 1..]));
        }
        if let Some(extension) = enable.attribute("extension") {
            self.extensions.insert(extension);
            return Ok(format!("Need::Extension(Extension::{})", extension.trim_start_matches("VK_")));
        }
        if let Some(bit) = enable
            .attribute("value")
            .and_then(|value| self.registry.enumerants.get(value).filter(|_| value != "VK_TRUE"))
        {
            ensure!(
                attribute(enable, "member")? == "subgroupSupportedOperations",
                "a new kind of property enables a capability"
            );
            return Ok(format!("Need::SubgroupOperation({})", bit.1));
        }
        let member = attribute(enable, "feature").or(attribute(enable, "member"))?;
        let name = enable.attribute("alias").unwrap_or(member);
        if name != member {
            self.aliases.insert((self.registry.resolve(attribute(enable, "struct")?), member), name);
        }
        self.features.insert(name);
        Ok(format!("Need::Feature(Feature::{name})"))
    }

    fn requirements(&mut self, root: Node<'a, 'a>) -> Result<String> {
        let listed = |list, tag| children(root, list).flat_map(move |list| children(list, tag));
        let mut capabilities = BTreeSet::new();
        for capability in listed("spirvcapabilities", "spirvcapability") {
            let name = attribute(capability, "name")?;
            // The validator refuses a capability that its grammar lacks.
            let Some(value) = Kind::Capability.value_of(name) else { continue };
            for enable in children(capability, "enable") {
                capabilities.insert((value, self.need(enable)?));
            }
        }
        let mut extensions: Vec<_> = listed("spirvextensions", "spirvextension").collect();
        extensions.sort_by_key(|extension| extension.attribute("name"));
        let mut extension_rows = Vec::new();
        for (index, &extension) in extensions.iter().enumerate() {
            for enable in children(extension, "enable") {
                extension_rows.push(format!("({index}, {}), // {}", self.need(enable)?, attribute(extension, "name")?));
            }
        }
        let row = |(value, need): &(u32, String)| {
            format!("({value}, {need}), // {}", Kind::Capability.name_of(*value).unwrap_or_default())
        };
        Ok(array("CAPABILITY_NEEDS", "(u16, Need)", &capabilities.iter().map(row).collect::<Vec<_>>())
            + &array("SPIRV_EXTENSION_NEEDS", "(u16, Need)", &extension_rows)
            + &names("SPIRV_EXTENSION_NAMES", extensions.iter().filter_map(|extension| extension.attribute("name"))))
    }

    /// The features that every device of a version supports.
    fn required_features(&self, root: Node<'a, 'a>) -> String {
        let mut rows = BTreeSet::new();
        for version in children(root, "feature") {
            let Some(minor) = version.attribute("number").and_then(|number| number.strip_prefix("1.")) else {
                continue;
            };
            let always = children(version, "require").filter(|require| !require.has_attribute("depends"));
            let names =
                always.flat_map(|require| children(require, "feature")).filter_map(|each| each.attribute("name"));
            rows.extend(
                names.filter(|name| self.features.contains(name)).map(|name| format!("({minor}, Feature::{name}),")),
            );
        }
        array("REQUIRED_FEATURES", "(u8, Feature)", &Vec::from_iter(rows))
    }

    fn structures(&self) -> Result<String> {
        let (mut rows, mut spelt, mut members, mut member_names) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let mut found = BTreeSet::new();
        for (&name, ty) in &self.registry.types {
            let roots = ["VkPhysicalDeviceFeatures2", "VkPhysicalDeviceProperties2"];
            let extends = ty.attribute("structextends").unwrap_or_default();
            let Some(structure_type) = self.registry.structure_type(name) else { continue };
            if !roots.iter().any(|root| *root == name || extends.split(',').any(|each| each == *root)) {
                continue;
            }
            let start = members.len();
            for field in self.registry.fields(name)? {
                let alias = self.aliases.get(&(name, field.name)).map(|alias| alias.to_string());
                let axis = field.element.map_or("", |element| ["X", "Y", "Z"].get(element).unwrap_or(&"?"));
                let ours = alias.or(wanted::renamed(name, field.name)).unwrap_or(field.name.into()) + axis;
                let target = match (self.features.contains(&*ours), self.limits.contains_key(&*ours)) {
                    (true, _) => format!("Target::Feature(Feature::{ours})"),
                    (_, true) if field.is_wide => format!("Target::WideLimit(Limit::{ours})"),
                    (_, true) => format!("Target::Limit(Limit::{ours})"),
                    _ => continue,
                };
                members.push(format!("({:?}, {:?}, {target}),", field.offsets, field.element));
                member_names.push(field.name);
                found.insert(ours);
            }
            let aliases = self.registry.types.keys().copied().filter(|other| self.registry.resolve(other) == name);
            let original = roots.contains(&name).then(|| name.trim_end_matches('2'));
            for alias in aliases.chain(original).filter(|_| members.len() > start) {
                rows.push(format!("({structure_type}, {start}, {}), // {alias}", members.len()));
                spelt.push(alias);
            }
        }
        for name in self.features.iter().chain(self.limits.keys()) {
            ensure!(found.contains(*name), "no struct of vk.xml has {name}");
        }
        Ok(array("STRUCTURES", "(u32, u16, u16)", &rows)
            + &names("STRUCTURE_NAMES", spelt)
            + &array("MEMBERS", "([u16; 3], Option<u8>, Target)", &members)
            + &names("MEMBER_NAMES", member_names))
    }

    fn vocabulary(&self) -> String {
        let least = |(name, values): (&&str, &&str)| {
            let (first, later) = values.split_once('/').unwrap_or((values, values));
            format!("[{first}, {later}], // {name}")
        };
        let enumerants = || self.registry.enumerants.iter().filter(|(_, (owner, _))| wanted::ENUMS.contains(owner));
        let values: Vec<String> = enumerants().map(|(name, (_, value))| format!("{value:#x}, // {name}")).collect();
        constants("Feature", self.features.iter())
            + &names("FEATURE_NAMES", &self.features)
            + &constants("Extension", self.extensions.iter())
            + &names("EXTENSION_NAMES", &self.extensions)
            + &constants("Limit", self.limits.keys())
            + &names("LIMIT_NAMES", self.limits.keys())
            + &array("REQUIRED_LIMITS", "[i32; 2]", &self.limits.iter().map(least).collect::<Vec<_>>())
            + &array("ENUMERANTS", "u32", &values)
            + &names("ENUMERANT_NAMES", enumerants().map(|(name, _)| name))
    }
}

pub fn generate(xml: &Path) -> Result<()> {
    let text = std::fs::read_to_string(xml).with_context(|| format!("cannot read {}", xml.display()))?;
    let document = Document::parse(&text)?;
    let mut tables = Tables {
        registry: Registry::new(document.root_element()),
        features: wanted::FEATURES.split_whitespace().collect(),
        extensions: wanted::EXTENSIONS.split_whitespace().collect(),
        limits: wanted::LIMITS.split_whitespace().filter_map(|limit| limit.split_once('=')).collect(),
        aliases: BTreeMap::new(),
    };
    let requirements = tables.requirements(document.root_element())?;
    tables.features.sort();
    tables.extensions.sort();
    let version = tables.registry.types.get("VK_HEADER_VERSION").and_then(|define| define.last_child()?.text());
    let source = format!(
        "// Generated by `cargo xtask device` from vk.xml, header version {}. Do not edit.\n\n\
         use super::{{Extension, Feature, Limit, Need, Target}};\nuse crate::grammar::Names;\n{}{requirements}{}{}",
        version.context("vk.xml has no VK_HEADER_VERSION")?.trim(),
        tables.vocabulary(),
        tables.required_features(document.root_element()),
        tables.structures()?,
    );
    Ok(std::fs::write(crate::root().join("core/src/admission/generated.rs"), source)?)
}
