//! What an operand of a debug or reflection instruction may be, and the one function that checks rows of those.

use super::{set_of, source};
use crate::decode::from;
use crate::rules::prelude::*;
use ShaderDebug as Debug;

rules! {
    DescriptionIsVoid: "result type {id} must be void, as for every debug and reflection instruction";
    DescribedOperandOpcode: "{id} must be an {Op}";
    DescribedOperandIsNumber: "{id} must be a 32-bit unsigned integer OpConstant";
    DescribedOperandInstruction: "{id} must be a {operand} instruction, or another that may stand in its place";
    DebugOperandIsType: "{id} must be a debug instruction that describes a type";
    DebugOperandIsScope: "{id} must be a lexical scope: a compilation unit, a function, a lexical block or a composite type";
    DebugComponentCount: "a vector or a matrix must have from 1 to 4 components, not {n}";
    DebugCountIsInteger: "{id} is a size, a length or an index, so it must be an integer of a kind that can give one here";
    DebugInheritsFromClass: "{id} must describe a class or a structure";
    InstructionFitsSetVersion: "this instruction or operand needs version {n} of its set, and the import is of version {n}";
}

/// The newest version of NonSemantic.Shader.DebugInfo that the rows describe.
pub(super) const SHADER_DEBUG_VERSION: u32 = 101;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Expect {
    Any,
    String,
    /// An OpConstant of any type.
    Constant,
    /// A literal in OpenCL.DebugInfo.100, and elsewhere a 32-bit unsigned OpConstant.
    Number,
    /// A number, or a specialization constant for one.
    SpecNumber,
    /// A number from 1 to 4.
    Components,
    /// A debug instruction with this number, or with either of two.
    Is(u8),
    Either(u8, u8),
    /// An instruction with this number, from the same import.
    Sibling(u8),
    /// A DebugSource, which a line and a column in it follow.
    Position,
    Scope,
    Type,
    /// A type, or a template parameter that stands for one.
    Generic,
    /// The same, or OpTypeVoid.
    Returned,
    Member,
    ClassOrStruct,
    ConstantOrNone,
    FunctionOrNone,
    /// A variable or a parameter.
    Storage,
    /// A variable, a constant or nothing.
    Global,
    /// An integer OpConstant other than zero.
    Size,
    Length,
    /// An integer value.
    Integer,
    /// An integer OpConstant, or a debug variable of integer type.
    Index,
}

/// An instruction's operands. Those that the module leaves out pass, as decoding has counted the required ones.
#[derive(Clone, Copy)]
pub(super) struct Row {
    fixed: &'static [Expect],
    last: Expect,
    repeated: &'static [Expect],
}

impl Row {
    pub const fn of(fixed: &'static [Expect]) -> Self {
        Self { fixed, last: Expect::Any, repeated: &[] }
    }

    /// With a last operand that only means this where none follows, or in a newer version of the set.
    pub const fn optional(self, last: Expect) -> Self {
        Self { last, ..self }
    }

    pub const fn repeating(self, repeated: &'static [Expect]) -> Self {
        Self { repeated, ..self }
    }
}

/// An instruction of a set that describes the module.
pub(super) struct Description<'r, 'a> {
    pub cx: &'r Context<'a>,
    /// With the operands that follow the instruction's number.
    pub inst: Inst<'a>,
    pub import: Id,
    pub set: Kind,
    pub version: u32,
}

/// The number of the instruction that defines an id, if it is from one of the two checked debug sets.
#[cfg_attr(feature = "fast", inline(always))]
pub(super) fn debug_kind(cx: &Context, id: Id) -> Option<Debug> {
    let (import, number) = extended(cx, id)?;
    matches!(set_of(cx, import), Some(ExtSet::SHADER_DEBUG | ExtSet::OPENCL_DEBUG)).then_some(Debug(number))
}

/// The import and the number of the extended instruction that defines an id.
#[cfg_attr(feature = "fast", inline(always))]
pub(super) fn extended(cx: &Context, id: Id) -> Option<(Id, u32)> {
    let def = cx.def(id);
    let &[_, _, _, import, number] = cx.words().get(def.offset as usize..)?.first_chunk()?;
    among!(def.op, ExtInst | ExtInstWithForwardRefsKHR).then_some((import, number))
}

/// The value of a 32-bit unsigned OpConstant.
#[cfg_attr(feature = "fast", inline(always))]
pub(super) fn constant(cx: &Context, id: Id) -> Check<u32> {
    let def = cx.def(id);
    match cx.words().get(def.offset as usize + 3) {
        Some(&value) if def.op == Op::Constant && cx.arena.get(def.ty).is(Class::UINT32) => Ok(value),
        _ => fail!(cx, DescribedOperandIsNumber, id),
    }
}

#[cfg_attr(feature = "fast", inline(always))]
pub(super) fn defined_by(cx: &Context, id: Id, op: Op) -> Check {
    require!(cx, cx.op_of(id) == op, DescribedOperandOpcode, id, op);
    Ok(())
}

impl Description<'_, '_> {
    pub fn needs_version(&self, version: u32) -> Check {
        require!(self.cx, self.version >= version, InstructionFitsSetVersion, version, self.version);
        Ok(())
    }

    /// [`Self::check`], for a row that is known at compile time. No jump then depends on what is expected.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn check_known(&self, row: &Row) -> Check {
        let operands = self.inst.operands;
        if seldom!(operands.len() < row.fixed.len()) {
            return self.check(row);
        }
        macro_rules! spell {
            ($($index:literal)*) => {{
                $(if let (Some(&expect), &[id, ref after @ ..]) = (row.fixed.get($index), from(operands, $index)) {
                    self.operand(expect, id, after)?;
                })*
                row.fixed.len().min([$($index),*].len())
            }};
        }
        let done = spell!(0 1 2 3 4 5 6 7 8);
        if operands.len() == done { Ok(()) } else { self.check_from(row, done) }
    }

    #[inline(always)]
    pub fn check(&self, row: &Row) -> Check {
        self.check_from(row, 0)
    }

    #[inline(never)]
    fn check_from(&self, row: &Row, start: usize) -> Check {
        let (mut expected, mut rest) = (row.fixed.get(start..).unwrap_or_default(), from(self.inst.operands, start));
        let mut last = row.repeated.is_empty().then_some(core::slice::from_ref(&row.last));
        while let &[id, ref after @ ..] = rest {
            let Some((&expect, later)) = expected.split_first() else {
                expected = match last.take() {
                    Some(last) if after.is_empty() || self.version > SHADER_DEBUG_VERSION => last,
                    _ if !row.repeated.is_empty() && rest.len() >= row.repeated.len() => row.repeated,
                    _ => break,
                };
                continue;
            };
            self.operand(expect, id, after)?;
            (expected, rest) = (later, after);
        }
        Ok(())
    }

    #[cfg_attr(feature = "fast", inline(always))]
    fn number(&self, word: u32) -> Check<u32> {
        if self.set == Kind::OpenClDebug { Ok(word) } else { constant(self.cx, word) }
    }

    /// A number among the operands of another debug instruction, whichever set that is from.
    fn number_of(&self, id: Id, index: usize) -> Option<u32> {
        let other = self.cx.definition(id);
        let word = other.arg(2 + index)?;
        if set_of(self.cx, other.arg(0)?) == Some(ExtSet::OPENCL_DEBUG) { Some(word) } else { self.cx.integer32(word) }
    }

    #[cfg_attr(feature = "fast", inline(always))]
    fn one_of(&self, id: Id, kinds: &[Debug]) -> Check {
        let fits = debug_kind(self.cx, id).is_some_and(|kind| kinds.contains(&kind));
        require!(
            self.cx,
            fits,
            DescribedOperandInstruction,
            id,
            Kind::ShaderDebug.0,
            kinds.first().map_or(0, |kind| kind.0)
        );
        Ok(())
    }

    // A debug build would fold nothing away from each of its copies.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn operand(&self, expect: Expect, id: Id, after: &[u32]) -> Check {
        let cx = self.cx;
        let is_none = || debug_kind(cx, id) == Some(Debug::DebugInfoNone);
        match expect {
            Expect::Any => {}
            Expect::ConstantOrNone | Expect::FunctionOrNone | Expect::Global if is_none() => {}
            Expect::String => defined_by(cx, id, Op::String)?,
            Expect::Constant | Expect::ConstantOrNone => defined_by(cx, id, Op::Constant)?,
            Expect::FunctionOrNone => defined_by(cx, id, Op::Function)?,
            Expect::SpecNumber if cx.is_spec_constant(id) && cx.type_of(id).is(Class::UINT32) => {}
            Expect::Number | Expect::SpecNumber => self.number(id).map(drop)?,
            Expect::Components => {
                let count = self.number(id)?;
                require!(cx, matches!(count, 1..=4), DebugComponentCount, count);
            }
            Expect::Is(kind) => self.one_of(id, &[Debug(kind.into())])?,
            Expect::Either(a, b) => self.one_of(id, &[Debug(a.into()), Debug(b.into())])?,
            Expect::Member => {
                self.one_of(id, &[Debug::DebugTypeMember, Debug::DebugFunction, Debug::DebugTypeInheritance])?
            }
            Expect::Sibling(number) => {
                let fits = extended(cx, id) == Some((self.import, number.into()));
                require!(cx, fits, DescribedOperandInstruction, id, self.set.0, number);
            }
            Expect::Position => {
                let [line, column] = crate::decode::first(after);
                self.one_of(id, &[Debug::DebugSource])?;
                source::contains(cx, id, self.number(line)?, self.number(column)?)?;
            }
            Expect::Scope => {
                let scopes = [
                    Debug::DebugCompilationUnit,
                    Debug::DebugFunction,
                    Debug::DebugLexicalBlock,
                    Debug::DebugTypeComposite,
                ];
                require!(cx, debug_kind(cx, id).is_some_and(|kind| scopes.contains(&kind)), DebugOperandIsScope, id);
            }
            Expect::Returned if cx.op_of(id) == Op::TypeVoid => {}
            Expect::Type | Expect::Generic | Expect::Returned => {
                require!(cx, self.is_type(id, expect != Expect::Type), DebugOperandIsType, id);
            }
            Expect::ClassOrStruct => {
                self.one_of(id, &[Debug::DebugTypeComposite])?;
                let tag = self.number_of(id, 1).map(ShaderDebugCompositeType);
                let fits = matches!(tag, Some(ShaderDebugCompositeType::Class | ShaderDebugCompositeType::Structure));
                require!(cx, fits, DebugInheritsFromClass, id);
            }
            Expect::Storage if cx.op_of(id) == Op::FunctionParameter => {}
            // The constants of the core specification.
            Expect::Global if (Op::ConstantTrue.0..=Op::SpecConstantOp.0).contains(&cx.op_of(id).0) => {}
            Expect::Storage | Expect::Global => defined_by(cx, id, Op::Variable)?,
            Expect::Size | Expect::Length | Expect::Integer | Expect::Index => {
                require!(cx, self.is_count(id, expect), DebugCountIsInteger, id);
            }
        }
        Ok(())
    }

    #[cfg_attr(feature = "fast", inline(always))]
    fn is_type(&self, id: Id, may_be_parameter: bool) -> bool {
        debug_kind(self.cx, id).is_some_and(|kind| match kind {
            Debug::DebugInfoNone => true,
            Debug::DebugTypeTemplateParameter | Debug::DebugTypeTemplateTemplateParameter => may_be_parameter,
            Debug::DebugTypeMatrix => self.set == Kind::ShaderDebug,
            Debug::DebugTypeVectorIdEXT | Debug::DebugTypeCooperativeMatrixKHR => self.version >= 101,
            _ => (Debug::DebugTypeBasic.0..=Debug::DebugTypeTemplate.0).contains(&kind.0),
        })
    }

    /// The size and the encoding of a debug variable of basic type.
    fn basic_variable(&self, id: Id) -> Option<(Option<u64>, ShaderDebugBaseTypeAttributeEncoding)> {
        let cx = self.cx;
        let is_variable = matches!(debug_kind(cx, id)?, Debug::DebugLocalVariable | Debug::DebugGlobalVariable);
        let ty =
            cx.definition(id).arg(3).filter(|&ty| is_variable && debug_kind(cx, ty) == Some(Debug::DebugTypeBasic))?;
        Some((cx.integer(cx.definition(ty).arg(3)?), ShaderDebugBaseTypeAttributeEncoding(self.number_of(ty, 2)?)))
    }

    #[inline(never)]
    fn is_count(&self, id: Id, expect: Expect) -> bool {
        use ShaderDebugBaseTypeAttributeEncoding as Encoding;
        let (cx, ty) = (self.cx, self.cx.type_of(id));
        let is_literal = cx.op_of(id) == Op::Constant;
        let is_positive = is_literal && cx.integer(id) != Some(0);
        match expect {
            Expect::Length if !ty.is(Class::INT) => {
                matches!(self.basic_variable(id), Some((Some(32 | 64), Encoding::Unsigned)))
            }
            Expect::Index if !ty.is(Class::INT) => {
                matches!(self.basic_variable(id), Some((_, Encoding::Signed | Encoding::Unsigned)))
            }
            // Shaders describe a runtime array with a length of zero.
            Expect::Length => {
                matches!(ty.width, 32 | 64)
                    && (is_positive || self.set == Kind::ShaderDebug && (is_literal || cx.is_spec_constant(id)))
            }
            Expect::Index => is_literal,
            Expect::Size => ty.is(Class::INT) && is_positive,
            _ => ty.is(Class::INT),
        }
    }
}
