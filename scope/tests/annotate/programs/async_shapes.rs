//! Every shape of async function, under the same rules as `shapes.rs`.

use std::cell::{Cell, RefCell};
use std::error::Error;
use std::fmt::Display;
use std::future::{Future, ready};
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};

use scope::profile;

struct Noisy(&'static str);

impl Drop for Noisy {
    fn drop(&mut self) {
        println!("drop {}", self.0);
    }
}

fn poll<F: Future>(future: Pin<&mut F>) -> Poll<F::Output> {
    future.poll(&mut Context::from_waker(Waker::noop()))
}

fn run<F: Future + Send>(future: F) -> F::Output {
    let mut future = pin!(future);
    loop {
        if let Poll::Ready(output) = poll(future.as_mut()) {
            return output;
        }
    }
}

fn pause() -> impl Future<Output = ()> {
    let mut paused = false;
    std::future::poll_fn(move |_| {
        if std::mem::replace(&mut paused, true) {
            Poll::Ready(())
        } else {
            Poll::Pending
        }
    })
}

#[profile]
async fn coerces(n: u8) -> Result<Box<dyn Fn() -> u8 + Send>, Box<dyn Error + Send + Sync>> {
    pause().await;
    if n == 0 {
        return Ok(Box::new(|| 0));
    }
    let one: u8 = "1".parse()?;
    Ok(Box::new(move || n + one))
}

#[profile]
async fn opaque<T: Display>(value: T) -> Result<impl Display, std::num::ParseIntError> {
    "1".parse::<u8>()?;
    Ok(ready(value).await)
}

/// The closure gets its signature from the function's.
#[profile]
async fn closure() -> Box<dyn Fn(&str) -> &str> {
    pause().await;
    Box::new(|text| &text[1..])
}

#[profile]
async fn diverges() -> ! {
    loop {
        pause().await;
    }
}

/// A `Cell` is `Send`, and a reference to it is not.
#[profile]
async fn not_sync(cell: Cell<u8>, mut sum: u8, #[cfg(false)] absent: u8) -> u8 {
    pause().await;
    sum += cell.get();
    sum
}

#[profile]
async fn borrows(items: &mut [u8], #[expect(unused_variables)] unused: u8) -> &mut [u8] {
    pause().await;
    items
}

#[profile]
async fn temporary_borrows_argument(cell: RefCell<u8>) -> u8 {
    #![expect(unused_variables)]
    let unused = pause().await;
    *cell.borrow()
}

#[profile]
#[rustfmt::skip]
async unsafe fn one_line(n: u8) -> u8 { ready(n).await }

struct Pair(Noisy, Noisy);

#[profile]
impl Pair {
    async fn drop_order(self, b: Noisy, _: Noisy, (d, _): (Noisy, Noisy), _f: Noisy) -> usize {
        let _local = Noisy("local");
        pause().await;
        if b.0.is_empty() {
            drop((self.1, d, b));
        }
        Noisy("temporary").0.len()
    }

    async fn first(&mut self) -> &mut Noisy {
        pause().await;
        &mut self.0
    }
}

trait Source {
    #[profile]
    async fn next(&self) -> u8 {
        ready(1).await
    }
}

impl Source for () {}

#[profile]
fn returns_block(n: u8) -> impl Future<Output = u8> {
    let twice = n * 2;
    async move { ready(twice).await }
}

#[profile]
fn returns_box(n: u8) -> Pin<Box<dyn Future<Output = u8> + Send>> {
    Box::pin(async move {
        if n == 0 {
            0
        } else {
            returns_box(n - 1).await + 1
        }
    })
}

/// The future is the closure's, so this is timed like any other function.
#[profile]
fn returns_factory() -> impl Fn() -> Pin<Box<dyn Future<Output = u8> + Send>> {
    || Box::pin(async { 1 })
}

/// Under `impl Fn`, the parameter's type has to be written out.
#[profile]
async fn opaque_closure() -> impl Fn(&str) -> usize {
    pause().await;
    |text: &str| text.len() + 1
}

fn main() -> Result<(), scope::Error> {
    let session = scope::init("run")?;
    assert_eq!(run(coerces(0)).unwrap()() + run(coerces(1)).unwrap()(), 2);
    assert_eq!(run(opaque(3)).unwrap().to_string(), "3");
    assert_eq!(run(closure())("ab"), "b");
    assert_eq!(run(opaque_closure())("ab"), 3);
    let factory = returns_factory();
    assert_eq!(run(factory()) + run(factory()), 2);
    assert!(poll(pin!(diverges())).is_pending());
    assert_eq!(run(not_sync(Cell::new(1), 2)), 3);
    assert_eq!(run(borrows(&mut [1], 0)), [1]);
    assert_eq!(run(temporary_borrows_argument(RefCell::new(4))), 4);
    assert_eq!(run(unsafe { one_line(5) }), 5);
    assert_eq!(
        run(().next()) + run(returns_block(1)) + run(returns_box(1)),
        4
    );

    let pair = || Pair(Noisy("a0"), Noisy("a1"));
    assert_eq!(run(pair().first()).0, "a0");
    // Never polled, cancelled, and completed.
    for polls in 0..3 {
        println!("after {polls} polls");
        let tuple = (Noisy("d"), Noisy("e"));
        let mut future = pin!(pair().drop_order(Noisy("b"), Noisy("c"), tuple, Noisy("f")));
        for _ in 0..polls {
            let _ = poll(future.as_mut());
        }
    }
    session.finish()
}
