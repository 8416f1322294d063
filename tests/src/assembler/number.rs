//! Encodes numeric literals.

use anyhow::{Context, Result, ensure};

/// The type that says how a literal is encoded.
#[derive(Clone, Copy, Debug)]
pub enum Number {
    Int { width: u32, signed: bool },
    Float { exponent: u32, mantissa: u32 },
}

impl Number {
    pub const U32: Self = Self::Int { width: 32, signed: false };
    pub const F32: Self = Self::Float { exponent: 8, mantissa: 23 };

    /// The float type with this width and `FPEncoding` name, if its literals can be written.
    pub fn float(width: u32, encoding: &str) -> Option<Self> {
        let (exponent, mantissa) = match (width, encoding) {
            (16, "") => (5, 10),
            (32, "") => (8, 23),
            (64, "") => (11, 52),
            (16, "BFloat16KHR") => (8, 7),
            (8, "Float8E4M3EXT") => (4, 3),
            (8, "Float8E5M2EXT") => (5, 2),
            (6, "Float6E2M3EXT") => (2, 3),
            (6, "Float6E3M2EXT") => (3, 2),
            (4, "Float4E2M1EXT") => (2, 1),
            _ => return None,
        };
        Some(Self::Float { exponent, mantissa })
    }

    pub fn words(self, text: &str) -> Result<Vec<u32>> {
        let (negative, digits) = text.strip_prefix('-').map_or((false, text), |digits| (true, digits));
        let (bits, width) = match self {
            Self::Int { width, signed } => (integer(negative, digits, width, signed)?, width),
            Self::Float { exponent, mantissa } => {
                let magnitude = float(digits, exponent, mantissa).with_context(|| format!("`{text}` is no float"))?;
                (u64::from(negative) << (exponent + mantissa) | magnitude, 1 + exponent + mantissa)
            }
        };
        Ok(if width > 32 { vec![bits as u32, (bits >> 32) as u32] } else { vec![bits as u32] })
    }
}

/// One word, in decimal or hexadecimal.
pub fn word(text: &str) -> Result<u32> {
    Ok(Number::U32.words(text)?[0])
}

fn integer(negative: bool, digits: &str, width: u32, signed: bool) -> Result<u64> {
    ensure!((1..=64).contains(&width), "write a literal of {width} bits as raw words");
    let hex = digits.strip_prefix("0x");
    let magnitude = hex.map_or_else(|| digits.parse(), |hex| u64::from_str_radix(hex, 16));
    let magnitude = i128::from(magnitude.with_context(|| format!("`{digits}` is no integer"))?);
    let value = if negative { -magnitude } else { magnitude };
    // Hexadecimal gives the bits, so it may set the sign.
    let lowest = if signed { -1 << (width - 1) } else { 0 };
    ensure!(
        (lowest..1 << (width - u32::from(signed && hex.is_none()))).contains(&value),
        "{value} does not fit its type"
    );
    let spare = 64 - width;
    Ok(if signed { ((value as i64) << spare >> spare) as u64 } else { value as u64 })
}

/// The bits of a float without its sign. Narrow formats round towards zero, as in spirv-as.
fn float(digits: &str, exponent_bits: u32, mantissa_bits: u32) -> Option<u64> {
    let (value, scale): (f64, i64) = match digits.strip_prefix("0x") {
        Some(hex) => {
            let (significand, power) = hex.split_once('p')?;
            let (whole, fraction) = significand.split_once('.').unwrap_or((significand, ""));
            let value = u64::from_str_radix(&format!("{whole}{fraction}"), 16).ok()?;
            (value as f64, power.parse::<i64>().ok()? - 4 * fraction.len() as i64)
        }
        None if mantissa_bits == 52 => return digits.parse().ok().map(f64::to_bits),
        None => (digits.parse::<f32>().ok()?.into(), 0),
    };
    if value == 0.0 {
        return Some(0);
    }
    let exponent = (value.to_bits() >> 52) as i64 - 1023 + scale + (1 << (exponent_bits - 1)) - 1;
    let significand = (value.to_bits() & ((1 << 52) - 1) | 1 << 52) >> (52 - mantissa_bits);
    match exponent {
        ..=0 => Some(significand >> (1 - exponent).min(63)),
        _ => (exponent < 1 << exponent_bits).then(|| ((exponent as u64 - 1) << mantissa_bits) + significand),
    }
}
