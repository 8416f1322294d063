//! OpenCL.DebugInfo.100 and NonSemantic.Shader.DebugInfo, which number their instructions alike.

use super::descriptions::{self, Description, Expect, Expect::*, Row, constant, debug_kind};
use super::source;
use crate::rules::prelude::{Check, Context, Id, Kind, Op, Place, ShaderDebug as Debug};

rules! {
    DebugLineRangeInOrder: "a range of source must start at line 1 or later, and cannot end before it starts";
    DebugDefinitionInItsFunction: "DebugFunctionDefinition must be in the first block of the function that it names, {id}";
}

const fn is(kind: Debug) -> Expect {
    Is(kind.0 as u8)
}

const fn either(a: Debug, b: Debug) -> Expect {
    Either(a.0 as u8, b.0 as u8)
}

const BASIC: Expect = is(Debug::DebugTypeBasic);
const VARIABLE: Expect = is(Debug::DebugLocalVariable);
const EXPRESSION: Expect = is(Debug::DebugExpression);
const PROTOTYPE: Expect = is(Debug::DebugTypeFunction);
const DECLARATION: Expect = is(Debug::DebugFunctionDeclaration);
const INLINED: Expect = is(Debug::DebugInlinedAt);
/// A line or a column, which the `Position` before it checks.
const AT: Expect = Any;

#[inline(always)]
fn row(kind: Debug, is_shader: bool) -> Option<&'static Row> {
    macro_rules! rows {
        ($($name:ident $(if $guard:expr)? => [$($fixed:expr),*] $(.$more:ident($operands:expr))?,)*) => {
            match kind {
                $(Debug::$name $(if $guard)? => Some(const { &Row::of(const { &[$($fixed),*] })$(.$more(const { $operands }))? }),)*
                _ => None,
            }
        };
    }
    rows! {
        DebugScope => [Scope].optional(INLINED),
        DebugValue => [VARIABLE, Any, EXPRESSION].repeating(&[Index]),
        DebugDeclare => [VARIABLE, Storage, EXPRESSION].repeating(&[Integer]),
        DebugExpression => [].repeating(&[is(Debug::DebugOperation)]),
        DebugOperation => [].repeating(&[Number]),
        DebugInlinedAt => [Number, Scope].optional(INLINED),

        DebugSource => [String].optional(String),
        DebugSourceContinued => [String],
        DebugCompilationUnit => [Number, Number, is(Debug::DebugSource), Number],
        DebugBuildIdentifier => [String, Number],
        DebugStoragePath => [String],
        DebugEntryPoint => [is(Debug::DebugFunction), is(Debug::DebugCompilationUnit), String, String],

        DebugTypeBasic => [String, Constant, Number, Number].optional(Number),
        DebugTypePointer => [Type, Number, Number],
        DebugTypeQualifier => [Type, Number],
        DebugTypeArray => [Type].repeating(&[Length]),
        DebugTypeVector => [BASIC, Components],
        DebugTypeMatrix => [is(Debug::DebugTypeVector), Components],
        DebugTypeVectorIdEXT => [BASIC, SpecNumber],
        DebugTypeCooperativeMatrixKHR => [BASIC, SpecNumber, SpecNumber, SpecNumber, SpecNumber],
        DebugTypedef => [String, BASIC, Position, AT, AT, Scope],
        DebugTypeFunction => [Number, Returned].repeating(&[Generic]),
        DebugTypeEnum => [String, Type, Position, AT, AT, Scope, Size, Number].repeating(&[Constant, String]),
        DebugTypeComposite => [String, Any, Position, AT, AT, Scope, String, ConstantOrNone, Number].repeating(&[Member]),
        DebugTypeMember if is_shader => [String, Generic, Position, AT, AT, Constant, Constant, Number].optional(Constant),
        DebugTypeMember =>
            [String, Generic, Position, AT, AT, is(Debug::DebugTypeComposite), Constant, Constant, Number].optional(Constant),
        DebugTypeInheritance if is_shader => [ClassOrStruct, Constant, Constant, Number],
        DebugTypeInheritance => [ClassOrStruct, ClassOrStruct, Constant, Constant],
        DebugTypeTemplate => [either(Debug::DebugTypeComposite, Debug::DebugFunction)]
            .repeating(&[either(Debug::DebugTypeTemplateParameter, Debug::DebugTypeTemplateTemplateParameter)]),
        DebugTypeTemplateParameter => [String, Type, ConstantOrNone, Position],

        DebugGlobalVariable => [String, Type, Position, AT, AT, Scope, String, Global, Any].optional(is(Debug::DebugTypeMember)),
        DebugLocalVariable => [String, Generic, Position, AT, AT, Scope, Number].optional(Number),
        DebugLexicalBlock => [Position, AT, AT, Scope].optional(String),
        DebugFunctionDeclaration => [String, PROTOTYPE, Position, AT, AT, Scope, String, Number],
        DebugFunction if is_shader => [String, PROTOTYPE, Position, AT, AT, Scope, String, Number, Number].optional(DECLARATION),
        DebugFunction => [String, PROTOTYPE, Position, AT, AT, Scope, String, Number, Number, FunctionOrNone].optional(DECLARATION),
        DebugFunctionDefinition => [is(Debug::DebugFunction)],
    }
}

#[inline(always)]
pub(super) fn instruction(description: &Description, kind: Debug) -> Check {
    let Description { cx, ref inst, set, .. } = *description;
    if kind == Debug::DebugLine {
        return line(cx, inst.args());
    }
    macro_rules! with_copies {
        ($($name:ident)*) => {
            match kind {
                $(Debug::$name if cfg!(feature = "fast") && set == Kind::ShaderDebug => {
                    let Some(row) = row(Debug::$name, true) else { return Ok(()) };
                    return description.check_known(row);
                })*
                _ => {}
            }
        };
    }
    // The commonest of those that have nothing but a row.
    with_copies!(
        DebugScope DebugDeclare DebugLocalVariable DebugGlobalVariable DebugFunction DebugTypeBasic DebugTypePointer
        DebugTypeVector DebugTypeComposite DebugTypeMember
    );
    let Some(row) = row(kind, set == Kind::ShaderDebug) else { return Ok(()) };
    description.check(row)?;
    match kind {
        Debug::DebugSource => source::begin(cx, inst),
        Debug::DebugSourceContinued => source::extend(cx, inst),
        Debug::DebugTypeVectorIdEXT | Debug::DebugTypeCooperativeMatrixKHR => description.needs_version(101),
        _ => Ok(()),
    }
}

/// The part of DebugFunctionDefinition that cannot wait for forward references.
pub(super) fn definition(cx: &Context, function: Id) -> Check {
    descriptions::defined_by(cx, function, Op::Function)?;
    let is_inside = cx.body.function.get().is_some_and(|own| own.id == function);
    require!(
        cx,
        is_inside && cx.body.block.get() == 0 && cx.is_in(Place::BLOCK | Place::AFTER_MERGE),
        DebugDefinitionInItsFunction,
        function
    );
    Ok(())
}

#[inline(always)]
fn line(cx: &Context, [file, first, last, left, right]: [Id; 5]) -> Check {
    let is_source = debug_kind(cx, file) == Some(Debug::DebugSource);
    require!(cx, is_source, descriptions::DescribedOperandInstruction, file, Kind::ShaderDebug.0, Debug::DebugSource);
    let (start, end) = ((constant(cx, first)?, constant(cx, left)?), (constant(cx, last)?, constant(cx, right)?));
    require!(cx, start.0 != 0 && start <= end, DebugLineRangeInOrder);
    if start.0 != end.0 {
        source::contains(cx, file, start.0, start.1)?;
    }
    source::contains(cx, file, end.0, end.1)
}
