//! Joins and transposes vectors.

use crate::llvm::{Builder, Value};

fn width(vector: Value) -> i64 {
    vector.ty().lanes().expect("a vector").into()
}

pub fn concatenate(builder: &Builder, parts: &[Value]) -> Value {
    if let [only] = parts {
        return *only;
    }
    let (front, back) = parts.split_at(parts.len().div_ceil(2));
    let [front, back] = [front, back].map(|half| concatenate(builder, half));
    let padded: Vec<i64> = (0..width(front)).map(|lane| lane % width(back)).collect();
    let all = Vec::from_iter(0..width(front) + width(back));
    builder.shuffle(front, builder.shuffle(back, back, &padded), &all)
}

/// Transposes each square of as many lanes as there are vectors, which is a power of two.
pub fn transpose(builder: &Builder, mut vectors: Vec<Value>) -> Vec<Value> {
    let (count, lanes) = (vectors.len() as i64, width(vectors[0]));
    for _ in 0..count.ilog2() {
        let interleave = |index: i64| {
            let [a, b] = [0, count / 2].map(|half| vectors[(index / 2 + half) as usize]);
            let pick = |lane: i64| {
                let (square, within) = (lane - lane % count, lane % count);
                square + index % 2 * (count / 2) + within / 2 + within % 2 * lanes
            };
            builder.shuffle(a, b, &(0..lanes).map(pick).collect::<Vec<_>>())
        };
        vectors = (0..count).map(interleave).collect();
    }
    vectors
}
