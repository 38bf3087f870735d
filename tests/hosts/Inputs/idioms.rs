use std::hint::black_box;
use std::panic::{AssertUnwindSafe, catch_unwind};

#[inline(never)]
fn closed(first: usize, last: usize, c: &mut [f64], a: &[f64], n: usize) {
    for i in 0..=n - 1 {
        for j in 0..=n - 1 {
            for k in first..=last {
                c[i * n + j] += a[i * n + (k - first)] * a[(k - first) * n + j];
            }
        }
    }
}

#[inline(never)]
fn rows(n: usize, c: &mut [Vec<f64>], a: &[Vec<f64>], b: &[Vec<f64>]) {
    for i in 0..n {
        for j in 0..n {
            let mut sum = 0.0;
            for k in 0..n {
                sum += a[i][k] * b[k][j];
            }
            c[i][j] = sum;
        }
    }
}

fn main() {
    let n = black_box(70);
    let a = Vec::from_iter((0..n * n).map(|i| i as f64 / 7.0));
    for (first, last) in [(0, n - 1), (5, 5), (6, 5), (usize::MAX - 60, usize::MAX)] {
        let mut c = vec![0.0; n * n];
        closed(black_box(first), black_box(last), black_box(&mut c), black_box(&a), n);
        println!("{c:?}");
    }

    for (table, length) in [(0, n), (0, n - 1), (1, n - 1), (2, 0), (2, n + 1)] {
        let mut all = [0; 3].map(|_| Vec::from_iter(a.chunks(n).map(<[f64]>::to_vec)));
        all[table][40].resize(length, 1.0);
        let [c, a, b] = black_box(&mut all);
        let has_panicked = catch_unwind(AssertUnwindSafe(|| rows(n, c, a, b))).is_err();
        println!("{has_panicked} {c:?}");
    }
}
