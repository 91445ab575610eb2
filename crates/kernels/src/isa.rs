//! The instruction sets that the tiles run on, and the choice between them.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use pulp::Simd;

pub(crate) type Integers<L> = <<L as Lanes>::Simd as Simd>::i32s;

/// `pulp`'s portable operations, and the integer products that it lacks.
pub(crate) trait Lanes: Copy {
    type Simd: Simd;

    fn simd(self) -> Self::Simd;

    /// Reads each lane of `a` and `b` as two `i16`, and adds both products to that lane of `sum`.
    #[inline(always)]
    fn add_pair_products(
        self,
        a: Integers<Self>,
        b: Integers<Self>,
        sum: Integers<Self>,
    ) -> Integers<Self> {
        add_products::<_, i16, i16, 2>(a, b, sum)
    }

    /// The same with four `i8` in each lane of `a`, and four `u8` in each lane of `b`.
    #[inline(always)]
    fn add_quad_products(
        self,
        a: Integers<Self>,
        b: Integers<Self>,
        sum: Integers<Self>,
    ) -> Integers<Self> {
        add_products::<_, i8, u8, 4>(a, b, sum)
    }
}

#[inline(always)]
fn add_products<V: Pod, A: Pod + Into<i32>, B: Pod + Into<i32>, const N: usize>(
    a: V,
    b: V,
    sum: V,
) -> V {
    let (a, b, mut sum) = ([a], [b], [sum]);
    let (a, b): (&[[A; N]], &[[B; N]]) = (cast_slice(&a), cast_slice(&b));
    for ((lane, a), b) in cast_slice_mut::<_, i32>(&mut sum).iter_mut().zip(a).zip(b) {
        *lane = (0..N).fold(*lane, |sum, at| {
            sum.wrapping_add(a[at].into() * b[at].into())
        });
    }
    sum[0]
}

macro_rules! impl_lanes {
    ($simd:ty $(, $multiply:ident)?) => {
        impl Lanes for $simd {
            type Simd = Self;

            #[inline(always)]
            fn simd(self) -> Self {
                self
            }

            $(
                #[inline(always)]
                fn add_pair_products(
                    self,
                    a: Integers<Self>,
                    b: Integers<Self>,
                    sum: Integers<Self>,
                ) -> Integers<Self> {
                    self.add_i32s(sum, self.$multiply(pulp::cast(a), pulp::cast(b)))
                }
            )?
        }
    };
}

impl_lanes!(pulp::Scalar);
#[cfg(test)]
impl_lanes!(pulp::Scalar512b);
#[cfg(target_arch = "aarch64")]
impl_lanes!(pulp::aarch64::Neon);

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::{_mm512_dpbusd_epi32, _mm512_dpwssds_epi32};

    pub(crate) use pulp::x86::{V3, V4};
    use pulp::{Simd, cast, i32x16};

    use super::{Integers, Lanes};

    impl_lanes!(V3, multiply_wrapping_add_adjacent_i16x16);
    impl_lanes!(V4, multiply_wrapping_add_adjacent_i16x32);

    pulp::simd_type! {
        /// A value of this type is proof that the processor has these features.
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

    #[allow(unsafe_code, reason = "pulp does not wrap these two instructions")]
    impl Lanes for (V4, Vnni) {
        type Simd = V4;

        #[inline(always)]
        fn simd(self) -> V4 {
            self.0
        }

        #[inline(always)]
        fn add_pair_products(self, a: i32x16, b: i32x16, sum: i32x16) -> i32x16 {
            // No sum comes near saturating, but the compiler would split the plain form in two.
            // SAFETY: it touches no memory, and `self` proves that the processor has it.
            cast(unsafe { _mm512_dpwssds_epi32(cast(sum), cast(b), cast(a)) })
        }

        #[inline(always)]
        fn add_quad_products(self, a: i32x16, b: i32x16, sum: i32x16) -> i32x16 {
            // SAFETY: as above.
            cast(unsafe { _mm512_dpbusd_epi32(cast(sum), cast(b), cast(a)) })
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
            x86::V4::try_new()
                .zip(x86::Vnni::try_new())
                .map(|(v4, n)| Self::Avx512Vnni(v4, n)),
        ]
        .into_iter()
        .flatten()
    }

    pub(crate) fn best() -> Self {
        Self::available().last().unwrap_or(Self::Plain)
    }

    /// Whether bytes multiply faster than 16-bit words.
    pub(crate) fn multiplies_bytes(self) -> bool {
        match self {
            #[cfg(test)]
            Self::Emulated512 => true,
            #[cfg(target_arch = "x86_64")]
            Self::Avx512Vnni(..) => true,
            _ => false,
        }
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
            Self::Avx512Vnni(simd, vnni) => run!(vnni, (simd, vnni), 4),
        }
    }

    /// How many rows of words of type `W` lie side by side in a panel.
    pub(crate) fn panel_rows<W>(self) -> usize {
        struct Width;
        impl Job for Width {
            type Output = (usize, usize);
            fn run<S: Lanes, const VECTORS: usize>(self, _: S) -> (usize, usize) {
                (VECTORS * S::Simd::F32_LANES, VECTORS * S::Simd::F64_LANES)
            }
        }
        let (narrow, wide) = self.run(Width);
        if size_of::<W>() == 4 { narrow } else { wide }
    }
}
