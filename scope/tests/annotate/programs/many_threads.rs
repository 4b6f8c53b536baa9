//! Prints how many bytes of memory each of 10,000 threads left behind with its two calls.

const THREADS: usize = 10_000;

#[scope::profile]
fn work() {
    scope::region!("inner");
}

fn resident_kib() -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let value = status
        .split_once("VmRSS:")
        .unwrap()
        .1
        .split_whitespace()
        .next();
    value.unwrap().parse().unwrap()
}

fn main() -> Result<(), scope::Error> {
    let session = scope::init("run")?;
    std::thread::spawn(work).join().unwrap();
    let before = resident_kib();
    for _ in 1..THREADS {
        std::thread::spawn(work).join().unwrap();
    }
    println!("{}", (resident_kib() - before) * 1024 / THREADS);
    session.finish()
}
