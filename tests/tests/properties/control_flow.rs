//! Structured functions, made and then damaged at random.

use super::{Input, below, check};
use quickcheck::{Arbitrary, Gen};
use spvgate::Options;
use spvgate_tests::assembler::assemble_text;
use std::fmt::Write;

type Label = usize;

#[derive(Clone, Debug, Default)]
struct Block {
    label: Label,
    /// The merge block, and a loop's continue target.
    named: Vec<Label>,
    /// None for a return.
    targets: Vec<Label>,
    is_switch: bool,
    has_phi: bool,
    /// The block whose value it uses.
    reads: Option<Label>,
}

/// Where a branch may leave to early.
#[derive(Clone, Default)]
struct Exits {
    of_loop: Vec<Label>,
    of_switch: Option<Label>,
    is_continuing: bool,
}

#[derive(Clone, Debug, Default)]
struct Function {
    blocks: Vec<Block>,
    last_label: Label,
}

impl Function {
    fn label(&mut self) -> Label {
        self.last_label += 1;
        self.last_label
    }

    fn block(&mut self, label: Label, named: &[Label], targets: &[Label], is_switch: bool) {
        self.blocks.push(Block { label, named: named.into(), targets: targets.into(), is_switch, ..Block::default() });
    }

    /// Writes a few statements, and returns the label of the block that is open after them.
    fn statements(&mut self, random: &mut Gen, mut at: Label, exits: &Exits, depth: usize) -> Label {
        for _ in 0..below(random, depth + 1) {
            let [first, second, merge] = [(); 3].map(|()| self.label());
            match below(random, 8) {
                0 => self.block(at, &[], &[merge], false),
                1 => {
                    let exit = random.choose(&exits.of_loop).copied().or(exits.of_switch);
                    self.block(at, &[], &[merge].into_iter().chain(exit).collect::<Vec<_>>(), false);
                }
                2 => {
                    self.block(at, &[merge], &[first, merge], false);
                    self.arm(random, first, merge, exits, depth);
                }
                kind @ (3 | 4) => {
                    let exits = &Exits { of_switch: (kind == 4).then_some(merge).or(exits.of_switch), ..exits.clone() };
                    self.block(at, &[merge], &[first, second], kind == 4);
                    self.arm(random, first, merge, exits, depth);
                    self.arm(random, second, merge, exits, depth);
                }
                5 => self.block(at, &[merge, at], &[at, merge], false),
                _ => {
                    self.block(at, &[merge, second], &[first, merge][..1 + below(random, 2)], false);
                    let body = Exits { of_loop: vec![merge, second], of_switch: None, ..*exits };
                    self.arm(random, first, second, &body, depth);
                    let latch =
                        self.statements(random, second, &Exits { is_continuing: true, ..Exits::default() }, depth - 1);
                    self.block(latch, &[], &[at, merge][..1 + below(random, 2)], false);
                }
            }
            at = merge;
        }
        at
    }

    fn arm(&mut self, random: &mut Gen, start: Label, end: Label, exits: &Exits, depth: usize) {
        let last = self.statements(random, start, exits, depth - 1);
        let target = match below(random, 8) {
            0 if !exits.is_continuing => None,
            1 => random.choose(&exits.of_loop).copied().or(Some(end)),
            2 => exits.of_switch.or(Some(end)),
            _ => Some(end),
        };
        self.block(last, &[], target.as_slice(), false);
    }

    fn damage(&mut self, random: &mut Gen) {
        let [at, other] = [(); 2].map(|()| below(random, self.blocks.len()));
        let (label, block) = (self.blocks[other].label, &mut self.blocks[at]);
        let replace = |labels: &mut [Label], random: &mut Gen| {
            if let Some(slot) = labels.get_mut(below(random, labels.len())) {
                *slot = label;
            }
        };
        match below(random, 14) {
            0..=2 => replace(&mut block.targets, random),
            3 => replace(&mut block.named, random),
            4 => block.targets.push(label),
            5 => drop(block.targets.pop()),
            6 => block.named.clear(),
            7 => block.is_switch ^= true,
            8 => block.reads = Some(label),
            9 => (block.has_phi, block.reads) = (true, Some(label)),
            10 => {
                let block = self.blocks.remove(at);
                self.blocks.insert(other, block);
            }
            11 | 12 => {
                // A detour to one of its own targets.
                let (targets, label) = (Vec::from_iter(random.choose(&block.targets).copied()), self.label());
                self.blocks[at].targets.push(label);
                self.blocks.insert(at + 1, Block { label, targets, ..Block::default() });
            }
            _ => {
                // Leaves out a block that only passes on, so that constructs come to share blocks.
                let (old, &[new]) = (block.label, block.targets.as_slice()) else { return };
                self.blocks.remove(at);
                let labels = self.blocks.iter_mut().flat_map(|block| block.targets.iter_mut().chain(&mut block.named));
                labels.filter(|label| **label == old).for_each(|label| *label = new);
            }
        }
    }

    fn write(&self, text: &mut String, block: &Block) -> std::fmt::Result {
        let (label, value) = (block.label, block.reads.map_or("%zero".into(), |source| format!("%v{source}")));
        write!(text, "%b{label} = OpLabel\n%v{label} = ")?;
        if block.has_phi {
            write!(text, "OpPhi %int")?;
            for parent in self.blocks.iter().filter(|parent| parent.targets.contains(&label)) {
                write!(text, " {value} %b{}", parent.label)?;
            }
        } else {
            write!(text, "OpCopyObject %int {value}")?;
        }
        match *block.named {
            [merge] => write!(text, "\nOpSelectionMerge %b{merge} None")?,
            [merge, target] => write!(text, "\nOpLoopMerge %b{merge} %b{target} None")?,
            _ => {}
        }
        match (block.is_switch, block.targets.as_slice()) {
            (_, []) => write!(text, "\nOpReturn")?,
            (false, [target]) => write!(text, "\nOpBranch %b{target}")?,
            (false, [first, second]) => write!(text, "\nOpBranchConditional %true %b{first} %b{second}")?,
            (_, [default, cases @ ..]) => {
                write!(text, "\nOpSwitch %zero %b{default}")?;
                cases.iter().enumerate().try_for_each(|(value, case)| write!(text, " {value} %b{case}"))?;
            }
        }
        writeln!(text)
    }

    fn is_valid(&self, last_block: &str, options: Options) -> bool {
        let mut text = String::from(
            "OpCapability Shader
            OpCapability Linkage
            OpMemoryModel Logical GLSL450
            %void = OpTypeVoid
            %bool = OpTypeBool
            %int = OpTypeInt 32 0
            %signature = OpTypeFunction %void
            %true = OpConstantTrue %bool
            %zero = OpConstant %int 0
            %function = OpFunction %void None %signature\n",
        );
        self.blocks.iter().for_each(|block| self.write(&mut text, block).unwrap());
        let words = assemble_text(&format!("{text}{last_block}\nOpFunctionEnd"), 3).unwrap().words;
        Input { words, options }.validate().is_valid()
    }
}

impl Arbitrary for Function {
    fn arbitrary(random: &mut Gen) -> Self {
        let mut function = Self::default();
        let (first, depth) = (function.label(), 1 + below(random, 3));
        function.block(0, &[], &[first], false);
        let last = function.statements(random, first, &Exits::default(), depth);
        function.block(last, &[], &[], false);
        function
    }
}

#[derive(Clone, Debug)]
struct Damaged(Function);

impl Arbitrary for Damaged {
    fn arbitrary(random: &mut Gen) -> Self {
        let mut function = Function::arbitrary(random);
        for _ in 0..=below(random, 2) {
            function.damage(random);
        }
        Self(function)
    }
}

#[test]
fn structured_functions_are_valid() {
    check((|function: Function| function.is_valid("", Options::default())) as fn(_) -> _);
}

/// The shortcuts for usual graphs give up at such a block, so it holds them against the whole algorithm.
const UNREACHABLE: &str = "%dead = OpLabel\nOpUnreachable";

#[test]
fn an_unreachable_block_changes_no_verdict() {
    check(
        (|Damaged(function)| {
            function.is_valid("", Options::default()) == function.is_valid(UNREACHABLE, Options::default())
        }) as fn(_) -> _,
    );
}

#[test]
fn an_unreachable_block_changes_no_depth() {
    check(
        (|function: Function, limit: u8| {
            let mut options = Options::default();
            options.limits.control_flow_nesting_depth = u32::from(limit % 6);
            function.is_valid("", options) == function.is_valid(UNREACHABLE, options)
        }) as fn(_, _) -> _,
    );
}
