//! The encoding shared by `.spx` sections and journal notes.
//!
//! | Value | Bytes |
//! |---|---|
//! | number | little-endian, at its own width |
//! | `bool`, enum | one byte |
//! | option | a `bool`, then the value if it is true |
//! | string, list, map | a `u64` count, then the UTF-8 bytes, items or pairs |
//! | struct | its fields in order |

use std::collections::BTreeMap;
use std::path::PathBuf;

/// A value with a fixed encoding.
pub trait Wire: Sized {
    /// Appends the value.
    fn put(&self, out: &mut Vec<u8>);
    /// Takes a value off the front of `bytes`, unless they are too few or make no sense.
    fn take(bytes: &mut &[u8]) -> Option<Self>;
}

macro_rules! wire_numbers {
    ($($number:ty),+) => {$(
        impl Wire for $number {
            #[inline]
            fn put(&self, out: &mut Vec<u8>) {
                out.extend_from_slice(&self.to_le_bytes());
            }
            #[inline]
            fn take(bytes: &mut &[u8]) -> Option<Self> {
                let (number, rest) = bytes.split_first_chunk()?;
                *bytes = rest;
                Some(Self::from_le_bytes(*number))
            }
        }
    )+};
}
wire_numbers!(u8, u16, u32, i32, u64, i64, f64);

/// Encodes a struct as the listed fields.
macro_rules! wire_struct {
    ($name:ty: $($field:ident),+) => {
        impl $crate::wire::Wire for $name {
            #[inline]
            fn put(&self, out: &mut Vec<u8>) {
                $($crate::wire::Wire::put(&self.$field, out);)+
            }
            #[inline]
            fn take(bytes: &mut &[u8]) -> Option<Self> {
                Some(Self { $($field: $crate::wire::Wire::take(bytes)?),+ })
            }
        }
    };
}
pub(crate) use wire_struct;

/// Encodes an enum as a code, followed by the variant's fields if it has any.
macro_rules! wire_enum {
    ($name:ty: $($variant:ident $({ $($field:ident),+ })? = $code:literal),+ $(,)?) => {
        impl $crate::wire::Wire for $name {
            fn put(&self, out: &mut Vec<u8>) {
                match self {$(
                    Self::$variant $({ $($field),+ })? => {
                        out.push($code);
                        $($($crate::wire::Wire::put($field, out);)+)?
                    }
                )+}
            }
            fn take(bytes: &mut &[u8]) -> Option<Self> {
                match <u8 as $crate::wire::Wire>::take(bytes)? {
                    $($code => Some(Self::$variant $({
                        $($field: $crate::wire::Wire::take(bytes)?),+
                    })?),)+
                    _ => None,
                }
            }
        }
    };
}
pub(crate) use wire_enum;

impl Wire for bool {
    fn put(&self, out: &mut Vec<u8>) {
        out.push(u8::from(*self));
    }
    fn take(bytes: &mut &[u8]) -> Option<Self> {
        u8::take(bytes).map(|byte| byte != 0)
    }
}

impl<T: Wire> Wire for Option<T> {
    fn put(&self, out: &mut Vec<u8>) {
        self.is_some().put(out);
        if let Some(value) = self {
            value.put(out);
        }
    }
    fn take(bytes: &mut &[u8]) -> Option<Self> {
        if bool::take(bytes)? {
            T::take(bytes).map(Some)
        } else {
            Some(None)
        }
    }
}

impl<A: Wire, B: Wire> Wire for (A, B) {
    fn put(&self, out: &mut Vec<u8>) {
        self.0.put(out);
        self.1.put(out);
    }
    fn take(bytes: &mut &[u8]) -> Option<Self> {
        Some((A::take(bytes)?, B::take(bytes)?))
    }
}

impl Wire for String {
    fn put(&self, out: &mut Vec<u8>) {
        (self.len() as u64).put(out);
        out.extend_from_slice(self.as_bytes());
    }
    fn take(bytes: &mut &[u8]) -> Option<Self> {
        let length = usize::try_from(u64::take(bytes)?).ok()?;
        str::from_utf8(bytes.split_off(..length)?)
            .ok()
            .map(str::to_owned)
    }
}

/// As its bytes, which need not be UTF-8.
impl Wire for PathBuf {
    fn put(&self, out: &mut Vec<u8>) {
        self.as_os_str().as_encoded_bytes().to_vec().put(out);
    }
    fn take(bytes: &mut &[u8]) -> Option<Self> {
        let path = Vec::<u8>::take(bytes)?;
        #[cfg(unix)]
        return Some(
            <std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(path).into(),
        );
        #[cfg(not(unix))]
        Some(String::from_utf8_lossy(&path).into_owned().into())
    }
}

impl<T: Wire> Wire for Vec<T> {
    fn put(&self, out: &mut Vec<u8>) {
        (self.len() as u64).put(out);
        self.iter().for_each(|item| item.put(out));
    }
    fn take(bytes: &mut &[u8]) -> Option<Self> {
        let count = u64::take(bytes)?;
        // No more is reserved than the bytes that are there, so a false count costs no memory.
        let possible = bytes.len() / size_of::<T>().max(1);
        let mut items = Self::with_capacity(count.min(possible as u64) as usize);
        for _ in 0..count {
            items.push(T::take(bytes)?);
        }
        Some(items)
    }
}

impl<K: Wire + Ord, V: Wire> Wire for BTreeMap<K, V> {
    fn put(&self, out: &mut Vec<u8>) {
        (self.len() as u64).put(out);
        for (key, value) in self {
            key.put(out);
            value.put(out);
        }
    }
    fn take(bytes: &mut &[u8]) -> Option<Self> {
        Vec::take(bytes).map(Self::from_iter)
    }
}
