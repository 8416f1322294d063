//! Fixed-size work areas for the graph algorithms, which cannot panic on an index.

use super::{Check, Temp, unlikely_none};
use core::cell::Cell;

/// One value for each node. Out of range, a read gives the default and a write does nothing.
#[derive(Clone, Copy)]
pub(crate) struct Column<'t, T>(pub &'t [Cell<T>]);

impl<T: Copy + Default> Column<'_, T> {
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn get(self, index: u32) -> T {
        unlikely_none(self.0.get(index as usize)).map_or_default(Cell::get)
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn set(self, index: u32, value: T) {
        if let Some(cell) = self.0.get(index as usize) {
            cell.set(value);
        }
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn replace(self, index: u32, value: T) -> T {
        self.0.get(index as usize).map_or_default(|cell| cell.replace(value))
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn update(self, index: u32, change: impl FnOnce(T) -> T) {
        if let Some(cell) = self.0.get(index as usize) {
            cell.update(change);
        }
    }
}

/// A stack whose user knows how deep it can get.
pub(crate) struct Stack<'t, T> {
    items: &'t mut [T],
    len: usize,
}

impl<'t, T: Copy> Stack<'t, T> {
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn into_items(self) -> &'t mut [T] {
        self.items.get_mut(..self.len).unwrap_or_default()
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn push(&mut self, value: T) {
        debug_assert!(self.len < self.items.len());
        if let Some(slot) = self.items.get_mut(self.len) {
            *slot = value;
            self.len += 1;
        }
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn pop(&mut self) -> Option<T> {
        self.len = self.len.checked_sub(1)?;
        self.items.get(self.len).copied()
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn items(&mut self) -> &mut [T] {
        self.items.get_mut(..self.len).unwrap_or_default()
    }
}

impl<'t> Temp<'t, '_> {
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn column<T: Copy>(self, len: u32, value: T) -> Check<Column<'t, T>> {
        Ok(Column(self.slice(len as usize, |_| Cell::new(value))?))
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn stack<T: Copy + Default>(self, capacity: u32) -> Check<Stack<'t, T>> {
        Ok(Stack { items: self.slice(capacity as usize, |_| T::default())?, len: 0 })
    }
}

#[cfg(feature = "admission")]
impl<'s> super::Lender<'s, '_> {
    #[inline(always)]
    pub fn stack<T: Copy + Default + 's>(self, capacity: u32) -> Check<Stack<'s, T>> {
        Ok(Stack { items: self.slice(capacity as usize, |_| T::default())?, len: 0 })
    }
}
