//! A view of a refused module, for diagnostics. It trusts no word: what cannot be decoded is shown raw.

mod disassemble;
mod names;
mod source;

use crate::input::MAGIC;
pub use disassemble::Token;
pub use names::Names;
pub use source::SourceLine;
use spvgate::grammar::{ExtSet, Kind, Op};
use std::collections::{HashMap, HashSet};

const HEADER_WORDS: usize = 5;

#[derive(Clone, Copy)]
pub struct Instruction<'a> {
    pub offset: usize,
    pub op: Op,
    /// The words after the first, as far as the module has them.
    pub operands: &'a [u32],
    /// Whether its word count is zero, or runs past the module's end.
    pub is_cut: bool,
}

pub struct Module<'a> {
    pub instructions: Vec<Instruction<'a>>,
    /// Each id's first definition, as an index of `instructions`.
    definitions: HashMap<u32, usize>,
}

/// The whole words of a module, in the host's order. There are none without a magic number.
pub fn words(bytes: &[u8]) -> Vec<u32> {
    let chunks = bytes.as_chunks().0;
    let orders = [u32::from_le_bytes, u32::from_be_bytes];
    let order = orders.into_iter().find(|order| chunks.first().is_some_and(|&first| order(first) == MAGIC));
    order.map_or_default(|order| chunks.iter().copied().map(order).collect())
}

/// The instructions, up to the first that is cut.
pub fn instructions(words: &[u32]) -> impl Iterator<Item = Instruction<'_>> {
    let at = |offset: usize| {
        let (&first, rest) = words.get(offset..)?.split_first()?;
        let operands = ((first >> 16) as usize).checked_sub(1).and_then(|count| rest.get(..count));
        Some(Instruction {
            offset,
            op: Op(first as u16),
            operands: operands.unwrap_or(rest),
            is_cut: operands.is_none(),
        })
    };
    std::iter::successors(at(HEADER_WORDS), move |last| at(last.offset + 1 + last.operands.len()))
}

impl Instruction<'_> {
    /// The operand word in this place, or zero, which is no id.
    pub fn word(&self, index: usize) -> u32 {
        self.operands.get(index).copied().unwrap_or_default()
    }

    fn word_of_kind(&self, kind: Kind) -> Option<u32> {
        let place =
            Kind::Op.entry(self.op.into())?.operands().iter().take(2).position(|operand| operand.kind == kind)?;
        self.operands.get(place).copied()
    }

    pub fn result(&self) -> Option<u32> {
        self.word_of_kind(Kind::IdResult)
    }

    pub fn result_type(&self) -> Option<u32> {
        self.word_of_kind(Kind::IdResultType)
    }

    /// The bytes of the string that starts at this operand word.
    fn bytes(&self, index: usize) -> impl Iterator<Item = u8> {
        self.operands.iter().skip(index).flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0)
    }

    /// The string that starts at this operand word, cut to a length that can be shown. It is not escaped.
    pub fn label(&self, index: usize) -> String {
        String::from_utf8_lossy_owned(self.bytes(index).take(256).collect())
    }
}

impl<'a> Module<'a> {
    pub fn new(words: &'a [u32]) -> Self {
        let instructions: Vec<_> = instructions(words).collect();
        let definitions =
            instructions.iter().enumerate().rev().filter_map(|(index, each)| Some((each.result()?, index)));
        Self { definitions: definitions.collect(), instructions }
    }

    /// The index of the instruction that holds this word.
    pub fn index_at(&self, offset: usize) -> Option<usize> {
        self.instructions.partition_point(|instruction| instruction.offset <= offset).checked_sub(1)
    }

    pub fn index_of(&self, id: u32) -> Option<usize> {
        self.definitions.get(&id).copied()
    }

    pub fn definition(&self, id: u32) -> Option<&Instruction<'a>> {
        Some(&self.instructions[self.index_of(id)?])
    }

    pub fn type_of(&self, id: u32) -> Option<u32> {
        self.definition(id)?.result_type()
    }

    fn all(&self, op: Op) -> impl Iterator<Item = &Instruction<'a>> {
        self.instructions.iter().filter(move |instruction| instruction.op == op)
    }

    /// The instructions of the set that this id imports.
    fn extended_set(&self, id: u32) -> Option<Kind> {
        let import = self.definition(id).filter(|import| import.op == Op::ExtInstImport)?;
        ExtSet::named(import.label(1).as_bytes())?.instructions()
    }

    /// The function that an instruction is part of.
    pub fn function_at(&self, index: usize) -> Option<u32> {
        let earlier = self.instructions[..=index].iter().rev().enumerate();
        let mut bounds =
            earlier.filter(|&(back, each)| each.op == Op::Function || (each.op == Op::FunctionEnd && back > 0));
        bounds.next()?.1.result()
    }

    /// The entry points whose call trees hold a function.
    pub fn entry_points_reaching(&self, function: u32) -> Vec<&Instruction<'a>> {
        let mut callers: HashMap<u32, Vec<u32>> = HashMap::new();
        let mut current = 0;
        for instruction in &self.instructions {
            match instruction.op {
                Op::Function => current = instruction.word(1),
                Op::FunctionCall => callers.entry(instruction.word(2)).or_default().push(current),
                _ => {}
            }
        }
        let (mut reaching, mut pending) = (HashSet::new(), vec![function]);
        while let Some(next) = pending.pop() {
            reaching.insert(next);
            pending.extend(callers.remove(&next).unwrap_or_default());
        }
        self.all(Op::EntryPoint).filter(|entry| reaching.contains(&entry.word(1))).collect()
    }
}
