//! Which structs the default `Equals` and `GetHashCode` may treat as plain bytes.

use crate::{Primitive, Resolved, Result, Ty};

impl Ty {
    /// Whether this struct has no references, padding, overlap or floating-point fields, and neither it nor a struct in
    /// it overrides `Equals` or `GetHashCode`.
    pub fn is_bitwise_comparable(self) -> Result<bool> {
        let layout = self.layout()?;
        if !layout.reference_offsets.is_empty() || layout.overlaps || layout.repeat > 1 || self.overrides_equality()? {
            return Ok(false);
        }
        let mut covered = 0;
        for &(field, _) in &layout.fields {
            let ty = field.ty()?.underlying();
            let is_comparable = match ty.primitive() {
                Some(primitive) => !matches!(primitive, Primitive::F32 | Primitive::F64),
                None => !ty.is_value_type() || ty.is_bitwise_comparable()?,
            };
            if !is_comparable {
                return Ok(false);
            }
            // CoreCLR counts a nested struct as one byte, so a larger one looks like padding.
            covered += if ty.is_value_type() && ty.primitive().is_none() { 1 } else { ty.value_size()? };
        }
        Ok(covered == layout.size)
    }

    fn overrides_equality(self) -> Result<bool> {
        let value_type = self.universe().known.value_type;
        for name in ["Equals", "GetHashCode"] {
            let default = value_type.method(name)?;
            if self.resolve_virtual(default)? != Resolved::Method(default) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
