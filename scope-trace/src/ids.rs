//! Numbers that name things, each of its own type so that one cannot be taken for another.

use std::fmt;

use crate::wire::Wire;

macro_rules! ids {
    ($($(#[$doc:meta])+ $name:ident,)+) => {$(
        $(#[$doc])+
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $name {
            /// The id of the item at `index`, in a table of fewer than 2^32.
            #[inline(always)]
            pub const fn at(index: usize) -> Self {
                Self(index as u32)
            }

            /// Its place in its table.
            #[inline(always)]
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        impl Wire for $name {
            fn put(&self, out: &mut Vec<u8>) {
                self.0.put(out);
            }
            fn take(bytes: &mut &[u8]) -> Option<Self> {
                u32::take(bytes).map(Self)
            }
        }
    )+};
}

ids! {
    /// A region, by its place in a table of regions.
    RegionId,
    /// A call path, by its place in a call tree.
    NodeId,
    /// A thread, by its place among the threads of its rank.
    ThreadId,
    /// A process, by the number that its launcher or its program gave it.
    RankId,
    /// A function that an address was found in, by its place in a table of functions.
    FunctionId,
    /// A source file, by its place in a table of files.
    FileId,
}
