//! The conventional names, such as `%v4f32` and `%u32_7`, which need no declaration.

use crate::assembler::Instruction;
use spvgate::grammar::Kind;
use std::collections::HashMap;

/// What a name stands for, and the capability or extension that it needs, if any.
pub type Meaning = (String, &'static str);

/// The case's own definitions, by their names without the `%`.
pub struct Names<'a>(pub HashMap<&'a str, &'a Instruction>);

const NON_SEMANTIC: &str = "SPV_KHR_non_semantic_info";

const FIXED_TYPES: &[(&str, &str, &str)] = &[
    ("void", "OpTypeVoid", ""),
    ("bool", "OpTypeBool", ""),
    ("u8", "OpTypeInt 8 0", "Int8"),
    ("i8", "OpTypeInt 8 1", "Int8"),
    ("u16", "OpTypeInt 16 0", "Int16"),
    ("i16", "OpTypeInt 16 1", "Int16"),
    ("u32", "OpTypeInt 32 0", ""),
    ("i32", "OpTypeInt 32 1", ""),
    ("u64", "OpTypeInt 64 0", "Int64"),
    ("i64", "OpTypeInt 64 1", "Int64"),
    ("f16", "OpTypeFloat 16", "Float16"),
    ("f32", "OpTypeFloat 32", ""),
    ("f64", "OpTypeFloat 64", "Float64"),
    ("bf16", "OpTypeFloat 16 BFloat16KHR", "BFloat16TypeKHR"),
    ("e4m3", "OpTypeFloat 8 Float8E4M3EXT", "Float8EXT"),
    ("e5m2", "OpTypeFloat 8 Float8E5M2EXT", "Float8EXT"),
    ("sampler", "OpTypeSampler", ""),
];

const FIXED_OTHERS: &[(&str, &str, &str)] = &[
    ("true", "OpConstantTrue %bool", ""),
    ("false", "OpConstantFalse %bool", ""),
    ("spec_true", "OpSpecConstantTrue %bool", ""),
    ("spec_false", "OpSpecConstantFalse %bool", ""),
    ("glsl", "OpExtInstImport \"GLSL.std.450\"", ""),
    ("opencl", "OpExtInstImport \"OpenCL.std\"", ""),
    ("cldebug", "OpExtInstImport \"OpenCL.DebugInfo.100\"", ""),
    ("debug", "OpExtInstImport \"NonSemantic.Shader.DebugInfo.100\"", NON_SEMANTIC),
    ("nonsemantic", "OpExtInstImport \"NonSemantic.Unknown\"", NON_SEMANTIC),
];

fn fixed(table: &[(&str, &str, &'static str)], name: &str) -> Option<Meaning> {
    table.iter().find(|row| row.0 == name).map(|row| (row.1.into(), row.2))
}

/// Splits `v4f32` into `4` and `f32`.
fn counted<'a>(name: &'a str, prefix: &str) -> Option<(&'a str, &'a str)> {
    let rest = name.strip_prefix(prefix)?;
    Some(rest.split_at(rest.find(|letter: char| !letter.is_ascii_digit()).filter(|&digits| digits > 0)?))
}

/// Splits `ptr_Input_f32` into `Input` and `f32`.
fn stored<'a>(name: &'a str, prefix: &str) -> Option<(&'a str, &'a str)> {
    name.strip_prefix(prefix)?.split_once('_').filter(|(class, _)| Kind::StorageClass.value_of(class).is_some())
}

impl Names<'_> {
    pub fn meaning(&self, name: &str) -> Option<Meaning> {
        self.ty(name).or_else(|| fixed(FIXED_OTHERS, name)).or_else(|| Some((self.value(name)?, "")))
    }

    fn is_type(&self, name: &str) -> bool {
        self.0.get(name).map_or_else(|| self.ty(name).is_some(), |own| own.opcode.starts_with("OpType"))
    }

    /// Reads `f32_ptr_Input_u32` as ` %f32 %ptr_Input_u32`.
    fn type_list(&self, names: &str) -> Option<String> {
        let split = |(at, _)| {
            let first = Some(&names[..at]).filter(|first| self.is_type(first))?;
            Some(format!(" %{first}{}", self.type_list(&names[at + 1..])?))
        };
        names.match_indices('_').find_map(split).or_else(|| self.is_type(names).then(|| format!(" %{names}")))
    }

    fn ty(&self, name: &str) -> Option<Meaning> {
        let of = |inner: &str, text: String, needs| self.is_type(inner).then_some((text, needs));
        if let Some((count, inner)) = counted(name, "v") {
            of(
                inner,
                format!("OpTypeVector %{inner} {count}"),
                if ["8", "16"].contains(&count) { "Vector16" } else { "" },
            )
        } else if let Some((count, inner)) = counted(name, "m") {
            of(inner, format!("OpTypeMatrix %{inner} {count}"), "")
        } else if let Some((count, inner)) = counted(name, "arr") {
            let inner = inner.strip_prefix('_')?;
            of(inner, format!("OpTypeArray %{inner} %u32_{count}"), "")
        } else if let Some((class, inner)) = stored(name, "ptr_") {
            of(inner, format!("OpTypePointer {class} %{inner}"), "")
        } else {
            match name.split_once('_') {
                Some(("rarr", inner)) => of(inner, format!("OpTypeRuntimeArray %{inner}"), ""),
                Some(("sampled", inner)) => of(inner, format!("OpTypeSampledImage %{inner}"), ""),
                Some(("struct", members)) => Some((format!("OpTypeStruct{}", self.type_list(members)?), "")),
                Some(("fn", types)) => Some((format!("OpTypeFunction{}", self.type_list(types)?), "")),
                Some(("uptr", class)) => Kind::StorageClass
                    .value_of(class)
                    .map(|_| (format!("OpTypeUntypedPointerKHR {class}"), "UntypedPointersKHR")),
                _ => fixed(FIXED_TYPES, name),
            }
        }
    }

    fn value(&self, name: &str) -> Option<String> {
        if let Some(scope) = Kind::Scope.value_of(name) {
            return Some(format!("OpConstant %u32 {scope}"));
        }
        if let Some((class, ty)) = stored(name, "var_") {
            return self.is_type(ty).then(|| format!("OpVariable %ptr_{class}_{ty} {class}"));
        }
        match name.split_once('_')? {
            ("undef", ty) => self.is_type(ty).then(|| format!("OpUndef %{ty}")),
            ("null", ty) => self.is_type(ty).then(|| format!("OpConstantNull %{ty}")),
            ("str", text) => Some(format!("OpString \"{text}\"")),
            ("spec", constant) => Some(self.constant(constant)?.replace("OpConstant", "OpSpecConstant")),
            ("sem", bits) => {
                let mask =
                    bits.split('_').try_fold(0, |mask, bit| Some(mask | Kind::MemorySemantics.value_of(bit)?))?;
                Some(format!("OpConstant %u32 {mask}"))
            }
            _ => self.constant(name),
        }
    }

    /// A number, or a vector, matrix or array that is full of it.
    fn constant(&self, name: &str) -> Option<String> {
        let (ty, literal) = name.rsplit_once('_').filter(|(ty, _)| self.is_type(ty))?;
        if let Some((count, inner)) = ["v", "m", "arr"].iter().find_map(|prefix| counted(ty, prefix)) {
            let inner = inner.trim_start_matches('_');
            let part = if inner == "bool" { format!(" %{literal}") } else { format!(" %{inner}_{literal}") };
            return Some(format!("OpConstantComposite %{ty}{}", part.repeat(count.parse().ok()?)));
        }
        let is_number = literal.trim_start_matches('n').starts_with(|letter: char| letter.is_ascii_digit());
        is_number.then(|| format!("OpConstant %{ty} {}", literal.replace('n', "-").replace('p', ".")))
    }
}
