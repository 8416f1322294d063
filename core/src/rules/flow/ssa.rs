//! Definitions dominate their uses, and phis match their blocks' predecessors.

use super::dominators::{Edges, Tree};
use super::graph::{Graph, is_own_label};
use crate::arena::Temp;
use crate::rules::prelude::*;
use crate::rules::{definitions, operands, signature, uses};
use crate::tables::{DistantUse, LATER_BLOCK, NO_BLOCK};

rules! {
    DefinitionDominatesUse: "{id} is defined in a block that does not dominate this use";
    DeadCodeUsesOwnValues stricter("SPIR-V 2.16.1"): "{id} belongs to another function";
    PhiCoversPredecessors: "the phi has {n} parents, and its block has {n} predecessors";
    PhiParentIsPredecessor: "{id} must be a predecessor of the phi's block, and be listed once";
}

/// Dominance along real edges. The structural tree has more edges, so what dominates in it dominates
/// in the real one, which is then seldom needed.
pub(super) struct Dominance<'g, 't, 'a> {
    graph: &'g Graph<'t>,
    structural: Option<Tree<'t>>,
    real: Option<Tree<'t>>,
    temp: Temp<'t, 'a>,
}

impl<'g, 't, 'a> Dominance<'g, 't, 'a> {
    pub fn new(graph: &'g Graph<'t>, structural: Option<Tree<'t>>, temp: Temp<'t, 'a>) -> Self {
        Self { graph, structural, real: None, temp }
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn real(&mut self) -> Check<&Tree<'t>> {
        match &mut self.real {
            Some(tree) => Ok(tree),
            real => Ok(real.insert(Tree::of(self.graph, Edges::Real, self.temp)?)),
        }
    }

    /// Checks a use that takes place only if both `used_in` and `also` are reachable.
    #[cfg_attr(feature = "fast", inline(always))]
    fn check(&mut self, cx: &Context, DistantUse { id, offset, defined_in, used_in }: DistantUse, also: u32) -> Check {
        if self.structural.as_ref().is_some_and(|tree| tree.dominates(defined_in, used_in)) {
            return Ok(());
        }
        let tree = self.real()?;
        if !tree.dominates(defined_in, used_in) {
            cx.at.set(offset);
            require!(cx, !(tree.reaches(used_in) && tree.reaches(also)), DefinitionDominatesUse, id);
            require!(cx, defined_in != NO_BLOCK, DeadCodeUsesOwnValues, id);
        }
        Ok(())
    }
}

#[cfg_attr(feature = "fast", inline(always))]
pub(super) fn check(cx: &Context, graph: &Graph, dominance: &mut Dominance) -> Check {
    for mut used in cx.body.distant_uses.iter() {
        if uses::HAS_FORWARD_VALUES && seldom!(used.defined_in == LATER_BLOCK) {
            let def = cx.def(used.id);
            if def.flags.has(Flags::UNDEFINED) {
                cx.push(&cx.functions.awaited, (used.id, used.offset))?;
            }
            if among!(def.op, Nop | Label) {
                continue;
            }
            used.defined_in = cx.slot(def);
        }
        dominance.check(cx, used, used.used_in)?;
    }
    // A phi's operands are judged here, so they must not be logged as distant.
    let (first_function, _) = cx.body.earlier_functions.get();
    cx.body.earlier_functions.set((first_function, 0));
    cx.body.phis.iter().try_for_each(|(offset, block)| phi(cx, graph, dominance, &cx.visit(offset), block))
}

#[cfg_attr(feature = "fast", inline(always))]
fn phi(cx: &Context, graph: &Graph, dominance: &mut Dominance, inst: &Inst, block: u32) -> Check {
    let (pairs, expected) = (inst.operands.as_chunks().0, graph.node(block).predecessors.get());
    require!(cx, pairs.len() == expected as usize, PhiCoversPredecessors, pairs.len() as u32, expected);
    // Offsets are above the block numbers that served as stamps before.
    let stamp = inst.offset + graph.len();
    graph.predecessors(block).for_each(|from| graph.node(from).stamp.set(stamp));

    let (first_function, start) = (cx.body.earlier_functions.get().0, cx.body.start.get());
    for &[value, parent] in pairs {
        let label = cx.def(parent);
        let used_in = cx.slot(label);
        let is_predecessor = is_own_label(cx, label) && graph.node(used_in).stamp.replace(0) == stamp;
        require!(cx, is_predecessor, PhiParentIsPredecessor, parent);

        let def = cx.def(value);
        let defined_in = if def.flags.has(Flags::UNDEFINED) {
            definitions::mention(cx, value, Flags::NONE)?;
            cx.check_at_end()?;
            NO_BLOCK
        } else {
            operands::id(cx, inst, Traits::NONE, 0, value)?;
            signature::operand(cx, inst, value, signature::Want::Same)?;
            match def.offset {
                offset if offset < first_function => 0,
                offset if offset < start => NO_BLOCK,
                _ => cx.slot(def),
            }
        };
        if defined_in != 0 && defined_in != used_in {
            dominance.check(cx, DistantUse { id: value, offset: inst.offset, defined_in, used_in }, block)?;
        }
    }
    Ok(())
}

/// For a phi in dead code that names a value of a later function.
pub(crate) fn late_phi(cx: &Context, inst: &Inst) -> Check {
    inst.operands
        .as_chunks()
        .0
        .iter()
        .try_for_each(|&[value, _]| signature::operand(cx, inst, value, signature::Want::Same))
}
