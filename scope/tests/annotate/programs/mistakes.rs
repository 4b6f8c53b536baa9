//! Each marked line has one mistake, which the compiler must report on that line.

#[scope::profile]
pub fn wrong_result() -> u32 {
    let text = "one";
    text // E0308
}

#[scope::profile]
pub async fn wrong_async_result() -> u32 {
    let text = "one";
    text // E0308
}

pub struct Grid;

#[scope::profile]
impl Grid {
    pub fn unknown_method(&self) {
        self.missing(); // E0599
    }

    pub async fn immutable(&self, n: u8) -> u8 {
        n += 1; // E0384
        n
    }
}

mod private {
    #[scope::profile]
    fn hidden() {}
}

pub fn visibility() {
    private::hidden(); // E0603
}

pub fn guards_stay_on_their_thread() {
    let guard = scope::Region::new("a").enter();
    std::thread::spawn(move || drop(guard)); // E0277
}
