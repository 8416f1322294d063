//! Turns one instruction into the tokens of its assembly.

use super::{Instruction, Module};
use spvgate::grammar::{Category, Kind, Op, Operand, Quantity};

const LONGEST_STRING: usize = 60;

#[derive(Clone, PartialEq)]
pub enum Token {
    Result(u32),
    Id(u32),
    /// The name of an opcode or an enumerant.
    Name(String),
    /// A number, an escaped string, or a raw word.
    Literal(String),
}

fn one(kind: Kind) -> Operand {
    Operand { kind, quantity: Quantity::One }
}

fn parameters(kind: Kind, value: u32) -> &'static [Operand] {
    kind.entry(value).map_or(&[], |entry| entry.operands())
}

fn raw(word: u32) -> Token {
    Token::Literal(format!("!{word}"))
}

fn named(kind: Kind, value: u32) -> Token {
    kind.name_of(value).map_or(raw(value), |name| Token::Name(name.into()))
}

fn mask(kind: Kind, word: u32) -> (Token, Vec<Operand>) {
    let bits = (0..32).map(|bit| word & 1 << bit).filter(|&bit| bit != 0);
    let names: Option<Vec<&str>> = bits.clone().map(|bit| kind.name_of(bit)).collect();
    let token = names.filter(|names| !names.is_empty()).map_or(named(kind, word), |names| Token::Name(names.join("|")));
    (token, bits.flat_map(|bit| parameters(kind, bit)).copied().collect())
}

impl Module<'_> {
    /// The opcode, then the operands in the order of their words.
    pub fn tokens(&self, instruction: &Instruction) -> Vec<Token> {
        let mut tokens = vec![named(Kind::Op, instruction.op.into())];
        // The operands still to come, last first.
        let mut expected: Vec<Operand> = parameters(Kind::Op, instruction.op.into()).iter().rev().copied().collect();
        let mut at = 0;
        while let Some(&word) = instruction.operands.get(at).filter(|_| at < usize::from(u16::MAX)) {
            let Some(operand) = expected.pop() else {
                tokens.push(raw(word));
                at += 1;
                continue;
            };
            if operand.quantity == Quantity::Any {
                expected.push(operand);
            }
            let (token, length, following) = self.operand(instruction, at, operand.kind);
            tokens.push(token);
            at += length;
            expected.extend(following.into_iter().rev());
        }
        tokens
    }

    /// One operand's token, its length in words, and the operands that it calls for.
    fn operand(&self, instruction: &Instruction, at: usize, kind: Kind) -> (Token, usize, Vec<Operand>) {
        let word = instruction.word(at);
        let (token, following) = match kind {
            Kind::LiteralString => {
                let text = instruction.label(at);
                let shown: String = text.chars().take(LONGEST_STRING).collect();
                let token = Token::Literal(format!("{shown:?}{}", if shown.len() < text.len() { "..." } else { "" }));
                return (token, instruction.bytes(at).count() / 4 + 1, vec![]);
            }
            Kind::LiteralContextDependentNumber => {
                let (text, length) = self.number(instruction.word(0), instruction, at);
                return (Token::Literal(text), length, vec![]);
            }
            Kind::PairLiteralIntegerIdRef => {
                let (text, length) =
                    self.number(self.type_of(instruction.word(0)).unwrap_or_default(), instruction, at);
                return (Token::Literal(text), length, vec![one(Kind::IdRef)]);
            }
            Kind::PairIdRefIdRef => (Token::Id(word), vec![one(Kind::IdRef)]),
            Kind::PairIdRefLiteralInteger => (Token::Id(word), vec![one(Kind::LiteralInteger)]),
            Kind::IdResult => (Token::Result(word), vec![]),
            Kind::LiteralFloat => (Token::Literal(format!("{:?}", f32::from_bits(word))), vec![]),
            Kind::LiteralExtInstInteger => match self.extended_set(instruction.word(2)) {
                Some(set) => (named(set, word), parameters(set, word).into()),
                None => (Token::Literal(word.to_string()), vec![]),
            },
            Kind::LiteralSpecConstantOpInteger => {
                let token =
                    Kind::Op.name_of(word).map_or(raw(word), |name| Token::Name(name.trim_start_matches("Op").into()));
                (token, parameters(Kind::Op, word).iter().skip(2).copied().collect())
            }
            _ => match kind.category() {
                Category::Id => (Token::Id(word), vec![]),
                Category::ValueEnum => (named(kind, word), parameters(kind, word).into()),
                Category::BitEnum => mask(kind, word),
                _ => (Token::Literal(word.to_string()), vec![]),
            },
        };
        (token, 1, following)
    }

    /// A literal of this type, and its length in words.
    pub(super) fn number(&self, ty: u32, instruction: &Instruction, at: usize) -> (String, usize) {
        let low = instruction.word(at);
        let both = u64::from(instruction.word(at + 1)) << 32 | u64::from(low);
        match self.definition(ty).map(|ty| (ty.op, ty.word(1), ty.word(2))) {
            Some((Op::TypeInt, 33..=64, 0)) => (both.to_string(), 2),
            Some((Op::TypeInt, 33..=64, _)) => ((both as i64).to_string(), 2),
            Some((Op::TypeInt, _, 1)) => ((low as i32).to_string(), 1),
            Some((Op::TypeFloat, 64, _)) => (format!("{:?}", f64::from_bits(both)), 2),
            Some((Op::TypeFloat, 32, _)) => (format!("{:?}", f32::from_bits(low)), 1),
            Some((Op::TypeFloat, ..)) => (format!("!{low:#x}"), 1),
            _ => (low.to_string(), 1),
        }
    }
}
