//! An array of any shape, with its values in the type that they were stored in.

use std::path::Path;

use crate::{Error, limits};

pub(super) struct Array {
    pub values: Box<dyn Values>,
    pub shape: Vec<usize>,
    pub first_index_fastest: bool,
}

impl Array {
    /// Each value as a person's label.
    pub(super) fn into_labels(self, path: &Path) -> Result<Vec<String>, Error> {
        if self.values.len() > limits::ENTRIES {
            return Err(Error::too_large(path, limits::ENTRIES as u64, "labels"));
        }
        let rounded = || {
            let problem = "its labels are floats too large to keep their last digits; save them as whole numbers or text";
            Error::content(path, problem)
        };
        (0..self.values.len())
            .map(|at| self.values.label(at).ok_or_else(rounded))
            .collect()
    }
}

/// A list of [`Element`]s of any one type.
pub(super) trait Values: Sync {
    fn len(&self) -> usize;
    /// Fills `out` with every `step`-th value from `first` on.
    fn read(&self, first: usize, step: usize, out: &mut [f64]);
    fn label(&self, at: usize) -> Option<String>;
}

impl<T: Element> Values for Vec<T> {
    fn len(&self) -> usize {
        Vec::len(self)
    }

    fn read(&self, first: usize, step: usize, out: &mut [f64]) {
        for (out, value) in out.iter_mut().zip(self[first..].iter().step_by(step)) {
            *out = value.number();
        }
    }

    fn label(&self, at: usize) -> Option<String> {
        self[at].label()
    }
}

/// One stored value.
pub(super) trait Element: Sync {
    /// NaN if it is text.
    fn number(&self) -> f64;
    /// With every digit. Nothing if it is a float so large that its neighbours were rounded to it.
    fn label(&self) -> Option<String>;
}

macro_rules! whole_elements {
    ($($whole:ty),*) => {$(
        impl Element for $whole {
            fn number(&self) -> f64 {
                *self as f64
            }

            fn label(&self) -> Option<String> {
                Some(self.to_string())
            }
        }
    )*};
}

macro_rules! float_elements {
    ($($float:ty),*) => {$(
        impl Element for $float {
            fn number(&self) -> f64 {
                (*self).into()
            }

            fn label(&self) -> Option<String> {
                let is_rounded = self.number().abs() >= (1u64 << <$float>::MANTISSA_DIGITS) as f64;
                (!is_rounded).then(|| self.to_string())
            }
        }
    )*};
}

whole_elements!(u8, i8, u16, i16, u32, i32, u64, i64);
float_elements!(npyz::half::f16, f32, f64);

impl Element for bool {
    fn number(&self) -> f64 {
        f64::from(*self)
    }

    fn label(&self) -> Option<String> {
        Some(if *self { "True" } else { "False" }.into())
    }
}

impl Element for String {
    fn number(&self) -> f64 {
        f64::NAN
    }

    fn label(&self) -> Option<String> {
        Some(self.clone())
    }
}
