use std::hint::black_box;
use std::panic::{AssertUnwindSafe, catch_unwind};

const N: usize = 100;

type Matrix = [[f64; N]; N];

#[inline(never)]
fn product(c: &mut Matrix, a: &Matrix, b: &Matrix) {
    for i in 0..N {
        for j in 0..N {
            for k in 0..N {
                c[i][j] += a[i][k] * b[k][j];
            }
        }
    }
}

#[inline(never)]
fn flat_product(n: usize, c: &mut [f64], a: &[f64], b: &[f64]) {
    for i in 0..n {
        for j in 0..n {
            for k in 0..n {
                c[i * n + j] += a[i * n + k] * b[k * n + j];
            }
        }
    }
}

fn main() {
    let a: Matrix = std::array::from_fn(|i| std::array::from_fn(|j| (i * 7 + j) as f64 / 3.0));
    let mut c = [[0.0; N]; N];
    product(&mut c, black_box(&a), black_box(&a));
    println!("{c:?}");

    let (c, a) = (c.as_flattened_mut(), a.as_flattened());
    for length in [N * N, N * N - 1] {
        let multiply =
            || flat_product(black_box(N), black_box(c), black_box(&a[..length]), black_box(a));
        let has_panicked = catch_unwind(AssertUnwindSafe(multiply)).is_err();
        println!("{has_panicked} {c:?}");
    }
}
