//! A checked rule.

use pyo3::prelude::*;

use crate::convert::exception;

#[pyclass(frozen)]
pub struct Rule(pub roomwalk::Rule);

#[pymethods]
impl Rule {
    #[staticmethod]
    fn load(name_or_path: &str) -> PyResult<Self> {
        roomwalk::Rule::load(name_or_path).map(Self).map_err(exception)
    }

    #[staticmethod]
    fn from_yaml(text: &str) -> PyResult<Self> {
        roomwalk::Rule::from_yaml(text).map(Self).map_err(exception)
    }

    #[staticmethod]
    fn built_in_names() -> Vec<&'static str> {
        roomwalk::Rule::built_in_names().collect()
    }

    #[getter]
    fn name(&self) -> &str {
        self.0.name()
    }

    #[getter]
    fn yaml(&self) -> &str {
        self.0.yaml()
    }
}
