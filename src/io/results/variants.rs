//! Defines the variants of a run, which are each rule with each combination of the swept params that it has.

use super::columns::{ColumnSource, NamedColumns, common_type, converted};
use crate::base::datum::Datum;
use crate::base::value::Type;
use crate::io::dataset::Overrides;

/// All the variants of a run. Without a sweep there is one for each rule.
pub(crate) struct Variants {
    /// The name or path of each rule as it was typed, with its own params.
    pub rules: Vec<String>,
    /// The names of the swept params.
    pub params: Vec<String>,
    pub all: Vec<Variant>,
}

#[derive(Clone)]
pub(crate) struct Variant {
    pub rule: usize,
    /// The value and type of each swept param, or `None` if the rule lacks it. A list has the type `None`.
    pub swept: Vec<Option<(Datum<'static>, Option<Type>)>>,
    pub overrides: Overrides,
}

impl Variant {
    pub fn value(&self, param: usize) -> &Datum<'static> {
        self.swept[param].as_ref().map_or(&Datum::Empty, |(value, _)| value)
    }
}

impl Variants {
    /// Returns the columns that say which variant a row is about.
    pub(super) fn columns(&self) -> NamedColumns {
        let rules = self.all.iter().map(|variant| Datum::Text(self.rules[variant.rule].clone().into()));
        let param = |(at, name): (usize, &String)| {
            let of_type = common_type(self.all.iter().filter_map(|variant| Some(variant.swept[at].as_ref()?.1)));
            let values = self.all.iter().map(|variant| converted(variant.value(at).clone(), of_type));
            (name.clone(), ColumnSource::ByVariant(values.collect(), of_type))
        };
        let rule = ("rule".to_owned(), ColumnSource::ByVariant(rules.collect(), None));
        [rule].into_iter().chain(self.params.iter().enumerate().map(param)).collect()
    }

    /// Formats a variant's swept params, each as `, NAME=VALUE`, omitting the one at index `left_out`.
    pub fn describe(&self, variant: usize, left_out: Option<usize>) -> String {
        let params = self.params.iter().zip(&self.all[variant].swept).enumerate();
        let params = params.filter(|(at, _)| Some(*at) != left_out);
        params.filter_map(|(_, (name, swept))| Some(format!(", {name}={}", swept.as_ref()?.0))).collect()
    }
}
