//! Control flow.

pub(crate) mod branches;

use super::prelude::*;

pub(crate) fn check(cx: &Context) -> Check {
    cx.body.blocks.clear();
    cx.body.edges.clear();
    cx.body.phis.clear();
    cx.body.distant_uses.clear();
    Ok(())
}
