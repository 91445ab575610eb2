//! The instruction sets that the tiles run on, and the choice between them.

use bytemuck::{cast_slice, cast_slice_mut};
use pulp::Simd;

/// What the tiles need beyond `pulp`'s portable operations.
pub(crate) trait Lanes: Simd {
    /// Reads each lane of `a` and `b` as two `i16`, and adds both products to that lane of `sum`.
    #[inline(always)]
    fn add_pair_products(self, a: Self::i32s, b: Self::i32s, sum: Self::i32s) -> Self::i32s {
        let (a, b, mut sum) = ([a], [b], [sum]);
        let (a, b): (&[[i16; 2]], &[[i16; 2]]) = (cast_slice(&a), cast_slice(&b));
        for ((lane, a), b) in cast_slice_mut::<_, i32>(&mut sum).iter_mut().zip(a).zip(b) {
            let product = |half: usize| i32::from(a[half]) * i32::from(b[half]);
            *lane = lane.wrapping_add(product(0)).wrapping_add(product(1));
        }
        sum[0]
    }
}

impl Lanes for pulp::Scalar {}
#[cfg(test)]
impl Lanes for pulp::Scalar512b {}
#[cfg(target_arch = "aarch64")]
impl Lanes for pulp::aarch64::Neon {}

#[cfg(target_arch = "x86_64")]
mod x86 {
    pub(crate) use pulp::x86::{V3, V4};

    macro_rules! impl_lanes {
        ($simd:ty, $multiply:ident) => {
            impl super::Lanes for $simd {
                #[inline(always)]
                fn add_pair_products(
                    self,
                    a: Self::i32s,
                    b: Self::i32s,
                    sum: Self::i32s,
                ) -> Self::i32s {
                    pulp::Simd::add_i32s(self, sum, self.$multiply(pulp::cast(a), pulp::cast(b)))
                }
            }
        };
    }

    impl_lanes!(V3, multiply_wrapping_add_adjacent_i16x16);
    impl_lanes!(V4, multiply_wrapping_add_adjacent_i16x32);

    pulp::simd_type! {
        /// With this feature on, the compiler fuses the multiplication and the addition above.
        pub(crate) struct Vnni {
            avx512f: "avx512f",
            avx512bw: "avx512bw",
            avx512cd: "avx512cd",
            avx512dq: "avx512dq",
            avx512vl: "avx512vl",
            avx512vnni: "avx512vnni",
            bmi1: "bmi1",
            bmi2: "bmi2",
            lzcnt: "lzcnt",
            popcnt: "popcnt",
        }
    }
}

/// Work that is generic over the instruction set and the number of vectors across a tile.
pub(crate) trait Job {
    type Output;
    fn run<S: Lanes, const VECTORS: usize>(self, simd: S) -> Self::Output;
}

/// An instruction set that this processor has.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Isa {
    Plain,
    /// AVX-512's layout in plain code, so that it is tested on every machine.
    #[cfg(test)]
    Emulated512,
    #[cfg(target_arch = "aarch64")]
    Neon(pulp::aarch64::Neon),
    #[cfg(target_arch = "x86_64")]
    Avx2(x86::V3),
    #[cfg(target_arch = "x86_64")]
    Avx512(x86::V4),
    #[cfg(target_arch = "x86_64")]
    Avx512Vnni(x86::V4, x86::Vnni),
}

impl Isa {
    /// From the plainest to the fastest.
    pub(crate) fn available() -> impl Iterator<Item = Self> {
        [
            #[cfg(test)]
            Some(Self::Emulated512),
            Some(Self::Plain),
            #[cfg(target_arch = "aarch64")]
            pulp::aarch64::Neon::try_new().map(Self::Neon),
            #[cfg(target_arch = "x86_64")]
            x86::V3::try_new().map(Self::Avx2),
            #[cfg(target_arch = "x86_64")]
            x86::V4::try_new().map(Self::Avx512),
            #[cfg(target_arch = "x86_64")]
            x86::V4::try_new().zip(x86::Vnni::try_new()).map(|(v4, n)| Self::Avx512Vnni(v4, n)),
        ]
        .into_iter()
        .flatten()
    }

    pub(crate) fn best() -> Self {
        Self::available().last().unwrap_or(Self::Plain)
    }

    /// Six rows of two vectors fill 16 registers, and six rows of four fill 32.
    #[inline(always)]
    pub(crate) fn run<J: Job>(self, job: J) -> J::Output {
        macro_rules! run {
            ($features:expr, $simd:expr, $vectors:literal) => {
                $features.vectorize(
                    #[inline(always)]
                    || job.run::<_, $vectors>($simd),
                )
            };
        }
        match self {
            Self::Plain => job.run::<_, 8>(pulp::Scalar),
            #[cfg(test)]
            Self::Emulated512 => job.run::<_, 4>(pulp::Scalar512b),
            #[cfg(target_arch = "aarch64")]
            Self::Neon(simd) => run!(simd, simd, 4),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(simd) => run!(simd, simd, 2),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(simd) => run!(simd, simd, 4),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512Vnni(simd, vnni) => run!(vnni, simd, 4),
        }
    }

    /// How many rows of words of type `W` lie side by side in a panel.
    pub(crate) fn panel_rows<W>(self) -> usize {
        struct Width;
        impl Job for Width {
            type Output = (usize, usize);
            fn run<S: Lanes, const VECTORS: usize>(self, _: S) -> (usize, usize) {
                (VECTORS * S::F32_LANES, VECTORS * S::F64_LANES)
            }
        }
        let (narrow, wide) = self.run(Width);
        if size_of::<W>() == 4 { narrow } else { wide }
    }
}
