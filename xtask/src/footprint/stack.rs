//! Bounds the stack of a Thumb image from its disassembly, which also covers code that the compiler has no figures for.
//!
//! A frame is the sum of all that a function pushes, and a branch out of a function counts as a call. A call through a
//! register may reach any function whose address is taken, unless the register was just loaded with a constant or with
//! a method of a trait object. Recursion and frames of no fixed size are errors.

use crate::library::output;
use anyhow::{Context, Result, bail, ensure};
use regex_lite::Regex;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::Command;

/// How the linker's filler between functions reads.
const PADDING: (&str, &str) = ("bmi", "imm = #-88");
/// A vtable starts with a destructor, a size and an alignment.
const FIRST_METHOD: u32 = 12;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    pub function: String,
    pub bytes: u32,
}

#[derive(Default)]
struct Function {
    name: String,
    frame: u32,
    branch_targets: BTreeSet<u32>,
    /// For each call through a register, how far the pointer stands into its run of pointers, if that is known.
    indirect_calls: BTreeSet<Option<u32>>,
}

#[derive(Clone, Copy)]
enum Loaded {
    Constant(u32),
    /// Bytes after a vtable's first method.
    Method(u32),
}

struct Image {
    /// By address.
    functions: BTreeMap<u32, Function>,
    /// The functions whose address is taken, by where it stands.
    address_taken: BTreeMap<u32, u32>,
    /// Where the runs of those start that can be a vtable's methods. A plain table has a symbol there.
    first_methods: BTreeSet<u32>,
}

/// The bytes by which an instruction lowers the stack pointer.
fn pushed(mnemonic: &str, operands: &str) -> Result<u32> {
    let registers = || operands.split_once('{').map_or(0, |(_, list)| list.split(',').count() as u32);
    let amount = |text: &str| text.parse().with_context(|| format!("`{mnemonic} {operands}` has no fixed size"));
    let is = |prefix| mnemonic.starts_with(prefix);
    Ok(if is("push") || is("stmdb") && operands.starts_with("sp!") {
        4 * registers()
    } else if is("vpush") {
        registers() * if operands.contains('d') { 8 } else { 4 }
    } else if let Some((_, bytes)) = operands.strip_suffix("]!").and_then(|rest| rest.split_once("[sp, #-")) {
        amount(bytes)?
    } else if operands.starts_with("sp,") && !(is("add") && operands.contains('#') || is("ldm") || is("stm")) {
        ensure!(is("sub"), "`{mnemonic} {operands}` moves the stack by no fixed size");
        amount(operands.rsplit('#').next().unwrap_or_default())?
    } else {
        0
    })
}

fn hex(digits: &str) -> Result<u32> {
    Ok(u32::from_str_radix(digits, 16)?)
}

/// The symbols' addresses that stand in the code and the constants, by where they stand.
fn pointers(relocations: &str) -> Result<BTreeMap<u32, u32>> {
    let absolute = Regex::new(r"(?m)^(\w+) +\w+ R_ARM_(?:ABS32|THM_MOVW_ABS_NC) +(\w+)")?;
    let loaded = relocations.split("Relocation section").filter(|section| !section.contains("'.rel.debug"));
    let rows = loaded.flat_map(|section| absolute.captures_iter(section)).map(|found| found.extract());
    // The low bit only marks Thumb code.
    rows.map(|(_, [place, value])| Ok((hex(place)?, hex(value)? & !1))).collect()
}

impl Image {
    fn read(disassembly: &str, relocations: &str) -> Result<Self> {
        let label = Regex::new(r"^([0-9a-f]+) <([^$].*)>:$")?;
        let instruction = Regex::new(r"^ *[0-9a-f]+:\s+([a-z][a-z0-9.]*)\s+([^@]*)@? ?(.*)")?;
        let address = Regex::new(r"^(?:r\d+, )?0x([0-9a-f]+) <")?;
        let field = Regex::new(r"^\w+, \[(?:r[0-689]|r1[0-2]|lr), #(\d+)\]$")?;
        let method_in = |text| field.captures(text)?[1].parse::<u32>().ok()?.checked_sub(FIRST_METHOD);
        let address_in = |text| address.captures(text).and_then(|found| hex(&found[1]).ok());
        let pointers = pointers(relocations)?;
        let (mut functions, mut registers) = (BTreeMap::<u32, Function>::new(), BTreeMap::new());
        for line in disassembly.lines() {
            if let Some((_, [start, name])) = label.captures(line).map(|found| found.extract()) {
                functions.insert(hex(start)?, Function { name: name.into(), ..Function::default() });
                registers.clear();
            }
            let Some(found) = instruction.captures(line) else { continue };
            let [mnemonic, operands, comment] = found.extract().1.map(str::trim);
            if (mnemonic, comment) == PADDING {
                continue;
            }
            let function = functions.values_mut().last().context("code has no name")?;
            function.frame += pushed(mnemonic, operands).with_context(|| format!("in {}", function.name))?;
            function.branch_targets.extend(address_in(operands));
            if mnemonic.starts_with("blx") || mnemonic.starts_with("bx") && operands != "lr" {
                match registers.get(operands).copied().flatten() {
                    Some(Loaded::Constant(target)) => function.branch_targets.insert(target),
                    Some(Loaded::Method(bytes)) => function.indirect_calls.insert(Some(bytes)),
                    None => function.indirect_calls.insert(None),
                };
            } else if let Some((register, _)) = operands.split_once(',') {
                let constant = address_in(comment).and_then(|place| pointers.get(&place).copied());
                let method = method_in(operands).filter(|_| matches!(mnemonic, "ldr" | "ldr.w"));
                registers.insert(register, constant.map(Loaded::Constant).or(method.map(Loaded::Method)));
            }
        }
        let symbols: BTreeSet<u32> = pointers.values().copied().collect();
        let address_taken: BTreeMap<_, _> =
            pointers.into_iter().filter(|(_, value)| functions.contains_key(value)).collect();
        let starts_methods =
            |place: &u32| !address_taken.contains_key(&place.wrapping_sub(4)) && !symbols.contains(place);
        let first_methods = address_taken.keys().copied().filter(starts_methods).collect();
        Ok(Self { functions, address_taken, first_methods })
    }

    fn callees(&self, address: u32) -> BTreeSet<u32> {
        let function = &self.functions[&address];
        let owner = |&target: &u32| self.functions.range(..=target).next_back().map(|(&start, _)| start);
        // A function saves registers before it calls, so a branch back to its start is recursion, not a loop.
        let is_recursive = function.frame > 0 && function.branch_targets.contains(&address);
        let direct = function.branch_targets.iter().filter_map(owner).filter(|&start| start != address || is_recursive);
        let is_method = |place: u32, bytes| self.first_methods.contains(&place.wrapping_sub(bytes));
        let is_called =
            |place| function.indirect_calls.iter().any(|call| call.is_none_or(|bytes| is_method(place, bytes)));
        direct
            .chain(self.address_taken.iter().filter(|(place, _)| is_called(**place)).map(|(_, start)| *start))
            .collect()
    }

    /// `known` has `None` for the functions that are on the way here.
    fn deepest_from(&self, address: u32, known: &mut BTreeMap<u32, Option<Vec<Frame>>>) -> Result<Vec<Frame>> {
        let Function { name, frame, .. } = &self.functions[&address];
        match known.get(&address) {
            Some(Some(path)) => return Ok(path.clone()),
            Some(None) => bail!("{name} may be recursive"),
            None => known.insert(address, None),
        };
        let below = self.deepest_among(self.callees(address), known).with_context(|| format!("from {name}"))?;
        let path = [vec![Frame { function: name.clone(), bytes: *frame }], below].concat();
        known.insert(address, Some(path.clone()));
        Ok(path)
    }

    fn deepest_among(
        &self,
        starts: BTreeSet<u32>,
        known: &mut BTreeMap<u32, Option<Vec<Frame>>>,
    ) -> Result<Vec<Frame>> {
        let paths: Vec<_> = starts.into_iter().map(|start| self.deepest_from(start, known)).collect::<Result<_>>()?;
        Ok(paths.into_iter().max_by_key(|path| path.iter().map(|frame| frame.bytes).sum::<u32>()).unwrap_or_default())
    }

    fn deepest(&self) -> Result<Vec<Frame>> {
        self.deepest_among(self.functions.keys().copied().collect(), &mut BTreeMap::new())
    }
}

/// The chain of calls that takes the most stack.
pub fn deepest_path(image: &Path) -> Result<Vec<Frame>> {
    let options = ["--demangle", "--disassemble", "--no-show-raw-insn", "--no-print-imm-hex", "--mcpu=cortex-m4"];
    let disassembly = output(Command::new("llvm-objdump").args(options).arg(image))?;
    ensure!(!disassembly.contains("<unknown>"), "llvm-objdump cannot decode some instructions");
    let relocations = output(Command::new("llvm-readelf").arg("--relocs").arg(image))?;
    let path = Image::read(&disassembly, &relocations)?.deepest()?;
    ensure!(path.len() > 1, "found no calls in the disassembly");
    Ok(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    const CODE: &str = "\
00000100 <root>:
  100:  push {r4, r5, r7, lr}
  102:  str r8, [sp, #-4]!
  104:  sub.w sp, sp, #1000
  106:  bl 0x200 <direct> @ imm = #2
  108:  blx r3
  10a:  bne 0x106 <root+0x6>
  10c:  add sp, #1000
00000200 <direct>:
  200:  vpush {d8, d9}
  202:  bx lr
00000300 <handler>:
  300:  sub sp, #40
  302:  b.w 0x200 <direct>
";

    fn frames(code: &str, relocations: &str) -> Result<Vec<u32>> {
        Ok(Image::read(code, relocations)?.deepest()?.iter().map(|frame| frame.bytes).collect())
    }

    #[test]
    fn a_call_through_a_register_reaches_the_functions_whose_address_is_taken() {
        assert_eq!(frames(CODE, "").unwrap(), [1020, 16]);
        assert_eq!(frames(CODE, "00000010  02 R_ARM_ABS32  00000301").unwrap(), [1020, 40, 16]);
    }

    #[test]
    fn a_register_that_holds_a_constant_reaches_that_function_alone() {
        let code = CODE.replace("  108:", "  107:  ldr r3, [pc, #4] @ 0x110 <$d>\n  108:");
        let relocations = "00000110  02 R_ARM_ABS32  00000201\n00000010  02 R_ARM_ABS32  00000301";
        assert_eq!(frames(&code, relocations).unwrap(), [1020, 16]);
    }

    #[test]
    fn a_method_call_reaches_that_slot_of_each_vtable() {
        let relocations = "00000010  02 R_ARM_ABS32  00000301\n00000014  02 R_ARM_ABS32  00000201";
        let after = |load| frames(&CODE.replace("  108:", &format!("  107:  {load}\n  108:")), relocations).unwrap();
        assert_eq!(after("ldr r3, [r1, #12]"), [1020, 40, 16]);
        assert_eq!(after("ldr r3, [r1, #16]"), [1020, 16]);
        assert_eq!(after("ldr r3, [sp, #16]"), [1020, 40, 16]);
    }

    #[test]
    fn what_has_no_bound_is_an_error() {
        assert!(frames(CODE, "00000010  02 R_ARM_ABS32  00000101").is_err());
        assert!(frames(&CODE.replace("bx lr", "bl 0x200 <direct>"), "").is_err());
        assert!(frames(&CODE.replace("sp, #40", "sp, sp, r0"), "").is_err());
        assert!(frames(&CODE.replace("sub sp, #40", "mov sp, r4"), "").is_err());
    }
}
