//! Four 64-bit lanes, with AVX2 where the processor has it and plain words elsewhere.
//!
//! `cargo install` builds for the baseline, so the choice is made at run time. That needs `unsafe`, because an AVX2
//! instruction may be called only where it is known to exist. `docs/performance.md` gives the speedup.

/// A set of bytes below 128. Membership is bit `byte >> 4` of entry `byte & 15`, a layout that a vector shuffle can
/// look up directly.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct AsciiSet([u8; 16]);

impl AsciiSet {
    pub fn from_fn(member: impl Fn(u8) -> bool) -> Self {
        let mut set = Self::default();
        for byte in (0..128).filter(|&byte| member(byte)) {
            set.0[usize::from(byte & 15)] |= 1 << (byte >> 4);
        }
        set
    }

    #[inline]
    pub fn contains(&self, byte: u8) -> bool {
        u32::from(self.0[usize::from(byte & 15)]) >> (byte >> 4) & 1 == 1
    }

    /// Writes one bit for each byte, set if the byte is in this set. Only complete chunks of 64 bytes are classified.
    pub fn classify(&self, bytes: &[u8], bits: &mut [u64], portable: bool) {
        run(portable, Classify { bytes, set: self, bits });
    }
}

struct Classify<'a> {
    bytes: &'a [u8],
    set: &'a AsciiSet,
    bits: &'a mut [u64],
}

impl SimdTask for Classify<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) {
        for (bytes, bits) in self.bytes.as_chunks().0.iter().zip(self.bits) {
            *bits = lanes.classify(bytes, self.set);
        }
    }
}

/// Four 64-bit lanes in memory, aligned for loading as a vector.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(32))]
pub(crate) struct Quad(pub [u64; 4]);

impl Quad {
    /// Builds the operand of `Lanes::permute` that fills each lane from the source lane listed at its position.
    pub const fn permutation([a, b, c, d]: [usize; 4]) -> Self {
        const fn halves(lane: usize) -> u64 {
            (2 * lane as u64) | (2 * lane as u64 + 1) << 32
        }
        Self([halves(a), halves(b), halves(c), halves(d)])
    }
}

/// The vector operations that kernels use. They are implemented once with AVX2 and once with plain words.
pub(crate) trait Lanes: Copy {
    type Vector: Copy;

    fn load(self, quad: &Quad) -> Self::Vector;
    fn store(self, vector: Self::Vector) -> Quad;
    fn and(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn or(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn and_not(self, a: Self::Vector, not: Self::Vector) -> Self::Vector;
    /// Returns a mask in which bit N is set if lane N is not zero.
    fn occupied(self, vector: Self::Vector) -> usize;
    fn permute(self, vector: Self::Vector, permutation: &Quad) -> Self::Vector;
    /// Computes `high << left | low >> right` in each lane, for shifts of 0 to 64.
    fn funnel(self, high: Self::Vector, low: Self::Vector, left: &Quad, right: &Quad) -> Self::Vector;
    /// Returns a mask with a bit set for each byte that is in the set.
    fn classify(self, bytes: &[u8; 64], set: &AsciiSet) -> u64;
}

/// A computation that is compiled once for each implementation of `Lanes`. Everything that its hot loop calls must be
/// `#[inline(always)]`, or it would be compiled without AVX2.
pub(crate) trait SimdTask {
    type Output;

    fn run<L: Lanes>(self, lanes: L) -> Self::Output;
}

/// Runs `task` on the best lanes of this processor, or on the portable ones if asked.
pub(crate) fn run<T: SimdTask>(portable: bool, task: T) -> T::Output {
    #[cfg(target_arch = "x86_64")]
    if let Some(lanes) = avx2::Avx2::detect().filter(|_| !portable) {
        return lanes.run(task);
    }
    let _ = portable;
    task.run(Portable)
}

#[derive(Clone, Copy)]
pub(crate) struct Portable;

impl Lanes for Portable {
    type Vector = [u64; 4];

    #[inline(always)]
    fn load(self, quad: &Quad) -> [u64; 4] {
        quad.0
    }

    #[inline(always)]
    fn store(self, vector: [u64; 4]) -> Quad {
        Quad(vector)
    }

    #[inline(always)]
    fn and(self, a: [u64; 4], b: [u64; 4]) -> [u64; 4] {
        std::array::from_fn(|lane| a[lane] & b[lane])
    }

    #[inline(always)]
    fn or(self, a: [u64; 4], b: [u64; 4]) -> [u64; 4] {
        std::array::from_fn(|lane| a[lane] | b[lane])
    }

    #[inline(always)]
    fn and_not(self, a: [u64; 4], not: [u64; 4]) -> [u64; 4] {
        std::array::from_fn(|lane| a[lane] & !not[lane])
    }

    #[inline(always)]
    fn occupied(self, vector: [u64; 4]) -> usize {
        (0..4).map(|lane| usize::from(vector[lane] != 0) << lane).sum()
    }

    #[inline(always)]
    fn permute(self, vector: [u64; 4], permutation: &Quad) -> [u64; 4] {
        std::array::from_fn(|lane| vector[permutation.0[lane] as usize / 2 % 4])
    }

    #[inline(always)]
    fn funnel(self, high: [u64; 4], low: [u64; 4], left: &Quad, right: &Quad) -> [u64; 4] {
        std::array::from_fn(|lane| {
            high[lane].unbounded_shl(left.0[lane] as u32) | low[lane].unbounded_shr(right.0[lane] as u32)
        })
    }

    #[inline(always)]
    fn classify(self, bytes: &[u8; 64], set: &AsciiSet) -> u64 {
        bytes.iter().enumerate().fold(0, |bits, (at, &byte)| bits | u64::from(set.contains(byte)) << at)
    }
}

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod avx2 {
    use std::arch::x86_64::*;
    use std::mem::transmute;

    use super::{AsciiSet, Lanes, Quad, SimdTask};

    /// Proof that the processor has AVX2: only [`Avx2::detect`] makes one.
    #[derive(Clone, Copy)]
    pub struct Avx2(());

    macro_rules! proven {
        ($code:expr) => {
            // SAFETY: every use has an `Avx2` in hand, so the instructions exist. None takes a pointer, and each
            // transmute is between plain integer types of one size.
            unsafe { $code }
        };
    }

    impl Avx2 {
        pub fn detect() -> Option<Self> {
            let has_all = is_x86_feature_detected!("avx2")
                && is_x86_feature_detected!("bmi1")
                && is_x86_feature_detected!("bmi2")
                && is_x86_feature_detected!("popcnt");
            has_all.then_some(Self(()))
        }

        pub fn run<T: SimdTask>(self, task: T) -> T::Output {
            #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
            fn compiled_for_avx2<T: SimdTask>(lanes: Avx2, task: T) -> T::Output {
                task.run(lanes)
            }
            proven!(compiled_for_avx2(self, task))
        }

        #[inline(always)]
        fn classify_half(self, bytes: [u8; 32], set: &AsciiSet) -> u64 {
            const BIT_OF_HIGH_NIBBLE: [u8; 16] = [1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0];
            proven!({
                let bytes = transmute::<[u8; 32], __m256i>(bytes);
                let rows = _mm256_shuffle_epi8(transmute::<[[u8; 16]; 2], __m256i>([set.0; 2]), bytes);
                let high = _mm256_and_si256(_mm256_srli_epi16::<4>(bytes), _mm256_set1_epi8(15));
                let bits = _mm256_shuffle_epi8(transmute::<[[u8; 16]; 2], __m256i>([BIT_OF_HIGH_NIBBLE; 2]), high);
                let absent = _mm256_cmpeq_epi8(_mm256_and_si256(rows, bits), _mm256_setzero_si256());
                u64::from(!_mm256_movemask_epi8(absent) as u32)
            })
        }
    }

    impl Lanes for Avx2 {
        type Vector = __m256i;

        #[inline(always)]
        fn load(self, quad: &Quad) -> __m256i {
            proven!(transmute::<Quad, __m256i>(*quad))
        }

        #[inline(always)]
        fn store(self, vector: __m256i) -> Quad {
            proven!(transmute::<__m256i, Quad>(vector))
        }

        #[inline(always)]
        fn and(self, a: __m256i, b: __m256i) -> __m256i {
            proven!(_mm256_and_si256(a, b))
        }

        #[inline(always)]
        fn or(self, a: __m256i, b: __m256i) -> __m256i {
            proven!(_mm256_or_si256(a, b))
        }

        #[inline(always)]
        fn and_not(self, a: __m256i, not: __m256i) -> __m256i {
            proven!(_mm256_andnot_si256(not, a))
        }

        #[inline(always)]
        fn occupied(self, vector: __m256i) -> usize {
            proven!(
                15 ^ _mm256_movemask_pd(_mm256_castsi256_pd(_mm256_cmpeq_epi64(vector, _mm256_setzero_si256())))
                    as usize
            )
        }

        #[inline(always)]
        fn permute(self, vector: __m256i, permutation: &Quad) -> __m256i {
            proven!(_mm256_permutevar8x32_epi32(vector, self.load(permutation)))
        }

        #[inline(always)]
        fn funnel(self, high: __m256i, low: __m256i, left: &Quad, right: &Quad) -> __m256i {
            proven!(_mm256_or_si256(_mm256_sllv_epi64(high, self.load(left)), _mm256_srlv_epi64(low, self.load(right))))
        }

        #[inline(always)]
        fn classify(self, bytes: &[u8; 64], set: &AsciiSet) -> u64 {
            let (halves, _) = bytes.as_chunks::<32>();
            self.classify_half(halves[0], set) | self.classify_half(halves[1], set) << 32
        }
    }
}
