//! An assembler for tests, driven by the core's grammar tables. It reads what spirv-as reads, and numbers ids alike.

mod number;
pub mod text;

use anyhow::{Context, Result, bail, ensure};
use number::Number;
pub use number::word;
use spvgate::grammar::{Category, ExtSet, Kind, Operand, Quantity};
use std::collections::HashMap;
pub use text::Instruction;

const MAGIC: u32 = 0x0723_0203;

/// An assembled module.
#[derive(Clone, Debug, Default)]
pub struct Module {
    pub words: Vec<u32>,
    /// The name of each id, from 1 up.
    pub names: Vec<String>,
    /// Where each instruction starts.
    pub starts: Vec<usize>,
    /// Where each id operand stands.
    pub id_offsets: Vec<usize>,
}

#[derive(Default)]
struct Assembler<'a> {
    module: Module,
    ids: HashMap<&'a str, u32>,
    definitions: HashMap<&'a str, &'a Instruction>,
}

/// Assembles plain text as SPIR-V 1.`minor`.
pub fn assemble_text(source: &str, minor: u8) -> Result<Module> {
    assemble(&text::lines(source).flat_map(|(_, line)| text::instructions(line)).collect::<Vec<_>>(), minor)
}

/// Assembles instructions as SPIR-V 1.`minor`.
pub fn assemble(instructions: &[Instruction], minor: u8) -> Result<Module> {
    let mut assembler = Assembler::default();
    assembler.module.words = vec![MAGIC, u32::from_be_bytes([0, 1, minor, 0]), 0, 0, 0];
    assembler.definitions =
        instructions.iter().rev().filter_map(|each| Some((each.result.as_deref()?, each))).collect();
    for instruction in instructions {
        assembler.instruction(instruction).with_context(|| format!("in `{instruction}`"))?;
    }
    assembler.module.words[3] = assembler.module.names.len() as u32 + 1;
    Ok(assembler.module)
}

fn one(kind: Kind) -> Operand {
    Operand { kind, quantity: Quantity::One }
}

fn parameters(kind: Kind, value: u32) -> Vec<Operand> {
    let of = |value| kind.entry(value).map_or(&[][..], |entry| entry.operands());
    match kind.category() {
        Category::BitEnum => {
            (0..32).map(|bit| value & 1 << bit).filter(|&bit| bit != 0).flat_map(of).copied().collect()
        }
        _ => of(value).to_vec(),
    }
}

impl<'a> Assembler<'a> {
    fn instruction(&mut self, instruction: &'a Instruction) -> Result<()> {
        let start = self.module.words.len();
        self.module.starts.push(start);
        if let Some(first) = instruction.opcode.strip_prefix('!') {
            ensure!(instruction.result.is_none(), "after a raw first word, write the result among the operands");
            self.module.words.push(word(first)?);
            return instruction.operands.iter().try_for_each(|token| self.untyped(token));
        }
        let opcode = text::opcode(&instruction.opcode).context("unknown opcode")?;
        self.module.words.push(opcode);
        // The operands still to come, last first.
        let mut expected: Vec<Operand> = parameters(Kind::Op, opcode).into_iter().rev().collect();
        let has_result = expected.contains(&one(Kind::IdResult));
        ensure!(
            has_result == instruction.result.is_some(),
            "it {} result",
            if has_result { "needs a" } else { "has no" }
        );
        let is_raw = instruction.operands.iter().any(|token| token.starts_with('!'));
        let mut tokens = instruction.operands.iter();
        while let Some(operand) = expected.pop() {
            if let (Kind::IdResult, Some(result)) = (operand.kind, &instruction.result) {
                self.id(result)?;
            } else if let Some(token) = tokens.next() {
                if operand.quantity == Quantity::Any {
                    expected.push(operand);
                }
                expected.extend(self.operand(instruction, operand.kind, token)?.into_iter().rev());
            } else {
                ensure!(is_raw || operand.quantity != Quantity::One, "{} is missing", operand.kind.name());
            }
        }
        for token in tokens {
            ensure!(is_raw, "`{token}` is one operand too many");
            self.untyped(token)?;
        }
        self.module.words[start] |= u32::from(u16::try_from(self.module.words.len() - start)?) << 16;
        Ok(())
    }

    /// Encodes one token, and gives the operands that it calls for.
    fn operand(&mut self, instruction: &Instruction, kind: Kind, token: &'a str) -> Result<Vec<Operand>> {
        let raw = token.strip_prefix('!').map(word).transpose()?;
        let mut pair = |first, second| self.operand(instruction, first, token).map(|_| vec![one(second)]);
        match kind {
            Kind::PairIdRefIdRef => return pair(Kind::IdRef, Kind::IdRef),
            Kind::PairIdRefLiteralInteger => return pair(Kind::IdRef, Kind::LiteralInteger),
            Kind::PairLiteralIntegerIdRef => return pair(Kind::LiteralContextDependentNumber, Kind::IdRef),
            Kind::LiteralExtInstInteger => return self.extended(instruction.operand(1), token),
            Kind::LiteralSpecConstantOpInteger => {
                let opcode = raw.or_else(|| text::opcode(&format!("Op{token}"))).context("unknown operation")?;
                self.module.words.push(opcode);
                return Ok(parameters(Kind::Op, opcode).into_iter().skip(2).collect());
            }
            _ if matches!(kind.category(), Category::ValueEnum | Category::BitEnum) => {
                let named = |name| kind.value_of(name).with_context(|| format!("`{name}` is no {}", kind.name()));
                let value = raw
                    .map_or_else(|| token.split('|').try_fold(0, |mask, name| named(name).map(|bit| mask | bit)), Ok)?;
                self.module.words.push(value);
                return Ok(parameters(kind, value));
            }
            _ if raw.is_some() => self.module.words.extend(raw),
            Kind::LiteralString => self.string(token)?,
            Kind::LiteralInteger => self.module.words.push(word(token)?),
            Kind::LiteralFloat => self.module.words.extend(Number::F32.words(token)?),
            Kind::LiteralContextDependentNumber => {
                let number =
                    self.number_type(instruction).context("the literal has no numeric type: write it as `!N`")?;
                self.module.words.extend(number.words(token)?);
            }
            _ => self.id(token)?,
        }
        Ok(vec![])
    }

    /// An extended instruction's number. Where its grammar is unknown, `OpExtInst`'s own list of ids applies.
    fn extended(&mut self, set: &str, token: &str) -> Result<Vec<Operand>> {
        let import = self.definitions.get(set).and_then(|import| text::unquoted(import.operand(0)));
        let set = import.and_then(|name| ExtSet::named(name.as_bytes())?.instructions());
        let Some((set, number)) = set.and_then(|set| Some((set, set.value_of(token)?))) else {
            self.module.words.push(word(token.trim_start_matches('!')).context("unknown extended instruction")?);
            return Ok(vec![]);
        };
        self.module.words.push(number);
        Ok(parameters(set, number))
    }

    /// The type of a constant, or of a switch's selector.
    fn number_type(&self, instruction: &Instruction) -> Option<Number> {
        let mut ty = self.definitions.get(instruction.operand(0))?;
        if instruction.opcode == "OpSwitch" {
            ty = self.definitions.get(ty.operand(0))?;
        }
        let width = word(ty.operand(0)).ok()?;
        match ty.opcode.as_str() {
            "OpTypeInt" => Some(Number::Int { width, signed: ty.operand(1) != "0" }),
            "OpTypeFloat" => Number::float(width, ty.operand(1)),
            _ => None,
        }
    }

    /// A token that the grammar has no place for.
    fn untyped(&mut self, token: &'a str) -> Result<()> {
        match token.as_bytes() {
            [b'%', ..] => self.id(token),
            [b'"', ..] => self.string(token),
            _ => word(token.trim_start_matches('!')).map(|word| self.module.words.push(word)),
        }
    }

    fn id(&mut self, name: &'a str) -> Result<()> {
        ensure!(name.starts_with('%'), "`{name}` is no id");
        let names = &mut self.module.names;
        let id = *self.ids.entry(name).or_insert_with(|| {
            names.push(name.into());
            names.len() as u32
        });
        self.module.id_offsets.push(self.module.words.len());
        self.module.words.push(id);
        Ok(())
    }

    fn string(&mut self, token: &str) -> Result<()> {
        let Some(mut bytes) = text::unquoted(token).map(String::into_bytes) else { bail!("`{token}` is no string") };
        bytes.resize(bytes.len() / 4 * 4 + 4, 0);
        self.module.words.extend(bytes.as_chunks().0.iter().map(|&chunk| u32::from_le_bytes(chunk)));
        Ok(())
    }
}
