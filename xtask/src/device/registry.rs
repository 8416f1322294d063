//! Reads the structs and enums of vk.xml.

use anyhow::{Context, Result};
use roxmltree::Node;
use std::collections::BTreeMap;

/// The bytes of a pointer and the alignment of a 64-bit integer, on each kind of target.
const ABIS: [(usize, usize); 3] = [(8, 8), (4, 8), (4, 4)];

pub struct Registry<'a> {
    pub types: BTreeMap<&'a str, Node<'a, 'a>>,
    /// Each enumerant's enum and value.
    pub enumerants: BTreeMap<&'a str, (&'a str, i64)>,
}

/// A scalar in a struct, or in a struct or an array inside it.
pub struct Field<'a> {
    pub name: &'a str,
    /// Its place in an array or an extent.
    pub element: Option<usize>,
    pub is_wide: bool,
    /// One for each of `ABIS`.
    pub offsets: [usize; 3],
}

fn is_vulkan(node: &Node) -> bool {
    node.is_element() && node.attribute("api").is_none_or(|apis| apis.split(',').any(|api| api == "vulkan"))
}

pub fn children<'a>(node: Node<'a, 'a>, tag: &'a str) -> impl Iterator<Item = Node<'a, 'a>> {
    node.children().filter(move |child| is_vulkan(child) && child.has_tag_name(tag))
}

fn child_text<'a>(node: Node<'a, 'a>, tag: &'a str) -> Option<&'a str> {
    children(node, tag).next()?.text()
}

fn enumerant_value(node: Node) -> Option<i64> {
    let number = |text: &str| text.strip_prefix("0x").map_or(text.parse(), |hex| i64::from_str_radix(hex, 16)).ok();
    let own = |name| node.attribute(name).and_then(number);
    let in_extension = || {
        let extension = own("extnumber").or_else(|| number(node.parent()?.parent()?.attribute("number")?))?;
        Some(1_000_000_000 + (extension - 1) * 1000 + own("offset")?)
    };
    own("value").or(own("bitpos").map(|bit| 1 << bit)).or_else(in_extension)
}

impl<'a> Registry<'a> {
    pub fn new(root: Node<'a, 'a>) -> Self {
        let declared = children(root, "types").flat_map(|types| children(types, "type"));
        let types = declared.filter_map(|ty| Some((ty.attribute("name").or(child_text(ty, "name"))?, ty))).collect();
        let all = || root.descendants().filter(|node| is_vulkan(node) && node.has_tag_name("enum"));
        let valued = |node: Node<'a, 'a>| {
            let owner = node.attribute("extends").or(node.parent()?.attribute("name")).unwrap_or_default();
            Some((node.attribute("name")?, (owner, enumerant_value(node)?)))
        };
        let mut enumerants: BTreeMap<_, _> = all().filter_map(valued).collect();
        for node in all() {
            if let (Some(name), Some(&same)) =
                (node.attribute("name"), node.attribute("alias").and_then(|alias| enumerants.get(alias)))
            {
                enumerants.insert(name, same);
            }
        }
        Self { types, enumerants }
    }

    /// The type that a name stands for, through any alias.
    pub fn resolve(&self, name: &'a str) -> &'a str {
        self.types.get(name).and_then(|ty| ty.attribute("alias")).map_or(name, |alias| self.resolve(alias))
    }

    pub fn structure_type(&self, name: &str) -> Option<i64> {
        let first = children(*self.types.get(name)?, "member").next()?;
        Some(self.enumerants.get(first.attribute("values")?)?.1)
    }

    pub fn fields(&self, name: &'a str) -> Result<Vec<Field<'a>>> {
        let mut fields = Vec::new();
        for (index, abi) in ABIS.into_iter().enumerate() {
            let placed = self.lay_out(name, abi)?.scalars;
            if fields.is_empty() {
                fields.extend(placed.iter().map(|&(name, element, size, _)| Field {
                    name,
                    element,
                    is_wide: size == 8,
                    offsets: [0; 3],
                }));
            }
            fields.iter_mut().zip(placed).for_each(|(field, (.., offset))| field.offsets[index] = offset);
        }
        Ok(fields)
    }

    /// Lays a type out as C does.
    fn lay_out(&self, name: &'a str, (pointer, wide): (usize, usize)) -> Result<Layout<'a>> {
        let scalar = |size, alignment| Ok(Layout { size, alignment, scalars: Vec::new() });
        let name = self.resolve(name);
        let ty = *self.types.get(name).with_context(|| format!("vk.xml does not declare {name}"))?;
        match (name, ty.attribute("category"), child_text(ty, "type")) {
            ("char" | "uint8_t", ..) => return scalar(1, 1),
            ("uint16_t", ..) => return scalar(2, 2),
            ("uint64_t" | "int64_t" | "double", ..) => return scalar(8, wide),
            ("size_t", ..) => return scalar(pointer, pointer),
            (_, Some("basetype" | "bitmask"), Some(base)) => return self.lay_out(base, (pointer, wide)),
            (_, Some("struct"), _) => {}
            _ => return scalar(4, 4),
        }
        let mut whole = Layout { size: 0, alignment: 1, scalars: Vec::new() };
        for member in children(ty, "member") {
            let punctuation: String = member.children().filter(Node::is_text).filter_map(|text| text.text()).collect();
            let ty = child_text(member, "type").context("a member has no type")?;
            let part =
                if punctuation.contains('*') { scalar(pointer, pointer)? } else { self.lay_out(ty, (pointer, wide))? };
            let named_length = child_text(member, "enum").and_then(|name| self.enumerants.get(name));
            let length = named_length.map(|(_, length)| *length as usize);
            let length = length.or(punctuation.trim_matches([' ', '[', ']']).parse().ok());
            let (start, name) = (whole.size.next_multiple_of(part.alignment), child_text(member, "name").unwrap_or(""));
            for (index, &(inner, element, size, offset)) in part.scalars.iter().enumerate() {
                let (name, element) = if ty.starts_with("VkExtent") { (name, Some(index)) } else { (inner, element) };
                whole.scalars.push((name, element, size, start + offset));
            }
            if part.scalars.is_empty() {
                let elements = 0..length.unwrap_or(1);
                whole
                    .scalars
                    .extend(elements.map(|index| (name, length.map(|_| index), part.size, start + part.size * index)));
            }
            (whole.size, whole.alignment) =
                (start + part.size * length.unwrap_or(1), whole.alignment.max(part.alignment));
        }
        whole.size = whole.size.next_multiple_of(whole.alignment);
        Ok(whole)
    }
}

struct Layout<'a> {
    size: usize,
    alignment: usize,
    /// The name, element, size and offset of each scalar.
    scalars: Vec<(&'a str, Option<usize>, usize, usize)>,
}
