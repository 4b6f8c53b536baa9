mod solver {
    #[inline(always)]
    fn square<T: Copy + std::ops::Mul<Output = T>>(x: T, f: fn(T) -> T) -> T {
        f(x) // in square
    }

    #[inline(never)]
    pub fn sweep<const N: usize>(x: f64) -> f64 {
        square(x, std::hint::black_box(f64::cos)) + 1.0 // calls square
    }
}

fn main() {
    println!("{}", solver::sweep::<2>(std::hint::black_box(2.0)));
}
