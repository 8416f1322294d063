//! Dominator trees, numbered so that dominance is an interval test.
//!
//! Compilers mostly write blocks after their predecessors, and then one sweep in file order finds the tree.
//! Any other graph takes Lengauer and Tarjan's algorithm, in O(E log B).

use super::graph::{Graph, NONE};
use crate::arena::{self, Check, Column, Stack, Temp, unlikely_none};
use core::cell::Cell;

/// Which edges a walk follows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Edges {
    /// Branches.
    Real,
    /// Branches, and those from a header to its merge block and continue target.
    Structural,
}

impl Edges {
    #[cfg_attr(feature = "fast", inline(always))]
    fn from<'t>(self, graph: &Graph<'t>, block: u32) -> &'t [Cell<u32>] {
        if self == Self::Real { graph.branches(graph.node(block)) } else { graph.structural_edges(graph.node(block)) }
    }
}

/// What a depth-first search meets.
pub(super) enum Step {
    Enter {
        block: u32,
        from: u32,
    },
    /// An edge to a block that has been entered and not left.
    Retreat {
        from: u32,
        to: u32,
    },
    Leave(u32),
}

/// A depth-first search, which may be run from several roots in turn.
pub(super) struct Search<'t> {
    /// Zero before a block is entered, then one more than the edges followed, then `NONE`.
    progress: Column<'t, u32>,
    path: Stack<'t, u32>,
}

impl<'t> Search<'t> {
    pub fn new(graph: &Graph, temp: Temp<'t, '_>) -> Check<Self> {
        Ok(Self { progress: temp.column(graph.len(), 0)?, path: temp.stack(graph.len())? })
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn run(&mut self, graph: &Graph, edges: Edges, root: u32, mut meet: impl FnMut(Step)) {
        if self.progress.get(root) != 0 {
            return;
        }
        self.progress.set(root, 1);
        meet(Step::Enter { block: root, from: NONE });
        let mut current = Some(root);
        while let Some(from) = current {
            let followed = self.progress.get(from);
            let Some(to) = edges.from(graph, from).get(followed as usize - 1).map(Cell::get) else {
                self.progress.set(from, NONE);
                meet(Step::Leave(from));
                current = self.path.pop();
                continue;
            };
            self.progress.set(from, followed + 1);
            match self.progress.get(to) {
                0 => {
                    self.progress.set(to, 1);
                    meet(Step::Enter { block: to, from });
                    self.path.push(from);
                    current = Some(to);
                }
                NONE => {}
                _ => meet(Step::Retreat { from, to }),
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Place {
    /// `NONE` for an unreachable block. The first block is its own parent.
    parent: u32,
    /// Its subtree is `enter..enter + size` in preorder.
    enter: u32,
    size: u32,
}

impl Place {
    #[inline(always)]
    fn leaf(parent: u32) -> Self {
        Self { parent, enter: 0, size: 1 }
    }
}

impl Default for Place {
    fn default() -> Self {
        Self { parent: NONE, enter: NONE, size: 0 }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Tree<'t> {
    places: Column<'t, Place>,
    /// The reachable blocks, each after every predecessor that does not close a cycle.
    pub order: &'t [u32],
    /// An edge that closes a cycle somewhere else than at a dominator.
    pub irreducible: Option<(u32, u32)>,
}

impl<'t> Tree<'t> {
    #[inline(never)]
    pub fn of(graph: &Graph, edges: Edges, temp: Temp<'t, '_>) -> Check<Self> {
        let mut tree = Self { places: temp.column(graph.len(), Place::default())?, order: &[], irreducible: None };
        let mut order = temp.stack(graph.len())?;
        let stray = |tree: Self, retreats: &[(u32, u32)]| {
            retreats.iter().copied().find(|&(from, to)| !tree.dominates(to, from))
        };
        temp.nested(|temp| {
            let mut retreats = temp.stack(graph.edge_count())?;
            let is_swept = tree.sweep(graph, edges, &mut order, &mut retreats) && {
                tree.number(order.items());
                stray(tree, retreats.items()).is_none()
            };
            if seldom!(!is_swept) {
                order.clear();
                retreats.clear();
                tree.places.0.iter().for_each(|place| place.set(Place::default()));
                tree.search(graph, edges, &mut order, &mut retreats, temp)?;
                tree.number(order.items());
                tree.irreducible = stray(tree, retreats.items());
            }
            Ok(())
        })?;
        tree.order = order.into_items();
        Ok(tree)
    }

    /// The tree with these parents, each of which comes before its block. It has no `order`.
    #[inline(always)]
    pub fn with_parents(blocks: u32, parent: impl Fn(u32) -> u32, temp: Temp<'t, '_>) -> Check<Self> {
        let places = temp.slice(blocks as usize, |block| Cell::new(Place::leaf(parent(block as u32))))?;
        let tree = Self { places: Column(places), order: &[], irreducible: None };
        tree.number_each(1..blocks);
        Ok(tree)
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn parent(&self, block: u32) -> u32 {
        self.places.get(block).parent
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn reaches(&self, block: u32) -> bool {
        self.parent(block) != NONE
    }

    /// Its number in preorder, which is above that of each of its dominators.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn rank(&self, block: u32) -> u32 {
        self.places.get(block).enter
    }

    /// False if either block is unreachable.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn dominates(&self, above: u32, below: u32) -> bool {
        let above = self.places.get(above);
        self.rank(below).wrapping_sub(above.enter) < above.size
    }

    #[cfg_attr(feature = "fast", inline(always))]
    fn adopt(&self, block: u32, parent: u32) {
        self.places.set(block, Place::leaf(parent));
    }

    /// Finds the tree of the forward edges. It is the whole graph's if every other edge goes to a dominator.
    /// Gives up where common ancestors take more than linear time.
    #[cfg_attr(feature = "fast", inline(always))]
    fn sweep(&self, graph: &Graph, edges: Edges, order: &mut Stack<u32>, retreats: &mut Stack<(u32, u32)>) -> bool {
        let mut steps = 8 * graph.edge_count() + 64;
        self.adopt(0, 0);
        for from in (0..graph.len()).filter(|&block| self.reaches(block)) {
            order.push(from);
            for to in edges.from(graph, from).iter().map(Cell::get) {
                if to <= from {
                    retreats.push((from, to));
                    continue;
                }
                let (mut low, mut high) = (self.parent(to).min(from), from);
                while low != high {
                    let above = self.parent(high);
                    (low, high) = (low.min(above), low.max(above));
                    steps -= 1;
                    if steps == 0 {
                        return false;
                    }
                }
                self.adopt(to, low);
            }
        }
        true
    }

    /// Gives each subtree its interval. `order` has each block after its parent.
    #[cfg_attr(feature = "fast", inline(always))]
    fn number(&self, order: &[u32]) {
        self.number_each(order.get(1..).unwrap_or_default().iter().copied());
    }

    #[inline(always)]
    fn number_each(&self, below_root: impl DoubleEndedIterator<Item = u32> + Clone) {
        let with_parent = |block: u32| {
            let own = unlikely_none(self.places.0.get(block as usize))?;
            Some((own, unlikely_none(self.places.0.get(own.get().parent as usize))?))
        };
        // First `enter` is the offset within the parent's interval.
        for block in below_root.clone().rev() {
            let Some((own, parent)) = with_parent(block) else { continue };
            own.update(|own| Place { enter: parent.get().size, ..own });
            parent.update(|parent| Place { size: parent.size + own.get().size, ..parent });
        }
        for block in below_root {
            let Some((own, parent)) = with_parent(block) else { continue };
            own.update(|own| Place { enter: own.enter + parent.get().enter, ..own });
        }
    }

    /// Lengauer and Tarjan's algorithm with path compression. Its vertices are preorder numbers.
    #[inline(never)]
    fn search(
        &self,
        graph: &Graph,
        edges: Edges,
        order: &mut Stack<u32>,
        retreats: &mut Stack<(u32, u32)>,
        temp: Temp,
    ) -> Check {
        let (number, vertices) = (temp.column(graph.len(), NONE)?, temp.column(graph.len(), Vertex::default())?);
        let mut count = 0;
        Search::new(graph, temp)?.run(graph, edges, 0, |step| match step {
            Step::Enter { block, from } => {
                let parent = number.get(from);
                number.set(block, count);
                vertices.set(
                    count,
                    Vertex {
                        block,
                        dominator: parent,
                        ancestor: parent,
                        semi: count,
                        best: count,
                        waiting: NONE,
                        next: NONE,
                    },
                );
                count += 1;
            }
            Step::Retreat { from, to } => retreats.push((from, to)),
            Step::Leave(block) => order.push(block),
        });
        arena::reverse(order.items());

        let mut forest = Forest { vertices, path: temp.stack(graph.len())? };
        for w in (0..count).rev() {
            // Those whose semidominator is `w` are all linked by now.
            let mut v = vertices.get(w).waiting;
            while v != NONE {
                let (best, vertex) = (forest.lowest(v, w), vertices.get(v));
                vertices.set(v, Vertex { dominator: if vertices.get(best).semi < w { best } else { w }, ..vertex });
                v = vertex.next;
            }
            if w == 0 {
                break;
            }
            let block = vertices.get(w).block;
            let sources =
                graph.predecessors(block).chain(graph.namers(block).take_while(|_| edges == Edges::Structural));
            let reached = sources.map(|from| number.get(from)).filter(|&v| v != NONE);
            let semi =
                reached.fold(w, |semi, v| semi.min(if v <= w { v } else { vertices.get(forest.lowest(v, w)).semi }));
            let above = vertices.get(semi);
            vertices.set(w, Vertex { semi, next: above.waiting, ..vertices.get(w) });
            vertices.set(semi, Vertex { waiting: w, ..above });
        }
        for w in 0..count {
            let vertex = vertices.get(w);
            let dominator =
                if vertex.dominator == vertex.semi { vertex.semi } else { vertices.get(vertex.dominator).dominator };
            vertices.set(w, Vertex { dominator, ..vertex });
            self.adopt(vertex.block, vertices.get(dominator).block);
        }
        Ok(())
    }
}

#[derive(Clone, Copy, Default)]
struct Vertex {
    block: u32,
    dominator: u32,
    semi: u32,
    /// An ancestor in the search tree, and the vertex of least `semi` on the way to it.
    ancestor: u32,
    best: u32,
    /// The first vertex that has this one as its semidominator, and the next in this one's own such list.
    waiting: u32,
    next: u32,
}

struct Forest<'t> {
    vertices: Column<'t, Vertex>,
    path: Stack<'t, u32>,
}

impl Forest<'_> {
    /// The vertex of least `semi` among `v` and its ancestors that are numbered above `limit`.
    fn lowest(&mut self, mut v: u32, limit: u32) -> u32 {
        let vertices = self.vertices;
        while vertices.get(v).ancestor > limit {
            self.path.push(v);
            v = vertices.get(v).ancestor;
        }
        let mut above = vertices.get(v);
        while let Some(v) = self.path.pop() {
            let own = vertices.get(v);
            let best = if vertices.get(above.best).semi < vertices.get(own.best).semi { above.best } else { own.best };
            above = Vertex { ancestor: above.ancestor, best, ..own };
            vertices.set(v, above);
        }
        above.best
    }
}
