//! Bounds on an integer.

use std::ops::{Add, Mul};

/// Far beyond any 64-bit value. A bound that reaches it is no bound.
const INFINITE: i128 = 1 << 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Interval {
    pub low: i128,
    pub high: i128,
}

impl Interval {
    pub const ANY: Interval = Interval { low: -INFINITE, high: INFINITE };
    pub const NATURAL: Interval = Interval { low: 0, high: INFINITE };

    /// Rounds outwards where a bound is too large to keep.
    pub fn new(low: i128, high: i128) -> Interval {
        Interval { low: low.clamp(-INFINITE, INFINITE - 1), high: high.clamp(1 - INFINITE, INFINITE) }
    }

    pub fn point(value: i128) -> Interval {
        Interval::new(value, value)
    }

    pub fn lower_bound(self) -> Option<i128> {
        if self.low > -INFINITE { Some(self.low) } else { None }
    }

    pub fn upper_bound(self) -> Option<i128> {
        if self.high < INFINITE { Some(self.high) } else { None }
    }

    pub fn contains(self, other: Interval) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    pub fn intersect(self, other: Interval) -> Interval {
        Interval { low: self.low.max(other.low), high: self.high.min(other.high) }
    }

    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    /// Rounding down, by a positive divisor.
    pub fn divide(self, divisor: i128) -> Interval {
        let quotient = |bound: Option<i128>, otherwise| bound.map_or(otherwise, |bound| bound.div_euclid(divisor));
        Interval::new(quotient(self.lower_bound(), -INFINITE), quotient(self.upper_bound(), INFINITE))
    }
}

impl Add for Interval {
    type Output = Interval;

    fn add(self, other: Interval) -> Interval {
        let low = self.lower_bound().zip(other.lower_bound()).map_or(-INFINITE, |(a, b)| a + b);
        let high = self.upper_bound().zip(other.upper_bound()).map_or(INFINITE, |(a, b)| a + b);
        Interval::new(low, high)
    }
}

impl Mul for Interval {
    type Output = Interval;

    /// An infinite bound times anything but zero is at least as large, so it stays infinite.
    fn mul(self, other: Interval) -> Interval {
        let corners = [(self.low, other.low), (self.low, other.high), (self.high, other.low), (self.high, other.high)];
        let products = corners.map(|(a, b)| a.saturating_mul(b));
        Interval::new(products.into_iter().fold(i128::MAX, i128::min), products.into_iter().fold(i128::MIN, i128::max))
    }
}
