//! Readable names for ids: the module's own, and spirv-dis's for types, constants and built-ins.

use super::{Instruction, Module};
use spvgate::grammar::{Decoration, Kind, Op};
use std::collections::{HashMap, HashSet};

const LONGEST: usize = 48;
/// Later ids keep their numbers, so that a huge module is not slow to report.
const MOST: usize = 1 << 16;

#[derive(Default)]
pub struct Names {
    by_id: HashMap<u32, String>,
    taken: HashSet<String>,
}

impl Names {
    pub fn new(module: &Module) -> Self {
        let mut names = Self::default();
        for instruction in &module.instructions {
            let name = match instruction.op {
                _ if names.by_id.len() >= MOST => break,
                // glslang follows a function's name with its mangled parameters.
                Op::Name => instruction.label(1).split('(').next().map(String::from),
                Op::Decorate if instruction.word(1) == Decoration::BuiltIn.0 => {
                    Kind::BuiltIn.name_of(instruction.word(2)).map(|name| format!("gl_{name}"))
                }
                _ => names.derived(module, instruction).filter(|name| name.len() <= LONGEST),
            };
            if let Some(name) = name {
                names.give(instruction.result().unwrap_or(instruction.word(0)), &name);
            }
        }
        module.all(Op::EntryPoint).for_each(|entry| names.give(entry.word(1), &entry.label(2)));
        names
    }

    /// The id as assembly writes it, with its `%`.
    pub fn of(&self, id: u32) -> String {
        format!("%{}", self.bare(id))
    }

    fn bare(&self, id: u32) -> String {
        self.by_id.get(&id).cloned().unwrap_or_else(|| id.to_string())
    }

    /// The first name of an id stands. It holds only letters, digits and `_`, and is no other id's name or number.
    fn give(&mut self, id: u32, name: &str) {
        if self.by_id.contains_key(&id) || name.bytes().all(|byte| byte.is_ascii_digit()) {
            return;
        }
        let plain: String =
            name.chars().take(LONGEST).map(|letter| if letter.is_alphanumeric() { letter } else { '_' }).collect();
        let free = [format!("{plain}_{id}"), plain].into_iter().rev().find(|name| self.taken.insert(name.clone()));
        self.by_id.extend(free.map(|name| (id, name)));
    }

    fn derived(&self, module: &Module, instruction: &Instruction) -> Option<String> {
        let word = |index| instruction.word(index);
        let part = |index| self.bare(word(index));
        Some(match instruction.op {
            Op::TypeVoid => "void".into(),
            Op::TypeBool => "bool".into(),
            Op::TypeInt => {
                let sign = if word(2) == 0 { "u" } else { "" };
                match word(1) {
                    8 => format!("{sign}char"),
                    16 => format!("{sign}short"),
                    32 => format!("{sign}int"),
                    64 => format!("{sign}long"),
                    width => format!("{sign}int{width}"),
                }
            }
            Op::TypeFloat => match instruction.operands {
                [_, 16] => "half".into(),
                [_, 32] => "float".into(),
                [_, 64] => "double".into(),
                [_, _, encoding] => Kind::FPEncoding.name_of(*encoding)?.into(),
                _ => return None,
            },
            Op::TypeVector => format!("v{}{}", word(2), part(1)),
            Op::TypeMatrix => format!("mat{}{}", word(2), part(1)),
            Op::TypeArray => format!("_arr_{}_{}", part(1), part(2)),
            Op::TypeRuntimeArray => format!("_runtimearr_{}", part(1)),
            Op::TypeStruct => format!("_struct_{}", word(0)),
            Op::TypePointer => format!("_ptr_{}_{}", Kind::StorageClass.name_of(word(1))?, part(2)),
            Op::TypeUntypedPointerKHR => format!("_ptr_{}", Kind::StorageClass.name_of(word(1))?),
            Op::ConstantTrue => "true".into(),
            Op::ConstantFalse => "false".into(),
            Op::Constant => {
                let number = module.number(word(0), instruction, 2).0;
                format!("{}_{}", part(0), number.trim_start_matches('!').trim_end_matches(".0").replace('-', "n"))
            }
            _ => return None,
        })
    }
}
