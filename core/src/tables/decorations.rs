//! The decorations of each id and struct member, as chains of the instructions that apply them.
//!
//! A group is linked, not copied: its decorations count for a target if they stand before the link.

use super::{Context, Def, Flags};
use crate::arena::Check;
use crate::decode::{self, Id};
use crate::grammar::{Decoration, Op};
use core::cell::Cell;

struct Link<'a> {
    next: Option<&'a Link<'a>>,
    /// The offset of the annotation.
    offset: u32,
    member: u32,
}

/// The decorations of one id or one member.
#[derive(Clone, Copy)]
pub(crate) struct Decorations<'a> {
    /// Exact for the core decorations. The extensions' share the top bits.
    summary: u64,
    /// The last annotation comes first.
    head: Option<&'a Link<'a>>,
}

pub(super) struct Decorated<'a> {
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
    /// The annotation that spells it out, and that annotation's opcode.
    pub offset: u32,
    pub op: Op,
    /// The member that it is on, in the chains of a struct's members.
    pub member: u32,
    pub is_from_group: bool,
}

impl Applied<'_> {
    /// The first parameter.
    #[inline(always)]
    pub fn value(&self) -> u32 {
        self.params.first().copied().unwrap_or_default()
    }
}

const EXACT: u32 = 48;

#[inline(always)]
const fn bit(kind: Decoration) -> u64 {
    1 << if kind.0 < EXACT { kind.0 } else { EXACT + kind.0 % (64 - EXACT) }
}

impl Decorations<'_> {
    pub const NONE: Self = Self { summary: 0, head: None };

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.head.is_none()
    }

    /// Whether any of these may be present. The answer is exact for core decorations, those below 48.
    #[inline(always)]
    pub fn may_have(&self, kinds: &[Decoration]) -> bool {
        self.summary & kinds.iter().fold(0, |mask, &kind| mask | bit(kind)) != 0
    }

    #[inline(always)]
    pub fn has(&self, cx: &Context, kind: Decoration) -> bool {
        self.may_have(&[kind]) && (kind.0 < EXACT || self.find(cx, kind).is_some())
    }

    /// The first parameter of that decoration.
    #[inline(always)]
    pub fn value(&self, cx: &Context, kind: Decoration) -> Option<u32> {
        if self.may_have(&[kind]) { self.find(cx, kind).map(|applied| applied.value()) } else { None }
    }
}

impl<'a> Decorations<'a> {
    /// The latest decoration of that kind.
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

    #[inline]
    fn next(&mut self) -> Option<Applied<'a>> {
        loop {
            if let Some((link, applier)) = self.in_group {
                self.in_group = link.next.map(|next| (next, applier));
                self.cx.spend(1).ok()?;
                match self.cx.applied(link).filter(|_| link.offset < applier.offset) {
                    Some(applied) => return Some(Applied { member: applier.member, is_from_group: true, ..applied }),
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
    #[inline(always)]
    fn applied(&self, link: &Link) -> Option<Applied<'a>> {
        let words = self.words_at(link.offset);
        let op = Op(*words.first()? as u16);
        let skipped = match op {
            Op::Decorate | Op::DecorateId | Op::DecorateString => 2,
            Op::GroupDecorate | Op::GroupMemberDecorate => return None,
            _ => 3,
        };
        let (&kind, params) = decode::from(words, skipped).split_first()?;
        Some(Applied {
            kind: Decoration(kind),
            params,
            offset: link.offset,
            op,
            member: link.member,
            is_from_group: false,
        })
    }

    fn group_of(&self, link: &Link) -> Decorations<'a> {
        let [_, group] = decode::first(self.words_at(link.offset));
        self.decorations(group)
    }

    #[inline(always)]
    pub(super) fn decorated(&self, def: Def<'a>) -> Option<&'a Decorated<'a>> {
        if def.flags.has(Flags::DECORATED) { self.ids.decorated.get(def.slot) } else { None }
    }

    /// The id's own decorations.
    #[inline(always)]
    pub fn decorations(&self, id: Id) -> Decorations<'a> {
        self.decorated(self.def(id)).map_or(Decorations::NONE, |row| row.own.get())
    }

    /// The decorations of all of the id's members together. `Type::member_decorations` has them one by one.
    #[inline(always)]
    pub fn member_decorations(&self, id: Id) -> Decorations<'a> {
        self.decorated(self.def(id)).map_or(Decorations::NONE, |row| row.members.get())
    }

    #[inline(always)]
    pub fn is_decorated(&self, id: Id, kind: Decoration) -> bool {
        self.decorations(id).has(self, kind)
    }

    #[inline(always)]
    fn linked(&self, chain: Decorations<'a>, link: Link<'a>) -> Check<Decorations<'a>> {
        let added = match self.applied(&link) {
            Some(applied) => bit(applied.kind),
            None => self.group_summary(&link),
        };
        Ok(Decorations {
            summary: chain.summary | added,
            head: Some(self.arena.keep(Link { next: chain.head, ..link })?),
        })
    }

    #[cold]
    fn group_summary(&self, link: &Link<'a>) -> u64 {
        let alone = Link { next: None, ..*link };
        Decorations { summary: 0, head: Some(&alone) }
            .iter(self)
            .fold(0, |summary, applied| summary | bit(applied.kind))
    }

    /// Applies the current annotation to a record, or to one of its members. Returns what was there before.
    #[inline(always)]
    pub fn decorate(&self, record: &Cell<Def<'a>>, member: Option<u32>) -> Check<Decorations<'a>> {
        let def = record.get();
        let row = match self.decorated(def) {
            Some(row) => row,
            None => {
                let none = || Cell::new(Decorations::NONE);
                let row = self.arena.keep(Decorated { own: none(), members: none(), slot: Cell::new(def.slot) })?;
                record.set(Def {
                    flags: def.flags | Flags::DECORATED,
                    slot: self.push(&self.ids.decorated, row)?,
                    ..def
                });
                row
            }
        };
        let chain = if member.is_some() { &row.members } else { &row.own };
        let link = Link { next: None, offset: self.at.get(), member: member.unwrap_or_default() };
        Ok(chain.replace(self.linked(chain.get(), link)?))
    }

    /// Sorts a struct's member decorations by member, the earliest first. Those out of range are left out.
    pub(super) fn decorations_by_member(&self, id: Id, count: usize) -> Check<&'a [Decorations<'a>]> {
        let all = self.member_decorations(id);
        let members = self.arena.slice(if all.is_empty() { 0 } else { count }, |_| Decorations::NONE)?;
        for link in core::iter::successors(all.head, |link| link.next) {
            if let Some(member) = members.get_mut(link.member as usize) {
                *member = self.linked(*member, Link { ..*link })?;
            }
        }
        Ok(members)
    }
}
