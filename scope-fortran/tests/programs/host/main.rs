//! A Rust host that calls Fortran, which calls C, which calls back.

use scope::Region;
use scope_fortran as _;

unsafe extern "C" {
    safe fn fortran_kernel();
}

#[unsafe(no_mangle)]
extern "C" fn rust_callback() {
    Region::new("callback").enter().stop();
}

fn main() -> Result<(), scope::Error> {
    for prefix in ["earlier", "t"] {
        let session = scope::init(prefix)?;
        Region::new("shared").enter().stop();
        for _ in 0..2 {
            let _guard = Region::new("rust").enter();
            fortran_kernel();
        }
        assert_eq!(session.stats(Region::new("shared")).calls, 3);
        session.finish()?;
    }
    Ok(())
}
