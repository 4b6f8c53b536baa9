//! Asks the dynamic loader which of the files that it has loaded an address lies in.

use std::ffi::{c_int, c_void};
use std::ops::Range;

/// One stretch of an executable or a library in memory, such as its code.
#[derive(Debug)]
pub struct Segment {
    /// Where it is.
    pub addresses: Range<usize>,
    /// Whether it is of a library, and not of the program's own file.
    pub is_of_library: bool,
}

/// The loaded segment that holds `address`. It allocates nothing, but takes the loader's lock.
pub fn segment_of(address: usize) -> Option<Segment> {
    type Search = (usize, Option<Segment>);
    unsafe extern "C" fn look(
        info: *mut libc::dl_phdr_info,
        _: usize,
        search: *mut c_void,
    ) -> c_int {
        // SAFETY: the loader describes one file, and passes on the `Search` from below.
        let (info, (address, found)) = unsafe { (&*info, &mut *search.cast::<Search>()) };
        // SAFETY: the file has that many program headers.
        let headers = unsafe { std::slice::from_raw_parts(info.dlpi_phdr, info.dlpi_phnum.into()) };
        // SAFETY: the name is null or a string. The program's own is empty.
        let is_of_library = unsafe { info.dlpi_name.as_ref() }.is_some_and(|&first| first != 0);
        for header in headers.iter().filter(|it| it.p_type == libc::PT_LOAD) {
            let start = info.dlpi_addr.wrapping_add(header.p_vaddr) as usize;
            let addresses = start..start + header.p_memsz as usize;
            if addresses.contains(address) {
                *found = Some(Segment {
                    addresses,
                    is_of_library,
                });
                return 1;
            }
        }
        0
    }
    let mut search: Search = (address, None);
    // SAFETY: `look` takes its last argument for what it is.
    unsafe { libc::dl_iterate_phdr(Some(look), (&raw mut search).cast()) };
    search.1
}
