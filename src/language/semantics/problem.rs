//! One room under one rule.

use super::query_cache::QueryCaches;
use super::setting::Setting;
use crate::base::budget::Budget;
use crate::base::column::Wanted;
use crate::base::decimal::Decimal;
use crate::language::board::Board;
use crate::language::rule::CheckedRule;

/// The whole input of a kernel: a rule, a room laid out for it, and the limits on evaluating it.
pub(crate) struct Problem<'a> {
    pub rule: &'a CheckedRule,
    pub board: &'a Board,
    pub setting: &'a Setting,
    pub discount: Decimal,
    pub budget: Budget<'a>,
    pub wanted: Wanted,
    pub(super) caches: QueryCaches,
}
