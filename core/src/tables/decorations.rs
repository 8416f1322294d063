//! The decorations of each id and struct member, as chains of the instructions that apply them.
//!
//! A group is linked, not copied: its decorations count for a target if they stand before the link.

use super::{Context, Def, Flags};
use crate::arena::{Check, Slot};
use crate::decode::{self, Id};
use crate::grammar::{Decoration, Op};
use core::cell::Cell;

struct Link<'a> {
    next: Option<&'a Link<'a>>,
    /// The offset of the annotation.
    offset: u32,
    member: u32,
    /// The decoration and its first parameter, or `GROUP`.
    kind: Decoration,
    value: u32,
}

/// What a link that applies a group has for its decoration.
pub(crate) const GROUP: Decoration = Decoration(u32::MAX);

/// The decorations of one id or one member.
#[derive(Clone, Copy)]
pub(crate) struct Decorations<'a> {
    summary: Kinds,
    /// The last annotation comes first.
    head: Option<&'a Link<'a>>,
}

pub(crate) struct Decorated<'a> {
    own: Cell<Decorations<'a>>,
    /// Those of all members together, until the struct is declared.
    members: Cell<Decorations<'a>>,
    pub slot: Cell<u32>,
}

/// One decoration, as applied to a target.
#[derive(Clone, Copy)]
pub(crate) struct Applied<'a> {
    pub kind: Decoration,
    pub params: &'a [u32],
    /// The annotation that spells it out.
    pub op: Op,
    pub is_from_group: bool,
}

impl Applied<'_> {
    /// The first parameter.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn value(&self) -> u32 {
        self.params.first().copied().unwrap_or_default()
    }
}

flags! {
    /// A set of decorations. The core ones and `TRACKED` have a bit each, and all others share the rest.
    Kinds: u64 {
        /// No decoration has this number. It stands for a chain that may repeat one, or name a missing member.
        IRREGULAR = 12,
    }
}

const CORE: u32 = 48;
const TRACKED: [Decoration; 10] = [
    Decoration::NoSignedWrap,
    Decoration::NoUnsignedWrap,
    Decoration::NonUniform,
    Decoration::RestrictPointer,
    Decoration::AliasedPointer,
    Decoration::PerPrimitiveEXT,
    Decoration::PerVertexKHR,
    Decoration::ArrayStrideIdEXT,
    Decoration::OffsetIdEXT,
    Decoration::CooperativeMatrixTransposeEXT,
];
const EXACT: u32 = CORE + TRACKED.len() as u32;

/// The set of the decorations named.
macro_rules! kinds {
    ($($name:ident)|+) => { const { $crate::tables::Kinds::NONE$(.or($crate::tables::Kinds::of(Decoration::$name)))+ } };
}
pub(crate) use kinds;

impl Kinds {
    #[cfg_attr(feature = "fast", inline(always))]
    pub const fn of(kind: Decoration) -> Self {
        if !seldom!(kind.0 >= CORE) {
            return Self(1 << kind.0);
        }
        let (mut bit, mut tracked) = (CORE, TRACKED.as_slice());
        while let [first, rest @ ..] = tracked {
            if first.0 == kind.0 {
                return Self(1 << bit);
            }
            (bit, tracked) = (bit + 1, rest);
        }
        Self(1 << (EXACT + kind.0 % (64 - EXACT)))
    }

    /// The decorations that have a bit of their own.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn iter(self) -> impl Iterator<Item = Decoration> {
        let mut left = self.without(Self::IRREGULAR).0 & ((1 << EXACT) - 1);
        core::iter::from_fn(move || {
            let bit = left.lowest_one()?;
            left &= left - 1;
            Some(TRACKED.get(bit.wrapping_sub(CORE) as usize).copied().unwrap_or(Decoration(bit)))
        })
    }
}

impl Decorations<'_> {
    pub const NONE: Self = Self { summary: Kinds::NONE, head: None };

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn is_empty(&self) -> bool {
        self.head.is_none()
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn kinds(&self) -> Kinds {
        self.summary
    }

    /// Whether any of these may be present. The answer is exact for those that have a bit of their own.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn may_have(&self, kinds: Kinds) -> bool {
        self.summary.has(kinds)
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn has(&self, cx: &Context, kind: Decoration) -> bool {
        if Kinds::of(kind).0 < 1 << EXACT {
            self.may_have(Kinds::of(kind))
        } else {
            seldom!(self.may_have(Kinds::of(kind))) && self.find(cx, kind).is_some()
        }
    }

    /// The first parameter of that decoration.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn value(&self, cx: &Context, kind: Decoration) -> Option<u32> {
        if !self.may_have(Kinds::of(kind)) {
            return None;
        }
        // A regular chain has each kind once, so it is short up to its first group.
        let mut next = if seldom!(self.summary.has(Kinds::IRREGULAR)) { None } else { self.head };
        while let Some(link) = next {
            if link.kind == kind {
                return Some(link.value);
            }
            next = if seldom!(link.kind == GROUP) { None } else { link.next };
        }
        core::hint::cold_path();
        self.find(cx, kind).map(|applied| applied.value())
    }

    /// The offset of each annotation and the member that it names, the latest first. Groups are not opened.
    pub fn annotations(&self) -> impl Iterator<Item = (u32, u32)> {
        core::iter::successors(self.head, |link| link.next).map(|link| (link.offset, link.member))
    }
}

impl<'a> Decorations<'a> {
    /// The latest decoration of that kind.
    #[inline(never)]
    pub fn find<'c: 'a>(&self, cx: &Context<'c>, kind: Decoration) -> Option<Applied<'a>> {
        // A chain can be long and asked about often, so the search is charged for.
        self.iter(cx).take_while(|_| cx.spend(1).is_ok()).find(|applied| applied.kind == kind)
    }

    /// Every decoration, the latest first.
    #[inline]
    pub fn iter<'r, 'c: 'a>(&self, cx: &'r Context<'c>) -> Iter<'r, 'a, 'c> {
        Iter { cx, next: self.head, in_group: None }
    }
}

pub(crate) struct Iter<'r, 'a, 'c> {
    cx: &'r Context<'c>,
    next: Option<&'a Link<'a>>,
    /// The rest of a group's chain, and the link that applies it.
    in_group: Option<(&'a Link<'a>, &'a Link<'a>)>,
}

impl<'a, 'c: 'a> Iterator for Iter<'_, 'a, 'c> {
    type Item = Applied<'a>;

    #[cfg_attr(feature = "fast", inline(always))]
    fn next(&mut self) -> Option<Applied<'a>> {
        if self.in_group.is_none() {
            let link = self.next?;
            if let Some(applied) = self.cx.applied(link) {
                self.next = link.next;
                return Some(applied);
            }
        }
        self.next_with_groups()
    }
}

impl<'a, 'c: 'a> Iter<'_, 'a, 'c> {
    #[cold]
    fn next_with_groups(&mut self) -> Option<Applied<'a>> {
        loop {
            if let Some((link, applier)) = self.in_group {
                self.in_group = link.next.map(|next| (next, applier));
                self.cx.spend(1).ok()?;
                match self.cx.applied(link).filter(|_| link.offset < applier.offset) {
                    Some(applied) => return Some(Applied { is_from_group: true, ..applied }),
                    None => continue,
                }
            }
            let link = self.next?;
            self.next = link.next;
            if let Some(applied) = self.cx.applied(link) {
                return Some(applied);
            }
            self.in_group = self.cx.group_of(link).head.map(|first| (first, link));
        }
    }
}

impl<'a> Context<'a> {
    /// What the link's annotation says, unless it applies a group.
    #[cfg_attr(feature = "fast", inline(always))]
    fn applied(&self, link: &Link) -> Option<Applied<'a>> {
        let words = self.words_at(link.offset);
        let op = Op(*words.first()? as u16);
        let skipped = match op {
            Op::Decorate | Op::DecorateId | Op::DecorateString => 2,
            Op::GroupDecorate | Op::GroupMemberDecorate => return None,
            _ => 3,
        };
        let (&kind, params) = decode::from(words, skipped).split_first()?;
        Some(Applied { kind: Decoration(kind), params, op, is_from_group: false })
    }

    fn group_of(&self, link: &Link) -> Decorations<'a> {
        let [_, group] = decode::first(self.words_at(link.offset));
        self.decorations(group)
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn decorated(&self, def: Def<'a>) -> Option<&'a Decorated<'a>> {
        def.slot.get().ok().map(|row| self.arena.get(row))
    }

    /// The id's own decorations.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn decorations(&self, id: Id) -> Decorations<'a> {
        self.decorated(self.def(id)).map_or(Decorations::NONE, |row| row.own.get())
    }

    /// The decorations of all of the id's members together. `Type::member_decorations` has them one by one.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn member_decorations(&self, id: Id) -> Decorations<'a> {
        self.decorated(self.def(id)).map_or(Decorations::NONE, |row| row.members.get())
    }

    /// A record's own decorations and those of its members, unless it has none.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn all_decorations(&self, def: Def<'a>) -> Option<[Decorations<'a>; 2]> {
        self.decorated(def).map(|row| [row.own.get(), row.members.get()])
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn is_decorated(&self, id: Id, kind: Decoration) -> bool {
        self.decorations(id).has(self, kind)
    }

    /// The chain with one more link.
    #[cfg_attr(feature = "fast", inline(always))]
    fn linked(&self, chain: Decorations<'a>, link: Link<'a>) -> Check<Decorations<'a>> {
        let added =
            if link.kind == GROUP { rare!(self, self.group_kinds(&Link { ..link })) } else { Kinds::of(link.kind) };
        Ok(Decorations {
            summary: chain.summary | added | Kinds::IRREGULAR.when(chain.summary.has(added)),
            head: Some(self.arena.keep(Link { next: chain.head, ..link })?),
        })
    }

    /// What the link's group held when it was applied.
    #[cold]
    fn group_kinds(&self, link: &Link<'a>) -> Kinds {
        let group = self.group_of(link);
        if group.head.is_none_or(|latest| latest.offset < link.offset) {
            return group.summary.without(Kinds::IRREGULAR);
        }
        let alone = Link { next: None, ..*link };
        let applied = Decorations { summary: Kinds::NONE, head: Some(&alone) }.iter(self);
        applied.fold(Kinds::NONE, |all, applied| all | Kinds::of(applied.kind))
    }

    /// Applies the current annotation, with this decoration and parameter, to a record or to one of its members.
    /// Returns what was there before.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn decorate(
        &self,
        record: &Cell<Def<'a>>,
        member: Option<u32>,
        [kind, value]: [u32; 2],
    ) -> Check<Decorations<'a>> {
        let def = record.get();
        let row = match self.decorated(def) {
            Some(row) => row,
            None => {
                let none = || Cell::new(Decorations::NONE);
                let row =
                    self.arena.put(Decorated { own: none(), members: none(), slot: Cell::new(self.slot(def)) })?;
                record.set(Def { flags: def.flags | Flags::DECORATED, slot: Slot::handle(row), ..def });
                self.arena.get(row)
            }
        };
        let chain = if member.is_some() { &row.members } else { &row.own };
        let link = Link {
            next: None,
            offset: self.at.get(),
            member: member.unwrap_or_default(),
            kind: Decoration(kind),
            value,
        };
        Ok(chain.replace(self.linked(chain.get(), link)?))
    }

    /// Sorts a struct's member decorations by member, the earliest first. Those out of range are left out.
    /// From here on, all of them together are irregular only if one member's are, or one is out of range.
    pub(super) fn decorations_by_member(&self, id: Id, count: usize) -> Check<&'a [Decorations<'a>]> {
        let Some(row) = self.decorated(self.def(id)).filter(|row| !row.members.get().is_empty()) else {
            return Ok(&[]);
        };
        let (members, mut summary) = (self.arena.slice(count, |_| Decorations::NONE)?, Kinds::NONE);
        for link in core::iter::successors(row.members.get().head, |link| link.next) {
            let Some(member) = members.get_mut(link.member as usize) else {
                summary |= Kinds::IRREGULAR;
                continue;
            };
            *member = self.linked(*member, Link { ..*link })?;
            summary |= member.summary;
        }
        row.members.update(|all| Decorations { summary, ..all });
        Ok(members)
    }
}
