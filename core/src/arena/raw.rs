//! The core's only `unsafe`: handing out parts of an uninitialised buffer.
//!
//! Lasting values grow from the bottom and are never freed. Temporary ones grow from the top, and are freed
//! when their scope ends. No destructor runs.

use super::{Blank, Check, Stop};
use core::cell::Cell;
use core::marker::PhantomData;
use core::mem::MaybeUninit;
use core::ptr::NonNull;

/// Every allocation starts at a multiple of this and takes a multiple of it.
const ALIGN: usize = 8;

/// Ties a value to one arena: no other lifetime converts to or from `'a`.
type Brand<'a> = PhantomData<Cell<&'a ()>>;

/// Where offsets count from. The [`Marks`] stand just before, and room for one header before those.
#[derive(Clone, Copy)]
pub(crate) struct Arena<'a> {
    base: NonNull<u8>,
    brand: Brand<'a>,
}

struct Marks {
    /// `low..high` is free, and `low <= high <= size`.
    low: Cell<u32>,
    high: Cell<usize>,
    size: u32,
    header_bytes: u32,
    least_free: Cell<u32>,
    scopes: Cell<u32>,
    exhausted: Cell<bool>,
}

const MARKS: usize = bytes_for::<Marks>(1);

/// A reference into the arena, in half the room.
pub(crate) struct Handle<'a, T>(u32, PhantomData<Cell<&'a T>>);

impl<T> Clone for Handle<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Handle<'_, T> {}

/// A handle, or else a number of 31 bits with its sign.
pub(crate) struct Slot<'a, T>(u32, PhantomData<Cell<&'a T>>);

impl<T> Clone for Slot<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Slot<'_, T> {}

impl<'a, T> Slot<'a, T> {
    #[cfg_attr(feature = "fast", inline(always))]
    pub const fn number(number: u32) -> Self {
        Self(number << 1, PhantomData)
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn handle(handle: Handle<'a, T>) -> Self {
        // A handle is aligned, so its low bit is free.
        Self(handle.0 | 1, PhantomData)
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn get(self) -> Result<Handle<'a, T>, u32> {
        if self.0 & 1 != 0 { Ok(Handle(self.0 - 1, PhantomData)) } else { Err((self.0 as i32 >> 1) as u32) }
    }
}

/// The room for `count` values, or more than any arena has.
#[cfg_attr(feature = "fast", inline(always))]
const fn bytes_for<T>(count: usize) -> usize {
    const { assert!(align_of::<T>() <= ALIGN && size_of::<T>() > 0) };
    if seldom!(count > (u32::MAX as usize - ALIGN) / size_of::<T>()) {
        return u32::MAX as usize;
    }
    (count * size_of::<T>() + ALIGN - 1) & !(ALIGN - 1)
}

/// # Safety
/// `start` must be aligned, and own room for `count` values for all of `'r`.
#[cfg_attr(feature = "fast", inline(always))]
unsafe fn fill<'r, T>(start: NonNull<T>, count: usize, mut value: impl FnMut(usize) -> T) -> &'r mut [T] {
    // SAFETY: each slot is in the caller's room, and is written before the slice is made.
    unsafe {
        (0..count).for_each(|index| start.add(index).write(value(index)));
        NonNull::slice_from_raw_parts(start, count).as_mut()
    }
}

impl Arena<'_> {
    /// Runs `work` with an arena of a fresh lifetime and with room for a header, unless the scratch is too small for
    /// even that. `input` passes through so that it may be stored there.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn with<I, R>(
        scratch: &mut [MaybeUninit<u8>],
        header_bytes: u16,
        input: &I,
        work: impl for<'a> FnOnce(Arena<'a>, &'a I) -> R,
    ) -> Option<R> {
        let header_bytes = bytes_for::<u8>(header_bytes.into());
        let aligned = scratch.get_mut(scratch.as_ptr().addr().wrapping_neg() % ALIGN..)?;
        // Offsets must fit a handle.
        let size = aligned.len().checked_sub(header_bytes + MARKS)?.min(u32::MAX as usize) & !(ALIGN - 1);
        let marks = Marks {
            low: Cell::new(0),
            high: Cell::new(size),
            size: size as u32,
            header_bytes: header_bytes as u32,
            least_free: Cell::new(size as u32),
            scopes: Cell::new(0),
            exhausted: Cell::new(false),
        };
        // SAFETY: the scratch is aligned, and has room for the header and the marks.
        let base = unsafe {
            let start = NonNull::from(aligned).cast::<u8>().add(header_bytes);
            start.cast().write(marks);
            start.add(MARKS)
        };
        Some(work(Arena { base, brand: PhantomData }, input))
    }
}

impl<'a> Arena<'a> {
    #[cfg_attr(feature = "fast", inline(always))]
    fn marks(&self) -> &'a Marks {
        // SAFETY: `with` wrote them there for good.
        unsafe { self.base.sub(MARKS).cast().as_ref() }
    }

    /// The most bytes that were in use at once.
    pub fn peak(&self) -> usize {
        let marks = self.marks();
        marks.header_bytes as usize + MARKS + (marks.size - marks.least_free.get().min(self.free() as u32)) as usize
    }

    pub fn is_exhausted(&self) -> bool {
        self.marks().exhausted.get()
    }

    #[cfg_attr(feature = "fast", inline(always))]
    fn low(&self) -> usize {
        self.marks().low.get() as usize
    }

    #[cfg_attr(feature = "fast", inline(always))]
    fn free(&self) -> usize {
        self.marks().high.get() - self.low()
    }

    #[cfg_attr(feature = "fast", inline(always))]
    fn exhaust(&self) -> Stop {
        self.marks().exhausted.set(true);
        Stop::unlikely()
    }

    #[cfg_attr(feature = "fast", inline(always))]
    fn reserve<T>(&self, count: usize) -> Check<NonNull<T>> {
        let start = self.low();
        let Some(end) = start.checked_add(bytes_for::<T>(count)).filter(|&end| end <= self.marks().high.get()) else {
            return Err(self.exhaust());
        };
        self.marks().low.set(end as u32);
        // SAFETY: `start <= size`, so the pointer stays in the scratch.
        Ok(unsafe { self.base.add(start) }.cast())
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn slice<T>(&self, count: usize, value: impl FnMut(usize) -> T) -> Check<&'a mut [T]> {
        // SAFETY: reserved room is aligned, and is never handed out again.
        Ok(unsafe { fill(self.reserve(count)?, count, value) })
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn put<T>(&self, value: T) -> Check<Handle<'a, T>> {
        let offset = self.marks().low.get();
        // SAFETY: the room was just reserved.
        unsafe { self.reserve::<T>(1)?.write(value) };
        Ok(Handle(offset, PhantomData))
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn get<T>(&self, handle: Handle<'a, T>) -> &'a T {
        // SAFETY: by its brand, the handle came from this arena's `put`, which wrote a `T` there for good.
        unsafe { self.base.add(handle.0 as usize).cast().as_ref() }
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn keep<T: 'a>(&self, value: T) -> Check<&'a T> {
        Ok(self.get(self.put(value)?))
    }

    /// Runs `work` with room that is free again afterwards.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn temp<R>(&self, work: impl for<'t> FnOnce(Temp<'t, 'a>) -> R) -> R {
        let (high, outer) = (self.marks().high.get(), self.marks().scopes.get());
        self.marks().scopes.set(outer + 1);
        let result = work(Temp { arena: self, scope: outer + 1 });
        self.marks().least_free.set(self.marks().least_free.get().min(self.free() as u32));
        self.marks().high.set(high);
        self.marks().scopes.set(outer);
        result
    }
}

/// A table comes in groups of so many rows, so that a loop over it has no remainder.
const GROUP: usize = 8;

/// An arena that has a header `H`, and starts with a lead `L` and a table of `T`. Their offsets are constants, so that
/// one register reaches all of them. Those of the table and of the header's end are small, which makes for short code.
pub(crate) struct Front<'a, L, H, T> {
    arena: Arena<'a>,
    len: u32,
    parts: PhantomData<Cell<&'a (L, H, T)>>,
}

impl<L, H, T> Clone for Front<'_, L, H, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<L, H, T> Copy for Front<'_, L, H, T> {}

impl<'a, L, H, T> core::ops::Deref for Front<'a, L, H, T> {
    type Target = Arena<'a>;

    #[inline(always)]
    fn deref(&self) -> &Arena<'a> {
        &self.arena
    }
}

impl<'a, L, H: Blank, T: Copy> Front<'a, L, H, T> {
    const HEADER: usize = bytes_for::<H>(1);
    const TABLE: usize = bytes_for::<L>(1);

    /// Fills an arena that is still empty.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn new(
        arena: Arena<'a>,
        lead: L,
        prepare_header: impl FnOnce(&mut H),
        len: u32,
        row: impl FnOnce(Handle<'a, L>) -> T,
    ) -> Check<Self> {
        type Bits = [MaybeUninit<u64>; 2];
        let groups = len as usize / GROUP + 1;
        let end = Self::TABLE.saturating_add(bytes_for::<[T; GROUP]>(groups));
        if arena.low() != 0 || arena.marks().header_bytes as usize != Self::HEADER || end > arena.marks().high.get() {
            return Err(arena.exhaust());
        }
        arena.marks().low.set(end as u32);
        let front = Self { arena, len, parts: PhantomData };
        // SAFETY: the header has its room, that up to `end` was just reserved, and each part is written before it is read.
        unsafe {
            arena.base.cast().write(lead);
            let mut header = arena.base.sub(MARKS + Self::HEADER).cast();
            header.write(H::BLANK);
            prepare_header(header.as_mut());
            // Where the compiler sees a row's fields, it stores them one by one.
            const { assert!(size_of::<T>() == size_of::<Bits>()) };
            let bits: Bits = core::mem::transmute_copy(&row(front.lead()));
            fill(arena.base.add(Self::TABLE).cast(), groups, |_| [bits; GROUP]);
        }
        Ok(front)
    }

    #[inline(always)]
    pub fn lead(&self) -> Handle<'a, L> {
        Handle(0, PhantomData)
    }

    #[inline(always)]
    pub fn header(&self) -> &'a H {
        // SAFETY: `new` wrote it there for good.
        unsafe { self.base.sub(MARKS + Self::HEADER).cast().as_ref() }
    }

    /// The table, with at least one row more than was asked for.
    #[inline(always)]
    pub fn groups(&self) -> &'a [[Cell<T>; GROUP]] {
        let count = self.len as usize / GROUP + 1;
        // SAFETY: `new` wrote so many there for good, and `Cell<T>` is laid out as `T`.
        unsafe { NonNull::slice_from_raw_parts(self.base.add(Self::TABLE).cast(), count).as_ref() }
    }

    #[inline(always)]
    pub fn rows(&self) -> &'a [Cell<T>] {
        // SAFETY: these are the first rows of `groups`.
        unsafe { NonNull::slice_from_raw_parts(self.base.add(Self::TABLE).cast(), self.len as usize).as_ref() }
    }

    #[inline(always)]
    pub fn row_or_first(&self, index: u32) -> &'a Cell<T> {
        let index = if index < self.len { index as usize } else { 0 };
        // SAFETY: this is a row of `groups`, which is never empty.
        unsafe { self.base.add(Self::TABLE).cast::<Cell<T>>().add(index).as_ref() }
    }
}

/// Lends room until the end of one [`Arena::temp`] scope.
#[derive(Clone, Copy)]
pub(crate) struct Temp<'t, 'a> {
    arena: &'t Arena<'a>,
    scope: u32,
}

impl<'t, 'a> Temp<'t, 'a> {
    /// Runs `work` in an inner scope. This one lends nothing until it ends.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn nested<R>(self, work: impl for<'i> FnOnce(Temp<'i, 'a>) -> R) -> R {
        self.arena.temp(work)
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn slice<T>(self, count: usize, value: impl FnMut(usize) -> T) -> Check<&'t mut [T]> {
        let (arena, bytes) = (self.arena, bytes_for::<T>(count));
        // Room taken while an inner scope is open would be freed with that scope.
        if bytes > arena.free() || self.scope != arena.marks().scopes.get() {
            return Err(arena.exhaust());
        }
        arena.marks().high.set(arena.marks().high.get() - bytes);
        // SAFETY: the room lies in the scratch, is aligned, and is not handed out again before `'t` ends.
        Ok(unsafe { fill(arena.base.add(arena.marks().high.get()).cast(), count, value) })
    }
}

/// Hands out room that outlives the arena, for as long as the scratch is borrowed.
#[cfg(feature = "admission")]
#[derive(Clone, Copy)]
pub(crate) struct Lender<'s, 'a>(Arena<'a>, PhantomData<Cell<&'s ()>>);

#[cfg(feature = "admission")]
impl Arena<'_> {
    /// [`Self::with`], for work whose result lives in the scratch. What it leaves of the scratch stays in `scratch`.
    #[inline(always)]
    pub fn lending<'s, I, R>(
        scratch: &mut &'s mut [MaybeUninit<u8>],
        header_bytes: u16,
        input: &I,
        work: impl for<'a> FnOnce(Arena<'a>, Lender<'s, 'a>, &'a I) -> R,
    ) -> Option<R> {
        let (result, rest) = Self::with(core::mem::take(scratch), header_bytes, input, |arena, input| {
            let result = work(arena, Lender(arena, PhantomData), input);
            // SAFETY: the free room lies in the scratch.
            let start = unsafe { arena.base.add(arena.low()) };
            (result, NonNull::slice_from_raw_parts(start.cast(), arena.free()))
        })?;
        // SAFETY: the scratch is borrowed for all of `'s`, and no part of this room was lent.
        *scratch = unsafe { { rest }.as_mut() };
        Some(result)
    }
}

#[cfg(feature = "admission")]
impl<'s> Lender<'s, '_> {
    #[inline(always)]
    pub fn slice<T: 's>(self, count: usize, value: impl FnMut(usize) -> T) -> Check<&'s mut [T]> {
        // SAFETY: reserved room is aligned and never handed out again, and the scratch is borrowed for all of `'s`.
        Ok(unsafe { fill(self.0.reserve(count)?, count, value) })
    }
}

/// The first room of a [`List`]. Nothing else reads or writes it.
pub(crate) struct Room<T, const N: usize>(Cell<MaybeUninit<[T; N]>>);

impl<T, const N: usize> Default for Room<T, N> {
    #[inline(always)]
    fn default() -> Self {
        Self(Cell::new(MaybeUninit::uninit()))
    }
}

/// A growing array. When it moves, slices taken earlier stay readable but no longer follow it.
pub(crate) struct List<'a, T> {
    /// Room for `capacity` values, of which the first `len` are initialised.
    start: Cell<NonNull<T>>,
    len: Cell<u32>,
    capacity: Cell<u32>,
    brand: Brand<'a>,
}

impl<T> Blank for List<'_, T> {
    const BLANK: Self =
        Self { start: Cell::new(NonNull::dangling()), len: Cell::new(0), capacity: Cell::new(0), brand: PhantomData };
}

impl<'a, T: Copy + 'a> List<'a, T> {
    /// Appends a value, and returns its index.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn push(&self, arena: &Arena<'a>, value: T) -> Check<u32> {
        let index = self.len.get();
        if self.is_full() {
            self.grow(arena)?;
        }
        // SAFETY: `index < capacity`, and all other access to the room goes through `Cell`.
        unsafe { self.start.get().add(index as usize).write(value) };
        self.len.set(index + 1);
        Ok(index)
    }

    /// Empties the list, and gives it this room.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn start_in<const N: usize>(&self, room: &'a Room<T, N>) {
        self.start.set(NonNull::from(&room.0).cast());
        self.len.set(0);
        self.capacity.set(N as u32);
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn is_full(&self) -> bool {
        self.len.get() == self.capacity.get()
    }

    #[cold]
    #[inline(never)]
    fn grow(&self, arena: &Arena<'a>) -> Check {
        let capacity = self.capacity.get().saturating_mul(2).max(8);
        let start = arena.reserve::<T>(capacity as usize)?;
        if !self.is_empty() {
            // SAFETY: the new room is larger than the old, and apart from it.
            unsafe { start.copy_from_nonoverlapping(self.start.get(), self.len.get() as usize) };
        }
        self.start.set(start);
        self.capacity.set(capacity);
        Ok(())
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn cells(&self) -> &'a [Cell<T>] {
        // SAFETY: these values are initialised and never freed, and `Cell<T>` is laid out as `T`.
        unsafe { NonNull::slice_from_raw_parts(self.start.get().cast(), self.len.get() as usize).as_ref() }
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn len(&self) -> u32 {
        self.len.get()
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn is_empty(&self) -> bool {
        self.len.get() == 0
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn get(&self, index: u32) -> Option<T> {
        self.cells().get(index as usize).map(Cell::get)
    }

    #[cfg_attr(feature = "fast", inline(always))]
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = T> + ExactSizeIterator + Clone + use<'a, T> {
        self.cells().iter().map(Cell::get)
    }

    /// The values at `start..end`.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn range(
        &self,
        start: u32,
        end: u32,
    ) -> impl DoubleEndedIterator<Item = T> + ExactSizeIterator + Clone + use<'a, T> {
        self.cells().get(start as usize..end as usize).unwrap_or_default().iter().map(Cell::get)
    }

    /// Empties the list, and keeps its room.
    #[cfg_attr(feature = "fast", inline(always))]
    pub fn clear(&self) {
        self.len.set(0);
    }
}
