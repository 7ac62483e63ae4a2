//! `roomwalk._native`: the library's calls, with every field as text. The Python package wraps it.

mod comparison;
mod convert;
mod episodes;
mod interrupt;
mod picture;
mod rule;
mod tables;

use pyo3::prelude::*;

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("END", roomwalk::View::END)?;
    module.add("RuleError", module.py().get_type::<convert::RuleError>())?;
    module.add_class::<rule::Rule>()?;
    module.add_class::<comparison::Comparison>()?;
    module.add_class::<episodes::Episodes>()?;
    module.add_function(wrap_pyfunction!(picture::picture, module)?)?;
    module.add_function(wrap_pyfunction!(tables::table, module)?)
}
