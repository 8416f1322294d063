//! An instruction, as rules see it.

use super::{Context, Type};
use crate::decode::{self, Id, Plan, Traits};
use crate::grammar::Op;

#[derive(Clone, Copy)]
pub(crate) struct Inst<'a> {
    pub op: Op,
    /// Words from the start of the module.
    pub offset: u32,
    /// Zero if it has none.
    pub result: Id,
    /// The result's type. For a type declaration, the type itself.
    pub ty: &'a Type<'a>,
    /// The words after the result type and the result.
    pub operands: &'a [u32],
}

impl<'a> Inst<'a> {
    /// The first operand words, to be named by a pattern: `let [pointer, object] = inst.args();`.
    /// One that is left out reads as zero.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn args<const N: usize>(&self) -> [u32; N] {
        decode::first(self.operands)
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn arg(&self, index: usize) -> Option<u32> {
        self.operands.get(index).copied()
    }

    /// The operand words from `index` on.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn from(&self, index: usize) -> &'a [u32] {
        decode::from(self.operands, index)
    }

    /// The same instruction with its first `count` operand words dropped.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn skip(&self, count: usize) -> Self {
        Self { operands: self.from(count), ..*self }
    }
}

impl<'a> Context<'a> {
    /// All words of the instruction at an offset that the pass has been through.
    #[inline]
    pub fn words_at(&self, offset: u32) -> &'a [u32] {
        let words = |&head: &u32| self.words().get(offset as usize..offset as usize + (head >> 16) as usize);
        self.words().get(offset as usize).and_then(words).unwrap_or_default()
    }

    /// The offset of each instruction from `start` on. The caller stops where the pass has got to.
    pub fn offsets(&self, start: u32) -> impl Iterator<Item = u32> {
        let next = |&offset: &u32| Some(offset + self.words_at(offset).len() as u32);
        core::iter::successors(Some(start), next).take_while(|&offset| !self.words_at(offset).is_empty())
    }

    /// Rereads the instruction at an offset that the pass has been through. Offset zero gives an OpNop.
    pub fn inst_at(&self, offset: u32) -> Inst<'a> {
        let mut inst = Inst { op: Op::Nop, offset, result: 0, ty: &Type::NONE, operands: &[] };
        let Some((&head, words)) = self.words_at(offset).split_first().filter(|_| offset != 0) else { return inst };
        (inst.op, inst.operands) = (Op(head as u16), words);
        let traits = Plan::of(inst.op).traits;
        match *words {
            [ty, result, ref operands @ ..] if traits.has(Traits::HAS_TYPE) => {
                Inst { result, ty: self.ty(ty), operands, ..inst }
            }
            [result, ref operands @ ..] if traits.has(Traits::HAS_RESULT) => {
                Inst { result, ty: self.ty(result), operands, ..inst }
            }
            _ => inst,
        }
    }

    /// Rereads the instructions at [`Self::offsets`].
    pub fn instructions(&self, start: u32) -> impl Iterator<Item = Inst<'a>> {
        self.offsets(start).map(|offset| self.inst_at(offset))
    }

    /// The instruction that defines an id, or an OpNop.
    pub fn definition(&self, id: Id) -> Inst<'a> {
        let def = self.def(id);
        self.inst_at(if def.op == Op::Nop { 0 } else { def.offset })
    }

    /// Rereads an instruction, and reports broken rules at it from now on.
    pub fn visit(&self, offset: u32) -> Inst<'a> {
        self.at.set(offset);
        self.inst_at(offset)
    }
}
