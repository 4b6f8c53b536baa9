//! Parents across threads.

use scope::{Parent, internal};

use super::Out;

/// `scope_parent` of the header.
type Words = [u64; 4];

#[unsafe(no_mangle)]
extern "C" fn scope_get_parent(parent: Out<'_, Words>) {
    if let Some(parent) = parent {
        parent.write(Parent::current().words());
    }
}

#[unsafe(no_mangle)]
extern "C" fn scope_adopt(parent: Option<&Words>) {
    if let Some(&words) = parent {
        Parent::from_words(words).adopt().into_epoch();
    }
}

#[unsafe(no_mangle)]
extern "C" fn scope_release(parent: Option<&Words>) {
    if let Some(&words) = parent {
        internal::release(Parent::from_words(words).epoch());
    }
}
