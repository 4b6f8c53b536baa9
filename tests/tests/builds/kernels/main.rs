unsafe extern "C" {
    safe fn answer() -> std::ffi::c_int;
}

fn main() {
    println!("{}", answer());
}
